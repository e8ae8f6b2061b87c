import { join, posix } from "node:path"
import { Duration, Effect, FileSystem, Glob, Predicate } from "effect"
import {
  canNarrow,
  type Files,
  failuresOf,
  type Invocation,
  narrowed,
  type Part,
  partsOf,
  readReportFiles,
  runnerEnvironment,
  scriptsRunBy,
  sum,
  Toolchains,
  withoutPasses,
} from "#toolchains"
import { clip } from "#wording"
import {
  type Checkout,
  type Environment,
  isOnline,
  removeTree,
  runIn,
  type Task,
  type TaskGen,
  type Tree,
  Workspace,
  watchWrites,
  writesOf,
} from "#workspace"
import type { CheckCommand, Criteria } from "./grading/criteria.js"
import type { CheckRun } from "./grading/facts.js"
import { isFullyNamed, ran } from "./grading/grade.js"
import { likelyCause } from "./grading/obstacles.js"
import { whatItLacks } from "./lacks.js"
import { readReport, silencedFiles } from "./reported-files.js"
/** Runs a check, whole or part by part, and reads what it says of its tests. */
export const runCheck = Effect.fnUntraced(function* (
  criteria: Criteria,
  checkout: Checkout,
  tree: Tree,
  check: CheckCommand,
): TaskGen<CheckRun, Workspace> {
  const { origin, vault } = yield* Workspace
  const files = yield* vault.files(tree)
  const whole = { command: check.name, folder: check.folder ?? origin.folder }
  const { only, goesOn } = check
  const once = (part: Invocation) =>
    runOnce(criteria, checkout, files, check, only ? { ...part, command: narrowed(part.command, only) } : part)
  const parts = partsOf(whole, files)
  const byParts = Effect.flatMap(parts, (all) =>
    inParts(check, all.length > 0 ? all : [{ ...whole, name: check.name, unrun: [] }], once),
  )
  const running: Task<CheckRun, Workspace> = goesOn || only ? byParts : once(whole)
  const [took, run] = yield* Effect.timed(running)
  if (Duration.isLessThan(took, slow)) return run
  return {
    ...run,
    isSlow: true,
    narrows: ran(run.report) >= manyTests && (yield* parts).some(({ name }) => canNarrow(name)),
  }
})

/** Below these, a checkout and a runner's start cost more than is to be saved. */
const slow = Duration.seconds(1)
const manyTests = 20

const inParts = Effect.fnUntraced(function* (
  check: CheckCommand,
  parts: ReadonlyArray<Part>,
  run: (part: Part) => Task<CheckRun, Workspace>,
): TaskGen<CheckRun, Workspace> {
  const runs: Array<CheckRun> = []
  const [unrun, broken]: [Array<string>, Array<string>] = [[], []]
  for (const part of parts) {
    const last = yield* run(part)
    runs.push(last)
    if (last.code === 0) continue
    if (last.code !== null && (last.report?.failed || (last.report && last.lacksCoverage))) unrun.push(...part.unrun)
    else {
      // Otherwise its exit code would be put down to the tests that failed before it.
      if (runs.slice(0, -1).some(({ code, report }) => code !== 0 || report?.failed)) broken.push(`\`${part.name}\``)
      break
    }
  }
  const report = sum(runs.flatMap(({ report }) => report ?? []))
  const failed = runs.findLast(({ code }) => code !== 0)
  return {
    name: check.name,
    kind: check.kind,
    code: failed ? failed.code : 0,
    output: clip(runs.map(({ output }) => output).join("\n"), 8000),
    report: report && { ...report, broken: [...report.broken, ...broken] },
    failures: runs.flatMap(({ failures = [] }) => failures),
    lacks: failed?.lacks,
    cause: failed?.cause,
    silenced: runs.flatMap(({ silenced = [] }) => silenced),
    lacksCoverage: runs.some(({ lacksCoverage }) => lacksCoverage),
    unrun,
  }
})

const runOnce = Effect.fnUntraced(function* (
  { testReports = [] }: Criteria,
  checkout: Checkout,
  files: Files,
  check: CheckCommand,
  { command, folder }: Invocation,
) {
  const [{ origin }, { runners }, fs] = [yield* Workspace, yield* Toolchains, yield* FileSystem.FileSystem]
  const [scripts, paths] = [yield* scriptsRunBy({ command, folder }, files), [...files.paths]]
  const shared = join(checkout.state, `reports-${crypto.randomUUID().slice(0, 8)}`)
  yield* Effect.acquireRelease(fs.makeDirectory(shared), () => Effect.ignore(removeTree(shared)))
  for (const [name, text] of runners.flatMap(({ hooks = {} }) => Object.entries(hooks)))
    yield* fs.writeFileString(join(shared, name), text)
  const reporting = {
    folder: shared,
    programs: scripts.programs.map(({ name }) => name),
    has: (path: RegExp) => paths.some((one) => path.test(one)),
  }
  const named = testReports
    .map((glob) => posix.join(Glob.escape(origin.folder), glob).replace(/\/$/, ""))
    .flatMap((glob) => [glob, `${glob}/**/*.{xml,tap}`])
  const [inShared, inTree] = [
    yield* watchWrites(shared, ["*.{xml,tap}"]),
    yield* watchWrites(writesOf(checkout), [...named, ...runners.flatMap(({ reports }) => reports?.(paths) ?? [])]),
  ]

  const env = (inherited: Environment) => runnerEnvironment(runners, inherited, reporting)
  const { code, output } = yield* runIn(checkout, command, {
    bytes: 16 * 2 ** 20,
    reveal: check.reveal,
    writable: [shared],
    folder,
    env,
  })

  // A test's name must not depend on which checkout it ran in.
  const portable = (text: string) =>
    [checkout.path, origin.root].reduce(
      (text, root) => text.replaceAll(`file://${encodeURI(root)}/`, "").replaceAll(`${root}/`, ""),
      text,
    )
  const own = [...(yield* inShared)].map(([name, text]) => [name.replace(/-\w[\w-]*(?=\.)/, ""), text] as const)
  const reportFiles = [...own, ...(yield* inTree)].map(([name, text]) => [name, portable(text)] as const)
  const [written, said] = [yield* readReportFiles(reportFiles), portable(output)]
  const printed = yield* readReport(said, files, scripts, check)
  // A runner that only counts its tests is the one whose report the user has named.
  const isSame = written && testReports.length > 0 && !isFullyNamed(printed)
  const found = sum([isSame ? undefined : printed, written].filter(Predicate.isNotUndefined))
  const others = found?.failed ? runners.flatMap(({ otherFailure }) => otherFailure?.exec(output)?.[1] ?? []) : []
  // Such a report does not say whether its tests are whole programs.
  const report = found && {
    ...found,
    broken: [...found.broken, ...others],
    ...(written && testReports.length > 0 && { byExitCode: true }),
  }

  const ending = code === null ? `\nStopped after ${Duration.format(Duration.millis(origin.timeoutMillis))}.` : ""
  const run = {
    name: check.name,
    kind: check.kind,
    code,
    output: clip((code === 0 || code === null ? said : withoutPasses(said)).trimEnd(), 8000) + ending,
    report,
  }
  const failures = report
    ? yield* failuresOf(
        report,
        said,
        reportFiles.map(([, text]) => text),
      )
    : []
  return {
    ...run,
    failures: failures.map(({ test, output }) => ({ test, output: clip(output, 2000) })),
    lacks: yield* whatItLacks(run),
    cause: code === 0 ? undefined : likelyCause(output, isOnline(yield* Workspace)),
    silenced: yield* silencedFiles(report),
    lacksCoverage: runners.some((runner) => runner.coverageShortfall?.test(run.output)),
  }
}, Effect.scoped)
