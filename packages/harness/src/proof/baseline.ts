import { Effect } from "effect"
import { type CriterionResult, DispatchStopped } from "theseus-missions"
import type { Steps, System, SystemError, Task } from "../machine.js"
import { readHouse } from "../rules/house.js"
import type { Spec } from "../spec.js"
import { listed } from "../text.js"
import { shellName } from "../workspace/process.js"
import { Workspace } from "../workspace/workspace.js"
import { failuresIn, grade, ran } from "./grade.js"
import { excusedBy } from "./known-failing.js"
import { missingHoldoutFile } from "./mistyped-holdout.js"
import type { Unprepared } from "./prepare.js"
import { Recorder, record } from "./recorder.js"
import { type CheckRun, commandsOf, ruleCommandsOf, runTrial } from "./trial.js"

/** What the checks and holdouts did on the base. */
export interface Baseline {
  readonly runs: ReadonlyArray<CheckRun>
  /** The tests that `--known-failing` names and that do fail on the base, in full. */
  readonly excusable: ReadonlyArray<string>
  /** Each rule that has a check. They are kept apart from `runs`, which alone can be evidence. */
  readonly rules: ReadonlyArray<CriterionResult>
  readonly notes: ReadonlyArray<string>
}

export const setupFailure = ({ message, output }: Pick<Unprepared, "message" | "output">): DispatchStopped =>
  new DispatchStopped({ kind: "setup", message: `${message}\n${output}`.trimEnd() })

export const takeBaseline = Effect.fnUntraced(function* (): Effect.fn.Return<
  Baseline,
  DispatchStopped | SystemError,
  System | Workspace | Recorder
> {
  const { spec, vault } = yield* Workspace
  const notes: Array<string> = []
  const note = (text: string) =>
    Effect.andThen(
      Effect.sync(() => notes.push(text)),
      record("proof.note", { text }),
    )
  if (spec.inferred) yield* note(`No criteria were given, so the check is the repository's usual one: ${spec.check[0]}`)

  const { runs, unprepared } = yield* runTrial(yield* vault.treeOf(spec.base), "base", commandsOf(spec))
  if (unprepared) return yield* setupFailure({ ...unprepared, message: `${unprepared.message}${leftBehind(spec)}` })

  const failing = runs.flatMap(({ report }) => report?.failedNames ?? [])
  const excusable = [...new Set(spec.knownFailing.flatMap((name) => excusedBy(name, failing)))]
  for (const run of runs) {
    const { pass, detail } = grade(run, excusable)
    const program = pass ? undefined : missingProgram(run)
    if (program)
      return yield* setupFailure({ message: `\`${run.name}\` cannot run: ${program} is not on PATH.`, output: "" })
    const file = pass ? undefined : yield* missingHoldoutFile(run)
    if (file)
      return yield* setupFailure({
        message: `A holdout cannot run: ${file} does not exist. Correct the path in --holdout.`,
        output: "",
      })
    const { name, kind } = run
    yield* (yield* Recorder).record("criterion.result", {
      name,
      kind,
      phase: "before",
      outcome: pass ? "pass" : "fail",
      detail,
    })
    if (!pass && ran(run.report) === 0 && (run.report || /(?<!^|[;&|] *)test|\bspec|jest/.test(name))) {
      const what = kind === "check" ? `\`${name}\`` : "a holdout"
      const when = run.report ? "had run" : "was seen to run"
      yield* note(`On the base, ${what} failed before any test ${when}.${leftBehind(spec)}`)
    }
  }
  // Notes go into reports, which may be shown to others, so they name no test of a holdout.
  const shown = runs.flatMap(({ kind, report }) => (kind === "check" ? (report?.failedNames ?? []) : []))
  for (const name of spec.knownFailing.filter((name) => excusedBy(name, failing).length === 0)) {
    const named = shown.length > 0 ? ` Those that fail are: ${listed(shown)}.` : ""
    yield* note(`--known-failing "${name}" names no test that fails on the base, so it excuses nothing.${named}`)
  }
  const rules = yield* rulesOnBase(excusable)
  for (const { name, detail } of rules.filter(({ before }) => before === "fail"))
    yield* note(
      `The rule ${name} is already broken on the base, so work on its paths must mend that too. ${detail.split("\n")[0]}`,
    )
  for (const text of (yield* readHouse).notes) yield* note(text)
  return { runs, excusable, rules, notes }
})

const rulesOnBase = Effect.fnUntraced(function* (
  excusable: ReadonlyArray<string>,
): Steps<ReadonlyArray<CriterionResult>, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const commands = ruleCommandsOf(spec.rules)
  if (commands.length === 0) return []
  const { runs } = yield* runTrial(yield* vault.treeOf(spec.base), "base", commands)
  return runs.map((run, index) => {
    const { pass, detail } = grade(run, excusable)
    const missing = pass ? undefined : missingProgram(run)
    return {
      name: commands[index]?.rule ?? "",
      kind: run.kind,
      before: pass ? "pass" : "fail",
      after: null,
      detail: `\`${run.name}\`: ${missing ? `${missing} is not on PATH.` : detail}`,
    }
  })
})

/** Only what bash itself could not find. What a script fails to find may be the very fault to fix. */
const missingProgram = ({ code, output }: CheckRun): string | undefined => {
  const [, program, complaint] =
    new RegExp(`^${shellName}: (?:[^:\\n]*\\d: )?([^\\s/:]+): (.*)`, "m").exec(output) ?? []
  return code === 127 || complaint === "command not found" ? program : undefined
}

const leftBehind = ({ leftBehind }: Spec): string =>
  leftBehind.length === 0
    ? ""
    : ` These ignored paths were left behind: ${listed(leftBehind)}. If it needs them, use --copy or --setup.`

/** Whether a failure on the base stands: it failed every time, and where tests are named, one of them did. */
export const isSteadilyRed = (runs: ReadonlyArray<CheckRun | undefined>, excusable: ReadonlyArray<string>): boolean => {
  if (runs.some((run) => !run || grade(run, excusable).pass)) return false
  const failures = runs.map((run) => failuresIn(run, excusable))
  return (
    failures.some((names) => names.length === 0) ||
    (failures[0] ?? []).some((test) => failures.every((names) => names.includes(test)))
  )
}

/** `rerunBase`, cached, since it is costly and not always needed. */
export type Reruns = Task<ReadonlyArray<ReadonlyArray<CheckRun>>, Workspace | Recorder>

/** Two more runs on the base, each in a checkout of its own. */
export const rerunBase = Effect.fnUntraced(function* (): Steps<
  ReadonlyArray<ReadonlyArray<CheckRun>>,
  Workspace | Recorder
> {
  const { spec, vault } = yield* Workspace
  const again = runTrial(yield* vault.treeOf(spec.base), "confirm", commandsOf(spec))
  return [(yield* again).runs, (yield* again).runs]
})
