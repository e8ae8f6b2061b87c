import { posix, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { type Files, isWithin, readTests, type Scripts, type TestReport, Toolchains } from "#toolchains"
import { type TaskGen, Workspace } from "#workspace"
import type { CheckCommand } from "./grading/criteria.js"

/** The paths that a runner may mean by a name, since it may have started in any folder. */
const meantBy = (name: string, paths: Iterable<string>): ReadonlyArray<string> =>
  [...paths].filter((path) => `/${path}`.endsWith(`/${name}`))

const holdsTests = (name: string, files: Files) =>
  Effect.zipWith(Effect.forEach(meantBy(name, files.paths), files.read), Toolchains, (texts, { runners }) =>
    texts.some((text = "") => runners.some((runner) => runner.declaresTests?.(name, text))),
  )

/**
 * Reads a command's output, with the tree to settle what the output cannot. A runner prints the same for a file that
 * exited before its tests, for a file that is only assertions, and for a test that is named like a file.
 */
export const readReport = Effect.fnUntraced(function* (
  output: string,
  files: Files,
  scripts: Scripts,
  { reveal }: CheckCommand,
): TaskGen<TestReport | undefined, Workspace> {
  const { runners, kindOf } = yield* Toolchains
  const first = yield* readTests(runners, output)
  if (!first || first.hollow.length + first.broken.length === 0) return first
  const fs = yield* FileSystem.FileSystem
  const { origin } = yield* Workspace

  // A test file that a build wrote is not in the tree, so its name has to do.
  const doubtful = [...first.hollow, ...first.broken].filter(
    (name) => !/^(\.\.)?\//.test(name) && !kindOf(name, origin.folder).test,
  )
  const run = [...scripts.found, ...scripts.absent]
  const notFiles = yield* Effect.filter(doubtful, (name) =>
    meantBy(name, run).length > 0 ? Effect.succeed(false) : Effect.map(holdsTests(name, files), (holds) => !holds),
  )
  const report = (notFiles.length > 0 && (yield* readTests(runners, output, new Set(notFiles)))) || first

  const textsOf = (name: string) => {
    const absolute = resolve(origin.root, origin.folder, name)
    return reveal.some((folder) => isWithin(folder, absolute))
      ? Effect.all([Effect.orElseSucceed(fs.readFileString(absolute), () => "")])
      : Effect.forEach(meantBy(name, files.paths), files.read)
  }
  const plain = yield* Effect.filter(report.hollow, (name) =>
    Effect.map(
      textsOf(name),
      (texts) =>
        texts.length > 0 && texts.every((text = "") => runners.some((runner) => runner.isOneTest?.(name, text))),
    ),
  )
  return {
    ...report,
    ...(plain.length > 0 && { byExitCode: true }),
    passed: report.passed + plain.length,
    passedNames: [...report.passedNames, ...plain],
    hollow: report.hollow.filter((name) => !plain.includes(name)),
  }
})

/** The base's test files that ended before their tests. */
export const silencedFiles = Effect.fnUntraced(function* (
  report?: TestReport,
): TaskGen<ReadonlyArray<string>, Workspace> {
  const hollow = report?.hollow ?? []
  if (hollow.length === 0) return []
  const { origin, vault } = yield* Workspace
  const files = yield* vault.files(origin.base)
  // A package, unlike a file, is hollow only when it has tests.
  return yield* Effect.filter(hollow, (name) => (posix.extname(name) ? holdsTests(name, files) : Effect.succeed(true)))
})
