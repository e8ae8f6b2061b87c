import { Array as Arr, Effect, Result, type Scope } from "effect"
import { type Capsule, type CriterionResult, type RuntimeBus, recordReview } from "#core"
import { commandsOf, establish, grade, type Recorder, record, ruleCommandsOf, trialOf } from "#proof"
import type { Application } from "#schemas"
import { isCleared, listed } from "#wording"
import {
  holdWorkingTree,
  mergeTrees,
  nameOf,
  planCommit,
  type Rewritten,
  snapshotUserTree,
  type Tree,
  untrackedSecrets,
  type WorkingTree,
  Workspace,
} from "#workspace"
import { findEnded, logOf, storedBaseline } from "../archive.js"
import { commitMessage } from "../commit-message.js"
import type { TaskGen } from "../errors.js"
import { successorOf } from "../members.js"
import { type StoredMission, workOf } from "../mission-view.js"
import { bringHome } from "../pool/home.js"
import { chainClaim } from "./reverify.js"
import { provingIn, reviewWorkspace } from "./scratch-workspace.js"

const declined = (kind: string, message: string): Application => ({
  applied: false,
  files: [],
  reason: { kind, message: message.trimEnd() },
})

export interface ApplyOptions {
  /** Takes work that is neither done nor accepted. */
  readonly force?: boolean | undefined
  /** Also commits the work on HEAD, as the user. */
  readonly commit?: boolean | undefined
}

/** Merges the work with the user's tree as it is now, checks the result, and only then changes their files. */
export const applyMission = Effect.fnUntraced(function* (
  prefix: string,
  { force = false, commit = false }: ApplyOptions,
): TaskGen<Application, Capsule | RuntimeBus | Recorder | Scope.Scope> {
  const mission = yield* findEnded(prefix)
  const { id, closed, status, reason } = mission
  // The commit and the commands to run both come from the log.
  const chain = yield* chainClaim(yield* logOf(id))
  if (!chain.holds) return declined("altered", chain.detail)
  if (!closed)
    return declined("empty", `The mission made no commit. \`theseus diff ${id}\` shows any work that it left.`)
  if (!workOf(mission)) return declined("empty", "The mission left no change to apply.")
  if (!isCleared(mission) && !force)
    return declined(
      "unproven",
      `The mission is ${status}, not done. ${reason?.message}\n${status === "unverified" ? `If you agree with the work, run \`theseus accept ${id}\`` : `\`theseus retry ${id}\` goes on with it`}. Pass --force to apply it anyway.`,
    )
  const retry = force ? undefined : yield* successorOf(mission)
  if (retry && isCleared(retry))
    return declined("superseded", `A retry has taken its place. Run \`theseus apply ${retry.id}\`, or pass --force.`)

  yield* bringHome(mission)
  const waits = record("proof.note", { text: "Another apply is at work on this repository, so this one waits." })
  const workingTree = yield* holdWorkingTree(mission.spec.root, waits)
  const finished = yield* workingTree.finish
  if (finished.by)
    yield* record("proof.note", { text: `The apply of mission ${finished.by} was cut short, so it is finished first.` })
  const earlier = outcomeOf(finished)
  if (!earlier.applied) return earlier
  const { workspace, spec, tree } = yield* reviewWorkspace(mission)
  const change = [yield* workspace.vault.treeOf(mission.spec.base), tree] as const
  const planned =
    commit &&
    (yield* planCommit(spec.root, workspace.vault, change, commitMessage(mission.spec, yield* logOf(id), tree)))
  const landed = yield* provingIn(workspace, { ...spec, makesDo: closed.landed?.criteria.makesDo ?? false })(
    land(mission, tree, workingTree, planned && Result.isFailure(planned) && planned.failure),
  )
  const application = { ...landed, files: Arr.union(earlier.files, landed.files) }
  if (!landed.applied) return application
  if (mission.review !== "applied") yield* recordReview(id, mission.endedAt, "applied")
  if (!planned || Result.isFailure(planned)) return application

  const made = yield* planned.success
  if (Result.isSuccess(made)) return { ...application, ...(made.success && { commit: made.success }) }
  const message = `The files are applied, but ${made.failure}\nMend that, and run \`theseus apply ${id} --commit\` again.`
  return { ...application, reason: { kind: "commit", message } }
})

const outcomeOf = ({ by, files, stopped }: Rewritten): Application => {
  if (stopped === undefined) return { applied: true, files, reason: null }
  const message = `Mission ${by} is applied only in part (${stopped}). Each file is whole. Mend that and apply again, or give it up with \`theseus discard ${by}\`.`
  return { ...declined("unfinished", message), files }
}

const land = Effect.fnUntraced(function* (
  mission: StoredMission,
  tree: Tree,
  workingTree: WorkingTree,
  uncommittable: string | false,
) {
  const { spec, criteria } = mission
  const { vault, origin } = yield* Workspace
  const current = yield* vault.treeOf(origin.base)

  const { tree: merged, unmerged } = yield* mergeTrees(vault.git, { base: spec.base, ours: current, theirs: tree })
  const again = spec.campaign
    ? ` Merge ${mission.closed?.delivery?.branch} with git.`
    : ` \`theseus retry ${mission.id}${spec.asked?.base ? " --base HEAD" : ""}\` brings the work up to date.`
  if (unmerged.size > 0)
    return declined(
      "conflict",
      `The work conflicts with your tree in ${listed([...unmerged.keys()].map(nameOf))}.${again}`,
    )
  if (uncommittable) return declined("commit", `${uncommittable} Or apply it without --commit.`)
  if (merged === current) return outcomeOf({ files: [] })

  // Forcing accepts what the verdict said was unproven, and nothing that the merge would break besides.
  const passedRules = criteria.flatMap(({ name, kind, after }) => (kind === "rule" && after === "pass" ? [name] : []))
  const { landed } = mission.closed ?? {}
  const commands = landed
    ? [...commandsOf(landed.criteria), ...ruleCommandsOf(landed.criteria.rules)]
    : [
        ...commandsOf(spec).filter((_, index) => criteria[index]?.after === "pass"),
        ...ruleCommandsOf(spec.rules).filter(({ rule }) => passedRules.includes(rule)),
      ]
  const { runs, unprepared } = yield* establish((facts) => trialOf(facts, { stage: "merged", tree: merged, commands }))
  const excusable = (landed ?? (yield* storedBaseline(mission)))?.excusable ?? []
  if (unprepared) return declined("criteria", `${unprepared.message}\n${unprepared.output}`)
  const failing = runs.flatMap((run): ReadonlyArray<CriterionResult> => {
    const { pass, detail } = grade(run, excusable)
    return pass ? [] : [{ name: run.name, kind: run.kind, before: "pass", after: "fail", detail }]
  })
  if (failing.length > 0) {
    const lacking = (yield* untrackedSecrets(spec.root)).map(nameOf).filter((path) => !spec.withheld?.includes(path))
    const advice =
      lacking.length > 0
        ? ` It was not given ${listed(lacking)}, which looks like a secret. If it needs that, \`git add\` it.`
        : ""
    const message = `${listed(failing.map(({ name }) => `\`${name}\``))} fails once the work is merged with your tree.${advice}${again}`
    const outputs = failing.flatMap(({ kind, detail }) => (kind === "holdout" ? [] : [detail]))
    return { ...declined("criteria", [message, ...outputs].join("\n")), criteria: failing }
  }

  // Drafted first, so that whatever is saved from here on is noticed: now, or as each file is replaced.
  const rewrite = yield* workingTree.plan(mission.id, vault, current, merged)
  if ((yield* Effect.scoped(snapshotUserTree(spec.root, vault))).tree !== current)
    return declined("changed", "Your files changed while the checks ran. Apply again.")
  if (Result.isFailure(rewrite)) return declined(rewrite.failure.kind, rewrite.failure.message)
  return outcomeOf(yield* rewrite.success)
})
