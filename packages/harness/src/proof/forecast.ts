import { Effect } from "effect"
import { type CriterionResult, type Evidence, isAtLeast, type Reason } from "theseus-missions"
import type { Task } from "../machine.js"
import { matcher, userGlobs } from "../paths.js"
import { listed } from "../text.js"
import { Workspace } from "../workspace/workspace.js"
import { rerunBase, takeBaseline } from "./baseline.js"
import { canBeChecked, confirmBase } from "./evidence.js"
import { kindOf } from "./file-kinds.js"
import { grade } from "./grade.js"
import type { Recorder } from "./recorder.js"
import { baseScripts } from "./work-survey.js"

/** What the criteria do on the base, and the best verdict that they can reach. */
export interface Forecast {
  readonly criteria: ReadonlyArray<CriterionResult>
  readonly best: {
    readonly status: "done" | "unverified" | "failed"
    readonly evidence: Evidence
    readonly reason: Reason | null
  }
  readonly notes: ReadonlyArray<string>
}

const earnedBy: Record<Evidence, string> = {
  checked: "A check fails now, so making it pass is proof.",
  tested: "No check fails for a reason that proves anything, so the agent must add a test that fails on this source.",
  judged: "Only the judge's opinion can show that the goal was met.",
  preserved: "Nothing fails now, so the criteria can show only that the work broke nothing.",
  none: "Nothing here can show that the goal was met.",
}

/** A check may run the very program that is to be fixed, and only the user can say so. */
const scriptNotes = Effect.fnUntraced(function* () {
  const { spec } = yield* Workspace
  const isAllowed = matcher(userGlobs(spec.allowEdit, spec.folder))
  const scripts = new Set((yield* baseScripts()).flatMap(({ found }) => [...found]))
  const guarded = [...scripts].filter((path) => !kindOf(path, spec.folder).test && !isAllowed(path))
  const advice = "If the work must change one, name it in --allow-edit."
  return guarded.length === 0
    ? []
    : [`The criteria run ${listed(guarded)}, so these are put back for the checks. ${advice}`]
})

export const forecast: Task<Forecast, Workspace | Recorder> = Effect.gen(function* () {
  const { spec } = yield* Workspace
  const baseline = yield* takeBaseline()
  const before = yield* confirmBase(baseline, yield* Effect.cached(rerunBase()))
  const criteria = [
    ...baseline.runs.map((run, index) => {
      const { detail } = grade(run, baseline.excusable)
      return { name: run.name, kind: run.kind, before: before[index] ?? null, after: null, detail }
    }),
    ...spec.judge.map((name) => ({ name, kind: "judge", before: null, after: null, detail: "" })),
  ]
  const reachable: ReadonlyArray<readonly [Evidence, boolean]> = [
    ["checked", canBeChecked(baseline, before)],
    ["tested", criteria.some(({ kind, before }) => kind === "check" && before !== "flaky")],
    ["judged", spec.judge.length > 0],
    ["preserved", before.length > 0 && before.every((outcome) => outcome === "pass")],
  ]
  const [evidence = "none"] = reachable.find(([, can]) => can) ?? []
  const message = `The mission requires "${spec.require}". Add a --check that fails today.`
  const best: Forecast["best"] = isAtLeast(evidence, spec.require)
    ? { status: "done", evidence, reason: null }
    : { status: "unverified", evidence, reason: { kind: "evidence", message } }
  return {
    criteria: [...criteria, ...baseline.rules],
    best,
    notes: [earnedBy[evidence], ...baseline.notes, ...(yield* scriptNotes())],
  }
}).pipe(
  Effect.catchTag("DispatchStopped", ({ kind, message }) =>
    Effect.succeed<Forecast>({
      criteria: [],
      best: { status: "failed", evidence: "none", reason: { kind, message } },
      notes: [],
    }),
  ),
)
