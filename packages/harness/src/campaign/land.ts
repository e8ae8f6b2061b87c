import { Array as Arr, Effect, Result, type Scope } from "effect"
import type { Capsule } from "#core"
import {
  aboutWork,
  baselineOf,
  bringOnto,
  type Criteria,
  conflictsIn,
  establish,
  isRed,
  type Rechecked,
  type Recorder,
  recheck,
  resultsOnBase,
  type Trial,
  Trials,
  trialsOf,
} from "#proof"
import { firstLine, listed } from "#wording"
import { type Commit, type Tree, Workspace } from "#workspace"
import { logOf } from "../archive.js"
import { commitMessage } from "../commit-message.js"
import type { Failure } from "../errors.js"
import type { StoredMission } from "../mission-view.js"
import { fetchWork } from "../review/follow.js"
import { CurrentSpec, type InMission } from "../spec.js"

/** What work must go on passing, once these have landed. */
export const inherited = (
  landed: ReadonlyArray<Criteria>,
): Pick<Criteria, "check" | "holdout" | "holdoutFiles" | "knownFailing"> => {
  const holdouts = new Map(landed.flatMap(({ holdout, holdoutFiles }) => Arr.zip(holdout, holdoutFiles)))
  return {
    check: Arr.dedupe(landed.flatMap(({ check }) => check)),
    holdout: [...holdouts.keys()],
    holdoutFiles: [...holdouts.values()],
    knownFailing: Arr.dedupe(landed.flatMap(({ knownFailing }) => knownFailing)),
  }
}

/** A rule that a landed mission was held to now holds of all work. */
export const rulesAfter = (rules: Criteria["rules"], landed: ReadonlyArray<StoredMission>): Criteria["rules"] => {
  const held = landed.flatMap(({ criteria }) =>
    criteria.filter(({ kind, after }) => kind === "rule" && after === "pass"),
  )
  return rules.map((rule) => (held.some(({ name }) => name === rule.name) ? { ...rule, paths: [] } : rule))
}

export interface Landing {
  readonly tip: Commit
  readonly landed: ReadonlyArray<StoredMission>
  readonly measure: ReadonlyArray<string>
  /** Shared by all landings, so that the trial of one's result is the next one's baseline. */
  readonly trials: Map<string, Trial>
}

interface Landed {
  readonly commit: Commit
  readonly tree: Tree
  readonly excusable: ReadonlyArray<string>
  readonly measure: ReadonlyArray<string>
}

/** Merges a mission's work onto the tip and proves the result. Gives the new tip, or why there is none. */
export const land = Effect.fnUntraced(function* (
  mission: StoredMission,
  { tip, landed, measure, trials }: Landing,
): Effect.fn.Return<Result.Result<Landed, string>, Failure, InMission | Capsule | Recorder | Scope.Scope> {
  const [spec, workspace] = [yield* CurrentSpec, yield* Workspace]
  const { vault } = workspace
  const [current, work] = [yield* vault.treeOf(tip), yield* fetchWork(mission, spec.root, vault)]
  const tree = work ? yield* bringOnto(vault, tip, [mission.spec.base, work]) : current
  const conflicts = yield* conflictsIn(vault, tip, tree)
  if (conflicts.length > 0) return Result.fail(`It conflicts with what has landed, in ${listed(conflicts)}.`)

  const earlier = landed.map(({ spec }) => spec)
  const installed = spec.installed ?? (yield* vault.treeOf(spec.base))
  const onTip = <A, E, R>(standing: ReadonlyArray<Criteria>, proving: Effect.Effect<A, E, R>) => {
    const criteria = {
      ...mission.spec,
      ...inherited([...standing, ...earlier, mission.spec]),
      rules: rulesAfter(spec.rules, landed),
      installed,
      measure: Arr.union(measure, mission.spec.measure ?? []),
      makesDo: mission.reason?.kind === "dependencies",
    }
    return proving.pipe(
      Effect.provideService(Trials, trialsOf(criteria, { results: trials })),
      Effect.provideService(Workspace, { ...workspace, origin: { ...workspace.origin, base: tip } }),
    )
  }
  const baseline = establish((facts) => baselineOf(facts, []))

  // The campaign's own check is the tip's tests. It binds wherever it passes.
  const own = { ...spec, holdout: [], holdoutFiles: [] }
  const first = Result.getOrUndefined(yield* onTip([own], baseline))
  const passing = first
    ? resultsOnBase(first)
        .filter(({ before }) => before === "pass")
        .map(({ name }) => name)
    : []
  const standing = [{ ...own, check: own.check.filter((name) => passing.includes(name)) }]
  const found = yield* onTip(standing, baseline)
  if (Result.isFailure(found)) return Result.fail(found.failure.message)

  const probes = [...landed, mission]
    .flatMap(({ closed }) => [...(closed?.challenge?.counterTests ?? []), ...(closed?.challenge?.witnesses ?? [])])
    .filter(({ work }) => work === "pass")
  const checked = yield* onTip(
    standing,
    Effect.flatMap(aboutWork(tree, found.success), (about) => establish(about((facts) => recheck(facts, probes)))),
  )
  const objection = objectionTo(checked, mission)
  if (objection) return Result.fail(objection)

  const message = commitMessage(mission.spec, yield* logOf(mission.id), tree)
  const commit = tree === current ? tip : yield* vault.commit(tree, tip, message, spec.author)
  return Result.succeed({
    commit,
    tree,
    excusable: found.success.excusable,
    measure: Arr.union(measure, checked.absolute),
  })
})

/** A doubt that a person has accepted stays accepted, for the files that they saw. */
const objectionTo = (
  { checks, rules, measures, probes, doubtedRules, doubt, unprepared }: Rechecked,
  mission: StoredMission,
) => {
  if (unprepared) return unprepared.message
  // A measure that has been shown to hold is not undone by noise.
  const failing = [...checks, ...rules, ...measures].filter(
    ({ name, after }) => after === "fail" && !doubtedRules.includes(name),
  )
  const names = [
    ...failing.map(({ name, kind, detail }) =>
      kind === "holdout" ? "a holdout" : `\`${name}\` (${firstLine(detail)})`,
    ),
    ...probes.filter(isRed).map(({ command }) => `\`${command}\``),
  ]
  if (names.length > 0) return `With what has landed, these fail: ${listed(names)}.`
  const seen = mission.status === "unverified" ? (mission.closed?.yardstick?.files ?? []) : []
  return seen.length > 0 && doubt?.files.every((path) => seen.includes(path)) ? undefined : doubt?.message
}
