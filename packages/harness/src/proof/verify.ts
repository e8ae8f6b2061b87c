import { Effect } from "effect"
import {
  type CriterionResult,
  decide,
  type Halt,
  isAtLeast,
  type Journal,
  type LLMProvider,
  type Verdict,
} from "theseus-missions"
import type { System, SystemError } from "../machine.js"
import { feedback } from "../prompts.js"
import { listed } from "../text.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline, Reruns } from "./baseline.js"
import { enforceRules } from "./enforce.js"
import { confirmBase, weighEvidence } from "./evidence.js"
import { grade } from "./grade.js"
import { judgeWork } from "./judge.js"
import { type Measurement, measure } from "./measure.js"
import { Recorder, record } from "./recorder.js"
import { suppressionNotes } from "./suppressions.js"

/** The verdict on one tree. Each step that can end it comes before those that cost more. */
export const verifyTree = Effect.fnUntraced(function* (
  tree: string,
  answer: string,
  baseline: Baseline,
  reruns: Reruns,
): Effect.fn.Return<Verdict, Halt | SystemError, System | Workspace | Recorder | Journal | LLMProvider> {
  const { spec } = yield* Workspace
  const measured = yield* measure(tree, baseline, reruns)
  const { grades, regressions, findings } = measured
  const rules = yield* enforceRules(tree, measured.unprepared ? [] : measured.work, baseline)
  const unprepared = measured.unprepared ?? rules.unprepared
  const changed = measured.work.length > 0
  yield* record("proof.findings", findings)

  const checks = baseline.runs.map((run, index): CriterionResult => {
    const now = grades[index]
    const [before, after] = [grade(run, baseline.excusable).pass, now?.pass]
    return {
      name: run.name,
      kind: run.kind,
      before: before ? "pass" : "fail",
      after: now ? (after ? "pass" : "fail") : null,
      detail: now?.detail ?? "",
    }
  })
  const commands = [...checks, ...rules.criteria]
  for (const { name, kind, after, detail } of commands) {
    if (after)
      yield* (yield* Recorder).record("criterion.result", { name, kind, phase: "after", outcome: after, detail })
  }
  const unjudged = spec.judge.map((name) => ({ name, kind: "judge", before: null, after: null, detail: "" }))
  const ended = (
    status: Verdict["status"],
    kind: string,
    message: string,
    criteria: ReadonlyArray<CriterionResult>,
  ): Verdict => ({ status, evidence: "none", reason: { kind, message }, criteria })

  if (unprepared) {
    const criteria = [...commands, ...unjudged]
    const message = `${unprepared.message}\n${unprepared.output}`.trimEnd()
    if (unprepared.kind === "dependencies") return ended("unverified", "dependencies", message, criteria)
    return { ...ended("failed", "criteria", message, criteria), feedback: feedback.setup(message) }
  }

  // A judge is asked only about work that passes, so it can never outvote a check.
  const judged = commands.every(({ after }) => after === "pass") ? yield* judgeWork(tree, answer) : unjudged
  const isDoubted = ({ name, kind }: CriterionResult) => kind === "rule" && rules.doubted.names.includes(name)
  const failing = [...commands, ...judged].filter((result) => result.after === "fail" && !isDoubted(result))
  if (failing.length > 0) {
    const message = `Still failing: ${listed(failing.map(({ name, kind }) => (kind === "rule" ? `the rule ${name}` : name)))}`
    return {
      ...ended("failed", "criteria", message, [...commands, ...judged]),
      feedback: feedback.criteria(failing, changed),
    }
  }
  if (regressions.length > 0) {
    const told = feedback.yardstick(findings.yardstick?.files ?? [], findings.yardstick?.tests ?? [])
    return { ...ended("unverified", "yardstick", yardstickDoubt(measured), [...commands, ...judged]), feedback: told }
  }
  if (rules.doubted.names.length > 0) {
    const { names, files } = rules.doubted
    const message = `Only the work's changes to ${listed(files)} let it pass these rules: ${listed(names)}.`
    const told = feedback.yardstick(
      files,
      names.map((name) => `the rule ${name}`),
    )
    return { ...ended("unverified", "yardstick", message, [...commands, ...judged]), feedback: told }
  }

  const before = yield* confirmBase(baseline, reruns)
  const criteria = [
    ...checks.map((result, index) => ({ ...result, before: before[index] ?? null })),
    ...rules.criteria,
    ...judged,
  ]
  const silent = judged.find(({ after }) => after === null)
  if (silent)
    return ended("unverified", "evidence", `The judge gave no opinion on "${silent.name}": ${silent.detail}`, criteria)

  const { evidence, notes } = yield* weighEvidence(tree, baseline, before, measured)
  const verdict = decide(criteria, evidence, spec.require)
  const couldTest = verdict.status !== "done" && spec.check.length > 0 && isAtLeast("tested", spec.require)
  return {
    ...verdict,
    notes: [
      ...(verdict.notes ?? []),
      ...notes,
      ...caveats(criteria, measured),
      ...(yield* suppressionNotes(measured.work)),
    ],
    ...(couldTest && {
      feedback: spec.require === "preserved" && !changed ? feedback.unchanged : feedback.evidence(changed),
    }),
  }
})

const yardstickDoubt = ({ findings: { yardstick } }: Measurement): string => {
  const [files, tests] = [listed(yardstick?.files ?? []), listed(yardstick?.tests ?? [], 20)]
  return files === ""
    ? `The checks pass, but what ran on the base no longer runs: ${tests}.`
    : `The checks pass only with the work's changes to ${files}. With the base's put back, these fail or are gone: ${tests}.`
}

const caveats = (
  criteria: ReadonlyArray<CriterionResult>,
  { work, grades, findings }: Measurement,
): ReadonlyArray<string> => [
  ...criteria.flatMap(({ name, before }) =>
    before === "flaky" ? [`\`${name}\` is flaky on the base, so its passing proves nothing.`] : [],
  ),
  ...criteria.flatMap(({ name, kind }, index) => {
    const excused = grades[index]?.excused ?? []
    if (excused.length === 0) return []
    const stops =
      kind === "check"
        ? `\`${name}\` still stops at known failures (${listed(excused)})`
        : "A holdout still stops at known failures"
    return [`${stops}. Whatever it would run after them, such as the b of \`a && b\`, did not run.`]
  }),
  ...work.flatMap(({ path, awaitedBy }) =>
    awaitedBy.length > 0 ? [`The criteria run ${path}, which the agent wrote. Read it before you rely on them.`] : [],
  ),
  ...(findings.yardstick
    ? [`The work changed ${listed(findings.yardstick.files)}. The old tests also pass with the base's put back.`]
    : []),
  ...(findings.testsRemoved.length > 0
    ? [`These tests of the base no longer run: ${listed(findings.testsRemoved)}.`]
    : []),
]
