import { Effect, Result, type Scope } from "effect"
import {
  type Capsule,
  type CapsuleEvent,
  type CoreEvent,
  type CriterionResult,
  dataIn,
  known,
  verifyChain,
} from "#core"
import {
  aboutWork,
  type Baseline,
  commandsOf,
  establish,
  grade,
  measureBase,
  measuresOf,
  type Recorder,
  recheck,
  ruleCommandsOf,
  trialOf,
} from "#proof"
import { commitNamed, line, sharedRefs, userGit, vaultIn } from "#workspace"
import { findEnded, logOf, storedBaseline } from "../archive.js"
import type { TaskGen } from "../errors.js"
import { missionFolder, verdictTrailer } from "../folders.js"
import type { StoredMission } from "../mission-view.js"
import { bringHome } from "../pool/home.js"
import { CheckedTree } from "../spec.js"
import { provingIn, reviewWorkspace } from "./scratch-workspace.js"

/** One thing that was looked at again. */
export interface Claim {
  readonly name: string
  readonly holds: boolean
  readonly detail: string
}

export interface Verification {
  readonly holds: boolean
  readonly claims: ReadonlyArray<Claim>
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

const last = (events: ReadonlyArray<CapsuleEvent>, type: "mission.verdict" | "mission.close") =>
  events.map(known).findLast((event): event is CoreEvent & CapsuleEvent<typeof type> => event.type === type)

/** The commit's trailer vouches for the log up to the verdict. What comes after could be hashed anew. */
const closesOnItsVerdict = (events: ReadonlyArray<CapsuleEvent>): boolean => {
  const [verdict, close] = [last(events, "mission.verdict"), last(events, "mission.close")]
  if (!close || (verdict && verdict.seq > close.seq)) return true
  return close.data.status === verdict?.data.status && close.data.evidence === verdict.data.evidence
}

/** Looks again at the hash chain, the commit and the criteria. */
export const verifyMission = Effect.fnUntraced(function* (
  prefix: string,
): TaskGen<Verification, Capsule | Recorder | Scope.Scope> {
  const events = yield* logOf(prefix)
  const claims = [yield* chainClaim(events)]
  const holds = () => claims.every(({ holds }) => holds)
  // The commands to run again come from the log, so an altered log is not acted on.
  if (holds()) {
    const mission = yield* findEnded(prefix)
    const baseline = yield* storedBaseline(mission)
    claims.push(yield* commitClaim(mission, events))
    if (!baseline) claims.push({ name: "criteria", holds: false, detail: "The mission ended before they were run." })
    else if (holds()) claims.push(...(yield* criteriaClaims(mission, baseline)))
  }
  return { holds: holds(), claims }
})

/** Whether the user's repository holds the commit that the verdict was about. */
const commitClaim = Effect.fnUntraced(function* (mission: StoredMission, events: ReadonlyArray<CapsuleEvent>) {
  const { spec, closed } = mission
  const checked = dataIn(events, "proof.tree", CheckedTree).at(-1)?.tree
  const claim = (holds: boolean, detail: string) => ({ name: "commit", holds, detail })
  // The user's own commit has no trailer, so the log alone says what was checked.
  if (spec.given)
    return claim(
      checked === spec.given.tree,
      `The given tree ${spec.given.tree.slice(0, 12)} was ${checked === spec.given.tree ? "the one" : "never"} checked.`,
    )
  yield* bringHome(mission)
  if (!closed) return claim(false, "The mission's work never reached a commit.")
  if (!closed.delivery) return claim(true, "The mission changed no file.")
  const { commit, branch } = closed.delivery
  const git = userGit(spec.root)
  const resolve = (name: string) => line(git(["rev-parse", "--quiet", "--verify", name], { accept: [0, 1] }))

  const [tip, tree] = [yield* resolve(`refs/heads/${branch}`), yield* resolve(`${commit}^{tree}`)]
  if (tree === "") return claim(false, `${commit} is no longer in ${spec.root}.`)
  if (tip !== "" && tip !== commit)
    return claim(false, `${branch} has moved from ${commit}, which is the commit that was checked.`)
  if (spec.campaign)
    return claim(
      checked === tree,
      `${commit.slice(0, 12)} ${checked === tree ? "has" : "lacks"} the tree of the last landing.`,
    )
  const verdict = last(events, "mission.verdict")
  const trailer = (yield* line(git(["cat-file", "commit", commit]))).split("\n").at(-1)
  if (trailer !== `${verdictTrailer}: ${verdict?.hash}`)
    return claim(false, `The trailer of ${commit} does not hold the verdict's hash.`)
  if (checked !== tree) return claim(false, `The tree of ${commit} was never checked.`)
  return claim(true, `${commit.slice(0, 12)} has the checked tree, and its trailer holds the verdict's hash.`)
})

/** Runs the commands again, as delivered and with the yardstick put back. No reviewer is asked again. */
const criteriaClaims = Effect.fnUntraced(function* (mission: StoredMission, baseline: Baseline) {
  const isOpinion = (kind: string) => kind === "judge" || kind === "challenge"
  const asClaim = ({ name, kind, after, detail }: CriterionResult): Claim => ({
    name: kind === "rule" ? `rule ${name}` : name,
    holds: after === "pass",
    detail: isOpinion(kind)
      ? `The ${kind === "judge" ? kind : "challenger"}'s stored opinion. It was not asked again.`
      : detail,
  })
  const { counterTests = [], witnesses = [] } = mission.closed?.challenge ?? {}
  const judges = mission.criteria.filter(
    ({ kind }) => kind === "judge" || (kind === "challenge" && mission.closed?.challenge),
  )
  const { runs, rules: ruled, measures: measured = [] } = baseline
  const { landed } = mission.closed ?? {}
  if (landed) {
    const { workspace, tree } = yield* reviewWorkspace(mission)
    const commands = [...commandsOf(landed.criteria), ...ruleCommandsOf(landed.criteria.rules)]
    const trial = establish((facts) => trialOf(facts, { stage: "delivered", tree, commands }))
    const proving = provingIn(workspace, { ...mission.spec, ...landed.criteria })
    const { runs, unprepared } = yield* proving(trial)
    const bounds = yield* Effect.forEach(measuresOf(landed.criteria), (measure) =>
      Effect.map(proving(establish((facts) => measureBase({ ...facts, base: tree }, measure))), (result) =>
        Result.match(result, {
          onSuccess: ({ before, detail }) => ({
            name: measure.name,
            holds: before === "pass",
            detail: detail.replace("base", "tip"),
          }),
          onFailure: (detail) => ({ name: measure.name, holds: false, detail }),
        }),
      ),
    )
    if (unprepared) return [{ name: unprepared.kind, holds: false, detail: unprepared.message }]
    return [
      ...runs.map((run) => ({
        name: run.name,
        holds: grade(run, landed.excusable).pass,
        detail: grade(run, landed.excusable).detail,
      })),
      ...bounds,
    ]
  }
  if ([runs, ruled, measured, counterTests, witnesses].flat().length === 0) return judges.map(asClaim)

  const { workspace, tree } = yield* reviewWorkspace(mission)
  const { base, submodules } = mission.spec
  // What the checks compare with may have moved since, as when the work is merged.
  const asThen = sharedRefs.map((kind) => `+${kind}/*:${kind}/*`)
  const kept = vaultIn(yield* missionFolder(mission.id)).path
  const given = mission.spec.given && (yield* commitNamed(workspace.vault.git, mission.spec.given.commit))
  yield* Effect.ignore(
    workspace.vault.git(["fetch", "--quiet", "--update-shallow", "--update-head-ok", "--", kept, ...asThen]),
  )
  const { checks, rules, measures, probes, unprepared, doubt } = yield* aboutWork(tree, baseline).pipe(
    Effect.flatMap((about) => establish(about((facts) => recheck(facts, [...counterTests, ...witnesses])))),
    provingIn({ ...workspace, origin: { ...workspace.origin, base, submodules, given } }, mission.spec),
  )
  if (unprepared)
    return [{ name: unprepared.kind, holds: false, detail: `${unprepared.message}\n${unprepared.output}` }]
  const tried = probes.map(({ command, work, detail }, index) => ({
    name: `${index < counterTests.length ? "counter-test" : "witness"} ${command}`,
    holds: work === "pass",
    detail,
  }))
  const doubted = doubt ? [{ name: "yardstick", holds: false, detail: doubt.message }] : []
  return [...checks.map(asClaim), ...doubted, ...[...measures, ...judges, ...rules].map(asClaim), ...tried]
})
