import { Effect } from "effect"
import type { Outcome } from "theseus-missions"
import type { Steps } from "../machine.js"
import type { Entry } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { type Baseline, isSteadilyRed } from "./baseline.js"
import { grade, less, namesIn, ran } from "./grade.js"
import type { Measurement } from "./measure.js"
import type { Recorder } from "./recorder.js"
import { commandsOf, runTrial } from "./trial.js"
import type { WorkFile } from "./work-survey.js"

/** `unread` where the check's output is not a known runner's. */
export type Failure = "assertion" | "load" | "unread"

/** How the agent's tests fail on the base's source, if they do so three times running. */
export const newTestsOnBase = Effect.fnUntraced(function* (
  tree: string,
  { runs: baseRuns, excusable }: Baseline,
  before: ReadonlyArray<Outcome>,
  { work, runs: delivered }: Measurement,
): Steps<Failure | undefined, Workspace | Recorder> {
  const { spec, vault } = yield* Workspace
  const onBase = yield* testsOnBase(work)
  if (onBase === tree || onBase === (yield* vault.treeOf(spec.base))) return undefined

  const checks = commandsOf(spec).filter(({ kind }) => kind === "check")
  // A file that fails to load is no test, unless tests come of it once it loads.
  const gained = (index: number) => {
    const [was, is] = [baseRuns[index]?.report, delivered[index]?.report]
    return !is || ran(is) > ran(was) || less(namesIn(is), namesIn(was)).length > 0
  }
  const trial = runTrial(onBase, "new-tests", checks)
  const first = yield* trial
  if (first.unprepared)
    return first.unprepared.kind === "setup" && checks.some((_, index) => gained(index)) ? "load" : undefined

  const red = first.runs.flatMap((run, index) => {
    const { pass, empty, excused } = grade(run, excusable)
    if (pass || empty || before[index] === "flaky") return []
    const asserted = (run.report?.failed ?? 0) > excused.length
    const failure: Failure = asserted ? "assertion" : delivered[index]?.report ? "load" : "unread"
    return asserted || gained(index) ? [{ run, index, failure }] : []
  })
  if (red.length === 0) return undefined
  const others = [yield* trial, yield* trial]
  const steady = red.filter(({ run, index }) =>
    isSteadilyRed([run, ...others.map(({ runs }) => runs[index])], excusable),
  )
  return (steady.find(({ failure }) => failure === "assertion") ?? steady[0])?.failure
})

/** The base's source with the agent's tests, and with the configuration that they were written for. */
const testsOnBase = Effect.fnUntraced(function* (work: ReadonlyArray<WorkFile>): Steps<string, Workspace> {
  const { spec, vault } = yield* Workspace
  const isNew = (path: string) => work.some((file) => file.path === path && !file.before)
  const testsIn = Effect.fnUntraced(function* ({ path, before, after, mixed }: WorkFile) {
    if (mixed?.holds !== "tests" || !after) return before
    const [was, is] = [yield* vault.read(before), yield* vault.read(after)]
    const grafted = mixed.graft(was, is)
    // The tests of a new module run only where it is declared.
    const declared = mixed.links?.(path, grafted).flatMap(({ paths }) => paths) ?? []
    const links = (mixed.links?.(path, is) ?? []).filter(({ paths }) =>
      paths.some((linked) => isNew(linked) && !declared.includes(linked)),
    )
    const text = [grafted, ...links.map(({ declaration }) => declaration)].join("\n")
    return text === was && (before || !mixed.links) ? before : { mode: after.mode, id: yield* vault.write(text) }
  })

  const tests: Array<readonly [string, Entry | undefined]> = []
  for (const file of work) {
    const entry = file.test ? file.after : yield* testsIn(file)
    if (entry?.id !== file.before?.id) tests.push([file.path, entry])
  }
  if (tests.length === 0) return yield* vault.treeOf(spec.base)

  // A new package's tests run only once it is installed.
  const addsPackage = work.some(({ ofNewPackage, test }) => ofNewPackage && !test)
  const settings: Array<readonly [string, Entry | undefined]> = []
  for (const { path, before, after, test, configuration, dependencies, mixed } of work) {
    if (configuration || (addsPackage && dependencies)) settings.push([path, after])
    else if (mixed?.holds === "configuration" && after && !test) {
      const was = yield* vault.read(before)
      const text = mixed.graft(was, yield* vault.read(after))
      if (text !== was) settings.push([path, { mode: after.mode, id: yield* vault.write(text) }])
    }
  }
  return yield* vault.amend(spec.base, [...tests, ...settings])
})
