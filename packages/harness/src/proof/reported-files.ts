import { posix, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Files } from "../languages/language.js"
import type { Steps } from "../machine.js"
import { isWithin } from "../paths.js"
import { declaresTests, isOneTest, readTests } from "../runners/read-tests.js"
import type { TestReport } from "../runners/runner.js"
import { Workspace } from "../workspace/workspace.js"
import { kindOf } from "./file-kinds.js"
import { scriptsRunBy } from "./scripts.js"
import type { CheckRun, Command } from "./trial.js"

/** The paths that a runner may mean by a name, since it may have started in any folder. */
const meantBy = (name: string, paths: Iterable<string>): ReadonlyArray<string> =>
  [...paths].filter((path) => `/${path}`.endsWith(`/${name}`))

const holdsTests = (name: string, files: Files) =>
  Effect.map(Effect.forEach(meantBy(name, files.paths), files.read), (texts) =>
    texts.some((text = "") => declaresTests(name, text)),
  )

/**
 * Reads a command's output, with the tree to settle what the output cannot. A runner prints the same for a file that
 * exited before its tests, for a file that is only assertions, and for a test that is named like a file.
 */
export const readReport = Effect.fnUntraced(function* (
  output: string,
  tree: string,
  { name: command, reveal, folder }: Command,
): Steps<TestReport | undefined, Workspace> {
  const first = readTests(output)
  if (!first || first.hollow.length + first.broken.length === 0) return first
  const fs = yield* FileSystem.FileSystem
  const { spec, vault } = yield* Workspace
  const files = yield* vault.files(tree)

  // A test file that a build wrote is not in the tree, so its name has to do.
  const doubtful = [...first.hollow, ...first.broken].filter(
    (name) => !/^(\.\.)?\//.test(name) && !kindOf(name, spec.folder).test,
  )
  const scripts =
    doubtful.length > 0 ? yield* scriptsRunBy({ command, folder: folder ?? spec.folder }, files) : undefined
  const run = scripts ? [...scripts.found, ...scripts.absent] : []
  const notFiles = yield* Effect.filter(doubtful, (name) =>
    meantBy(name, run).length > 0 ? Effect.succeed(false) : Effect.map(holdsTests(name, files), (holds) => !holds),
  )
  const report = (notFiles.length > 0 && readTests(output, new Set(notFiles))) || first

  const textsOf = (name: string) => {
    const absolute = resolve(spec.root, spec.folder, name)
    return reveal.some((folder) => isWithin(folder, absolute))
      ? Effect.all([Effect.orElseSucceed(fs.readFileString(absolute), () => "")])
      : Effect.forEach(meantBy(name, files.paths), files.read)
  }
  const plain = yield* Effect.filter(report.hollow, (name) =>
    Effect.map(textsOf(name), (texts) => texts.length > 0 && texts.every((text = "") => isOneTest(name, text))),
  )
  return {
    ...report,
    passed: report.passed + plain.length,
    passedNames: [...report.passedNames, ...plain],
    hollow: report.hollow.filter((name) => !plain.includes(name)),
  }
})

/** The base's test files that now end before their tests. A check that stopped early on the base gave no names to miss. */
export const silencedFiles = Effect.fnUntraced(function* (
  base: CheckRun,
  now: CheckRun,
): Steps<ReadonlyArray<string>, Workspace> {
  const hollow = now.report?.hollow.filter((name) => !base.report?.hollow.includes(name)) ?? []
  if (base.code === 0 || hollow.length === 0) return []
  const { spec, vault } = yield* Workspace
  const files = yield* vault.files(spec.base)
  // A package, unlike a file, is hollow only when it has tests.
  return yield* Effect.filter(hollow, (name) => (posix.extname(name) ? holdsTests(name, files) : Effect.succeed(true)))
})
