import { Array as Arr } from "effect"
import type { CriterionResult } from "#core"
import { type Findings, noFindings } from "#schemas"
import { listed } from "#wording"
import { resultsOnBase } from "./baseline.js"
import { commandsOf, covers, type RuleCheck, ruleCommandsOf } from "./criteria.js"
import { type Doubt, together } from "./doubt.js"
import {
  type CheckRun,
  type Deciding,
  type Trial,
  treesFor,
  trialOf,
  type Unprepared,
  type WorkFacts,
  workTrial,
} from "./facts.js"
import { failuresIn, type Grade, grade, isFullyNamed, less, namesIn, outcomeOf, ran } from "./grade.js"
import { type Regression, regressionOf } from "./regressions.js"
import { cannotFail, onlySuppressed, suppressed, switchedOff, unsuppressedFor } from "./silencing.js"

/** What the commands say of the work, short of its evidence. */
export interface CheckedWork {
  readonly checks: ReadonlyArray<CriterionResult>
  /** Those whose paths the work changed. */
  readonly rules: ReadonlyArray<CriterionResult>
  /** Those of the failing rules that pass as delivered. */
  readonly doubtedRules: ReadonlyArray<string>
  readonly doubt: Required<Doubt> | undefined
  readonly needsBuild: boolean
  readonly unprepared: Unprepared | undefined
  /** Its `diff` is left for whoever has git. */
  readonly findings: Findings
}

export function* checkWork(facts: WorkFacts): Deciding<CheckedWork> {
  const { baseline, survey } = facts
  const delivered = yield* workTrial(facts, survey.delivered)
  const checks = resultsOnBase(baseline).map((result, index) => {
    const run = delivered.runs[index]
    const graded = run && grade(run, baseline.excusable)
    return {
      ...result,
      after: graded ? outcomeOf(graded) : null,
      detail: graded?.detail ?? "It did not run on the work.",
    }
  })
  const passes = checks.every(({ after }) => after === "pass")
  const blamesInstall = !passes && delivered.unprepared?.kind !== "dependencies" && (yield* faultOfInstall(facts))
  const unprepared = blamesInstall || delivered.unprepared

  const found: Array<Regression> = []
  for (const [index, base] of passes ? baseline.runs.entries() : []) found.push(yield* doubtAbout(facts, base, index))
  const doubts = found.filter(({ tests }) => tests.length > 0)
  const { ruleDoubts, ...rules } = yield* enforceRules(facts, unprepared ? [] : facts.criteria.rules)
  return {
    checks,
    ...rules,
    doubt: together([...doubts, ...ruleDoubts]),
    needsBuild: found.some(({ needsBuild }) => needsBuild),
    unprepared: unprepared ?? rules.unprepared,
    findings: passes && checks.length > 0 ? findingsOn(facts, delivered, together(doubts)) : noFindings,
  }
}

/** The first reason not to believe a command that passes as delivered. */
function* doubtAbout(facts: WorkFacts, base: CheckRun, index: number): Deciding<Regression> {
  const regression = yield* regressionOf(facts, base, index)
  const { wary, files: changed } = facts.survey
  let doubt = regression.tests.length > 0 ? regression : undefined
  for (const look of [switchedOff, suppressed, cannotFail]) doubt ??= yield* look(facts, base, index)
  if (!doubt) return regression
  // Findings go into reports, which may be shown to others, so they name no test of a holdout.
  if (base.kind !== "check") return { files: doubt.files, tests: ["a hidden check"] }
  const { message = "", files } = together([doubt]) ?? doubt
  if (files.length === 0)
    return { ...doubt, message: `${message} Look in ${listed(changed.map(({ path }) => path))} for what stops them.` }
  if (
    doubt !== regression ||
    !wary?.commands.includes(base.name) ||
    files.every((path) => facts.survey.trees.bare.files.includes(path))
  )
    return doubt
  return {
    ...doubt,
    message: `${message} Theseus does not know ${listed(wary.programs)}, which may read its settings from any file. If these hold none, name them in --allow-edit.`,
  }
}

/** pytest numbers the cases that it cannot name, so one more row renames those after it. */
const unnumbered = (test: string) => test.replace(/\[.*\]$/, (id) => id.replace(/(?<=[a-z_])\d+(?=[-\]])/gi, ""))

const findingsOn = (facts: WorkFacts, delivered: Trial, doubt: Doubt | undefined): Findings => {
  const { runs } = facts.baseline
  const files = [...new Set([...treesFor(facts, ...runs).restored.files, ...(doubt?.files ?? [])])]
  const comparable = (_: CheckRun, index: number) =>
    [runs[index], delivered.runs[index]].every((run) => run?.kind === "check" && isFullyNamed(run.report))
  const [was = [], is = []] = [runs, delivered.runs].map((runs) => [
    ...new Set(runs.filter(comparable).flatMap(({ report }) => namesIn(report))),
  ])
  const only = (these: ReadonlyArray<string>, those: ReadonlyArray<string>) => {
    const others = Map.groupBy(less(those, these), unnumbered)
    return less(these, those)
      .filter((test) => others.get(unnumbered(test))?.pop() === undefined)
      .slice(0, 500)
  }
  const yardstick = files.length > 0 || doubt ? { files, tests: doubt?.tests ?? [], diff: "" } : null
  return { testsAdded: only(is, was), testsRemoved: only(was, is), yardstick }
}

/** An install with scripts off leaves some packages unbuilt. If it breaks the base as well, the work is not to blame. */
function* faultOfInstall(facts: WorkFacts): Deciding<Unprepared | undefined> {
  const { installs, delivered } = facts.survey
  const { runs, excusable } = facts.baseline
  if (installs.length === 0) return undefined
  const commands = commandsOf(facts.criteria)
  const control = yield* trialOf(facts, { stage: "confirm", tree: facts.base, commands, installAs: delivered })
  const isWorse = (run: CheckRun, index: number) => {
    const base = runs[index]
    if (!base || grade(run, excusable).pass) return false
    const newFailures = less(failuresIn(run, excusable), failuresIn(base, excusable))
    return grade(base, excusable).pass || newFailures.length > 0 || ran(run.report) < ran(base.report)
  }
  if (control.unprepared?.kind !== "setup" && !control.runs.some(isWorse)) return undefined
  const message = `The dependencies changed (${listed(installs.flatMap(({ files }) => files))}), and after \`${installs.map(({ command }) => command).join("; ")}\` the base breaks too, perhaps for want of install scripts. Pass a --setup that installs them.`
  return { kind: "dependencies", message, output: "" }
}

/** The commands of those rules whose paths the work changed. */
export const rulesOn = ({ survey }: WorkFacts, all: ReadonlyArray<RuleCheck>): ReturnType<typeof ruleCommandsOf> =>
  ruleCommandsOf(all.filter((rule) => survey.files.map(({ path }) => path).some(covers(rule))))

/** Rules get checkouts of their own, so that they and the checks can leave nothing for each other. */
function* enforceRules(
  facts: WorkFacts,
  all: ReadonlyArray<RuleCheck>,
): Deciding<
  Pick<CheckedWork, "rules" | "doubtedRules" | "unprepared"> & { readonly ruleDoubts: ReadonlyArray<Doubt> }
> {
  const { survey, baseline } = facts
  const commands = rulesOn(facts, all)
  const { runs, unprepared } = yield* workTrial(facts, survey.delivered, commands)
  const [rules, doubtedRules, ruleDoubts]: [Array<CriterionResult>, Array<string>, Array<Doubt>] = [[], [], []]
  for (const [command, run] of Arr.zip(commands, runs)) {
    const [name, trees] = [command.rule, treesFor(facts, command)]
    const before = baseline.rules.find((rule) => rule.name === name)?.before ?? null
    const [putBack, without] = [run.report ? trees.restored : trees.retooled, unsuppressedFor(facts, before === "fail")]
    const message = `Only the work's changes to ${listed(putBack.files)} let it pass the rule ${name}.`
    const held = [
      [
        putBack,
        `With the base's ${listed(putBack.files)}`,
        { files: putBack.files, tests: [`the rule ${name}`], message },
      ],
      [without, "Without the new suppressions", onlySuppressed(`the rule ${name}`, without)],
    ] as const
    let graded: Pick<Grade, "pass" | "detail"> = grade(run, baseline.excusable)
    for (const [{ tree }, how, doubt] of held) {
      if (!graded.pass || tree === survey.delivered) continue
      const { runs, unprepared } = yield* workTrial(facts, tree, [command])
      const again = runs[0] ? grade(runs[0], baseline.excusable) : { pass: false, detail: unprepared?.message }
      if (again.pass) continue
      graded = { pass: false, detail: `${how}: ${again.detail}` }
      doubtedRules.push(name)
      ruleDoubts.push(doubt)
    }
    rules.push({
      name,
      kind: "rule",
      before,
      after: outcomeOf(graded),
      detail: `\`${command.name}\`: ${graded.detail}`,
    })
  }
  return { rules, doubtedRules, ruleDoubts, unprepared }
}
