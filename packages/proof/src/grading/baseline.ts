import { Result } from "effect"
import type { CriterionResult, Reason } from "#core"
import { listed } from "#wording"
import type { Tree } from "#workspace"
import { commandsOf, measuresOf, ruleCommandsOf } from "./criteria.js"
import { type Baseline, type Deciding, type Facts, trialOf } from "./facts.js"
import { grade, outcomeOf, ran } from "./grade.js"
import { excusedBy } from "./known-failing.js"
import { measureBase } from "./measures.js"
import { onBaseAgain, staysRed } from "./repeats.js"
/** What the criteria do on the base, or why they cannot be run. `leftBehind` are the ignored paths that checkouts lack. */
export function* baselineOf(
  facts: Facts,
  leftBehind: ReadonlyArray<string>,
): Deciding<Result.Result<Baseline, Reason>> {
  const { criteria, base: tree } = facts
  const advice =
    leftBehind.length === 0
      ? ""
      : ` These ignored paths were left behind: ${listed(leftBehind)}. If it needs them, use --copy or --setup.`
  const { runs, unprepared } = yield* trialOf(facts, { stage: "base", tree, commands: commandsOf(criteria) })
  if (unprepared)
    return Result.fail({ kind: "setup", message: `${unprepared.message}${advice}\n${unprepared.output}`.trimEnd() })

  const failing = runs.flatMap(({ report }) => report?.failedNames ?? [])
  const excusable = [...new Set(criteria.knownFailing.flatMap((name) => excusedBy(name, failing)))]
  const notes: Array<string> = []
  for (const { name, kind, report, lacks, cause } of runs.filter((run) => !grade(run, excusable).pass)) {
    if (lacks)
      return Result.fail({
        kind: "setup",
        message: `${kind === "check" ? `\`${name}\`` : "A holdout"} cannot run: ${lacks}`,
      })
    if (cause && kind === "check") notes.push(`On the base, \`${name}\` fails. ${cause}`)
    if (cause || ran(report) > 0 || !(report || /(?<!^|[;&|] *)test|\bspec|jest/.test(name))) continue
    const [what, when] = [kind === "check" ? `\`${name}\`` : "a holdout", report ? "had run" : "was seen to run"]
    notes.push(`On the base, ${what} failed before any test ${when}.${advice}`)
  }
  if (criteria.testReports?.length && runs.every(({ report }) => !report))
    notes.push(`On the base, the checks wrote no report that --test-report names: ${listed(criteria.testReports)}.`)

  // Notes go into reports, which may be shown to others, so they name no test of a holdout.
  const shown = runs.flatMap(({ kind, report }) => (kind === "check" ? (report?.failedNames ?? []) : []))
  for (const name of criteria.knownFailing.filter((name) => excusedBy(name, failing).length === 0)) {
    const named = shown.length > 0 ? ` Those that fail are: ${listed(shown)}.` : ""
    notes.push(`--known-failing "${name}" names no test that fails on the base, so it excuses nothing.${named}`)
  }

  const commands = ruleCommandsOf(criteria.rules)
  const rules = (yield* trialOf(facts, { stage: "base", tree, commands })).runs.map((run, index): CriterionResult => {
    const graded = grade(run, excusable)
    const name = commands[index]?.rule ?? ""
    const detail = `\`${run.name}\`: ${(!graded.pass && run.lacks) || graded.detail}`
    const broken = `The rule ${name} is already broken on the base, so work on its paths must mend that too.`
    if (!graded.pass) notes.push(`${broken} ${detail.split("\n")[0]}`)
    return { name, kind: run.kind, before: outcomeOf(graded), after: null, detail }
  })
  const measures: Array<CriterionResult> = []
  for (const measure of measuresOf(criteria)) {
    const result = yield* measureBase(facts, measure)
    if (Result.isFailure(result))
      return Result.fail({
        kind: "setup",
        message: `On the base, the measure \`${measure.command}\` ${result.failure}`,
      })
    measures.push(result.success)
  }
  return Result.succeed({ runs, excusable, rules, notes, ...(measures.length > 0 && { measures }) })
}

/** The checks and holdouts, as they stand before any work. */
export const resultsOnBase = ({ runs, excusable }: Baseline): ReadonlyArray<CriterionResult> =>
  runs.map((run) => {
    const graded = grade(run, excusable)
    return { name: run.name, kind: run.kind, before: outcomeOf(graded), after: null, detail: graded.detail }
  })

/** The same, once any failure has been tried twice more. */
export function* confirmBase(facts: Facts, baseline: Baseline, work?: Tree): Deciding<ReadonlyArray<CriterionResult>> {
  const results = [...resultsOnBase(baseline)]
  for (const [index, run] of baseline.runs.entries()) {
    const { pass, empty } = grade(run, baseline.excusable)
    const failure = { spec: onBaseAgain(facts), index, run, forgiven: baseline.excusable }
    if (pass || empty || (yield* staysRed(facts, failure, work))) continue
    results[index] = { ...(results[index] as CriterionResult), before: "flaky" }
  }
  return results
}
