import { Duration, Effect } from "effect"
import type { Criterion } from "theseus-missions"
import type { Steps, Task } from "../machine.js"
import type { RuleTerms } from "../rules/rule.js"
import { runnerEnvironment } from "../runners/read-tests.js"
import type { TestReport } from "../runners/runner.js"
import type { Plan } from "../spec.js"
import { clip } from "../text.js"
import { type Checkout, cleanCheckout, runIn } from "../workspace/checkout.js"
import { Workspace } from "../workspace/workspace.js"
import { prepare, type Unprepared } from "./prepare.js"
import { type Recorder, record, type Stage } from "./recorder.js"
import { readReport } from "./reported-files.js"

/** A check, a holdout or a rule's check. Its name is its command. */
export interface Command extends Criterion {
  readonly kind: "check" | "holdout" | "rule"
  readonly reveal: ReadonlyArray<string>
  /** Where it runs, if not in the mission's folder. */
  readonly folder?: string
}

/** Holdouts come last, so that nothing they leave in the checkout can show in a check's output. */
export const commandsOf = ({ check, holdout, holdoutFiles }: Plan): ReadonlyArray<Command> => [
  ...check.map((name) => ({ name, kind: "check" as const, reveal: [] })),
  ...holdout.map((name, index) => ({ name, kind: "holdout" as const, reveal: holdoutFiles[index] ?? [] })),
]

export const ruleCommandsOf = (rules: ReadonlyArray<RuleTerms>): ReadonlyArray<Command & { readonly rule: string }> =>
  rules.flatMap(({ name: rule, folder, check }) =>
    check === null ? [] : [{ name: check, kind: "rule", reveal: [], folder, rule }],
  )

export interface CheckRun extends Criterion {
  /** `null` when it ran out of time. */
  readonly code: number | null
  readonly output: string
  readonly report: TestReport | undefined
}

/** The commands run on one tree, in order, unless the checkout could not be made ready. */
export interface Trial {
  readonly runs: ReadonlyArray<CheckRun>
  readonly unprepared?: Unprepared
}

/** `installAs` is another tree, whose installs are run in place of this one's. */
export const runTrial: (
  tree: string,
  stage: Stage,
  commands: ReadonlyArray<Command>,
  installAs?: string,
) => Task<Trial, Workspace | Recorder> = Effect.fnUntraced(function* (
  tree: string,
  stage: Stage,
  commands: ReadonlyArray<Command>,
  installAs = tree,
) {
  if (commands.length === 0) return { runs: [] }
  const checkout = yield* cleanCheckout(tree)
  const unprepared = yield* prepare(checkout, installAs, stage)
  if (unprepared) return { runs: [], unprepared }
  const runs = yield* Effect.forEach(commands, (command) =>
    runCheck(checkout, tree, stage, command).pipe(
      // A command or its output may hold a secret or a holdout, so neither goes into a trace.
      Effect.tap(({ code }) => Effect.annotateCurrentSpan("process.exit.code", code ?? -1)),
      Effect.withSpan("check", { attributes: { "theseus.check.kind": command.kind, "theseus.check.stage": stage } }),
    ),
  )
  return { runs }
}, Effect.scoped)

const runCheck = Effect.fnUntraced(function* (
  checkout: Checkout,
  tree: string,
  stage: Stage,
  command: Command,
): Steps<CheckRun, Workspace | Recorder> {
  const { name, kind, reveal } = command
  const { spec } = yield* Workspace
  yield* record("proof.command", { stage, command: name })
  const timeout = Duration.millis(spec.checkTimeoutMillis)
  const { code, output } = yield* runIn(checkout, name, {
    timeout,
    bytes: 16 * 2 ** 20,
    reveal,
    folder: command.folder ?? spec.folder,
    env: runnerEnvironment,
  })
  // A test's name must not depend on which checkout it ran in.
  const portable = [checkout.path, spec.root].reduce(
    (text, root) => text.replaceAll(`file://${encodeURI(root)}/`, "").replaceAll(`${root}/`, ""),
    output,
  )
  const ending = code === null ? `\nStopped after ${Duration.format(timeout)}.` : ""
  const report = yield* readReport(portable, tree, command)
  return { name, kind, code, output: clip(portable.trimEnd(), 8000) + ending, report }
})
