import { Effect } from "effect"
import { type Capsule, type CapsuleError, type CapsuleEvent, type EventType, verifyChain } from "theseus-missions"
import type { System, SystemError, Task } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import { type Baseline, rerunBase } from "../proof/baseline.js"
import { measure } from "../proof/measure.js"
import type { ProofEvents, Recorder } from "../proof/recorder.js"
import { listed } from "../text.js"
import { bringHome } from "../travel/home.js"
import { verdictTrailer } from "../workspace/deliver.js"
import { line, userGit } from "../workspace/git.js"
import { Workspace } from "../workspace/workspace.js"
import { reviewWorkspace } from "./scratch-workspace.js"

/** One thing that was looked at again. */
export interface Claim {
  readonly name: string
  readonly holds: boolean
  readonly detail: string
}

export const chainClaim = (events: ReadonlyArray<CapsuleEvent>): Effect.Effect<Claim> =>
  verifyChain(events).pipe(
    Effect.filterOrFail(
      () => closesOnItsVerdict(events),
      () => ({ message: "The log was altered: its ending is not the one that its verdict gave." }),
    ),
    Effect.match({
      onSuccess: () => ({ name: "hash chain", holds: true, detail: `${events.length} events, unaltered.` }),
      onFailure: ({ message }) => ({ name: "hash chain", holds: false, detail: message }),
    }),
  )

const last = <T extends EventType>(events: ReadonlyArray<CapsuleEvent>, type: T) =>
  events.findLast((event) => event.type === type) as CapsuleEvent<T> | undefined

/** The commit's trailer vouches for the log up to the verdict. What comes after could be hashed anew. */
const closesOnItsVerdict = (events: ReadonlyArray<CapsuleEvent>): boolean => {
  const [verdict, close] = [last(events, "mission.verdict"), last(events, "mission.close")]
  if (!close || (verdict && verdict.seq > close.seq)) return true
  return close.data.status === verdict?.data.status && close.data.evidence === verdict.data.evidence
}

/** Whether the user's repository holds the commit that the verdict was about. */
export const commitClaim = Effect.fnUntraced(function* (
  mission: StoredMission,
  events: ReadonlyArray<CapsuleEvent>,
): Effect.fn.Return<Claim, SystemError | CapsuleError, System | Capsule> {
  const { spec, closed } = mission
  yield* bringHome(mission)
  const claim = (holds: boolean, detail: string) => ({ name: "commit", holds, detail })
  if (!closed) return claim(false, "The mission's work never reached a commit.")
  if (!closed.delivery) return claim(true, "The mission changed no file.")
  const { commit, branch } = closed.delivery
  const git = userGit(spec.root)
  const resolve = (name: string) => line(git(["rev-parse", "--quiet", "--verify", name], { accept: [0, 1] }))

  const [tip, tree] = [yield* resolve(`refs/heads/${branch}`), yield* resolve(`${commit}^{tree}`)]
  if (tree === "") return claim(false, `${commit} is no longer in ${spec.root}.`)
  if (tip !== "" && tip !== commit)
    return claim(false, `${branch} has moved from ${commit}, which is the commit that was checked.`)
  const verdict = last(events, "mission.verdict")
  const trailer = (yield* line(git(["cat-file", "commit", commit]))).split("\n").at(-1)
  if (trailer !== `${verdictTrailer}: ${verdict?.hash}`)
    return claim(false, `The trailer of ${commit} does not hold the verdict's hash.`)
  const checked = last(events, "proof.tree")?.data as ProofEvents["proof.tree"] | undefined
  if (checked?.tree !== tree) return claim(false, `The tree of ${commit} was never checked.`)
  return claim(true, `${commit.slice(0, 12)} has the checked tree, and its trailer holds the verdict's hash.`)
})

/** Runs the checks and holdouts again, as delivered and with the yardstick put back. A judge is not asked again. */
export const criteriaClaims: (mission: StoredMission, baseline: Baseline) => Task<ReadonlyArray<Claim>, Recorder> =
  Effect.fnUntraced(function* (mission: StoredMission, baseline: Baseline) {
    const { spec, closed, criteria } = mission
    const judges = criteria
      .filter(({ kind }) => kind === "judge")
      .map(({ name, after }) => ({
        name,
        holds: after === "pass",
        detail: "The judge's stored opinion. It was not asked again.",
      }))
    if (baseline.runs.length === 0) return judges

    const workspace = { ...(yield* reviewWorkspace(mission)), spec }
    const tree = yield* workspace.vault.treeOf(closed?.delivery?.commit ?? spec.base)
    const measured = measure(tree, baseline, yield* Effect.cached(rerunBase()))
    const { unprepared, grades, regressions } = yield* Effect.provideService(measured, Workspace, workspace)

    if (unprepared)
      return [{ name: unprepared.kind, holds: false, detail: `${unprepared.message}\n${unprepared.output}` }]
    const lost = regressions.flatMap(({ tests }) => tests)
    const doubt = `With the base's put back, these fail or are gone: ${listed(lost)}.`
    return [
      ...grades.map(({ pass, detail }, index) => ({ name: baseline.runs[index]?.name ?? "", holds: pass, detail })),
      ...(lost.length > 0 ? [{ name: "yardstick", holds: false, detail: doubt }] : []),
      ...judges,
    ]
  }, Effect.scoped)
