import { Effect } from "effect"
import type { Steps, Task } from "../machine.js"
import { Workspace } from "../workspace/workspace.js"
import type { Baseline, Reruns } from "./baseline.js"
import { failuresIn, grade, less, missingTests, namesIn, ran } from "./grade.js"
import type { Recorder } from "./recorder.js"
import { type CheckRun, commandsOf, runTrial, type Trial } from "./trial.js"
import type { WorkFile } from "./work-survey.js"
import { putBack, type Yardstick } from "./yardstick.js"

/** What passes as delivered and not by the base's yardstick. */
export interface Regression {
  readonly kind: string
  readonly tests: ReadonlyArray<string>
}

/** Holds work that passes as delivered to the base's yardstick. `files` are those that had to be put back. */
export const findRegressions = Effect.fnUntraced(function* (
  tree: string,
  work: ReadonlyArray<WorkFile>,
  delivered: Trial,
  baseline: Baseline,
  reruns: Reruns,
): Steps<
  { readonly regressions: ReadonlyArray<Regression>; readonly files: ReadonlyArray<string> },
  Workspace | Recorder
> {
  const { excusable } = baseline
  const commands = commandsOf((yield* Workspace).spec)
  const yardstick = yield* putBack(tree, work)
  const { restored, bare } = yardstick

  const trialOf = (other: string) =>
    other === tree ? Effect.succeed(delivered) : runTrial(other, "put-back", commands)
  const lostIn = Effect.fnUntraced(function* ({ runs, unprepared }: Trial, base: CheckRun, index: number) {
    const run = runs[index]
    if (!run) return [unprepared?.message ?? ""]
    if (grade(run, excusable).pass) {
      const others = Effect.map(reruns, (trials) => trials.flatMap((again) => again[index] ?? []))
      return yield* goneTests(base, run, others, yardstick)
    }
    const failures = failuresIn(run, excusable)
    return failures.length > 0 ? failures : [`\`${run.name}\``]
  })
  const kept = yield* trialOf(restored.tree)
  const bareTrial = yield* Effect.cached(trialOf(bare.tree))

  const regressions: Array<Regression> = []
  let { files } = restored
  for (const [index, base] of baseline.runs.entries()) {
    let tests = yield* lostIn(kept, base, index)
    const toMend = failuresIn(base, excusable)
    const hasTests = ran(base.report) + toMend.length > 0
    const mayBeNewFiles =
      work.some(({ ofNewPackage }) => ofNewPackage) || failuresIn(kept.runs[index], excusable).length > 0

    if (bare.tree !== restored.tree && tests.length === 0 && toMend.length > 0) {
      // A new test file can hold the fix, by defining or patching what the old tests call.
      tests = failuresIn((yield* bareTrial).runs[index], excusable).filter((test) => toMend.includes(test))
      if (tests.length > 0) files = bare.files
    } else if (bare.tree !== restored.tree && tests.length > 0 && hasTests && mayBeNewFiles) {
      // New tests may rightly need the helpers and configuration that came with them.
      if ((yield* lostIn(yield* bareTrial, base, index)).length === 0) tests = []
    }
    if (tests.length > 0) regressions.push({ kind: base.kind, tests })
  }
  return { regressions, files }
})

const goneTests = Effect.fnUntraced(function* (
  base: CheckRun,
  run: CheckRun,
  baseAgain: Task<ReadonlyArray<CheckRun>, Workspace | Recorder>,
  { allowed, unlinked }: Yardstick,
) {
  const { vault } = yield* Workspace
  // Tests that did not compile on the base gave no names to miss.
  const unbuilt = run.report && base.code !== 0 && ran(base.report) === 0 ? unlinked : []
  const missing = [...missingTests(base, run), ...unbuilt.map((path) => `the tests of ${path}`)]
  if (missing.length === 0) return []

  // A name with a date or a random value in it goes missing on the base too.
  const others = yield* baseAgain
  const unsteady = others.flatMap((other) => less(namesIn(base.report), namesIn(other.report)))
  const fewest = Math.min(...[base, ...others].map(({ report }) => namesIn(report).length))
  const renamed = namesIn(run.report).length >= fewest ? unsteady : []

  // Few runners say which file holds a test, so an allowed file covers the tests that it names or that name it.
  const texts = yield* Effect.forEach(allowed, ({ before }) => vault.read(before))
  const isCovered = (test: string) => {
    if (!namesIn(base.report).includes(test)) return allowed.length > 0
    const parts = test
      .replace(/\[.*\]$/, "")
      .split(/ > | › |::|\/|\./)
      .filter((part) => part !== "")
    return allowed.some(({ path }, at) => test.includes(path) || texts[at]?.includes(parts.at(-1) ?? test))
  }
  return missing.filter((test) => !renamed.includes(test) && !isCovered(test))
})
