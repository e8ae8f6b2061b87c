import { resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import type { Steps } from "../machine.js"
import { isWithin } from "../paths.js"
import { isOneTest } from "../runners/read-tests.js"
import type { TestReport } from "../runners/runner.js"
import { Workspace } from "../workspace/workspace.js"

/**
 * A runner prints the same for a file that exited before its tests and for one that is only assertions, which is a
 * test. The file's text tells them apart. `outside` is what a holdout may read beyond the tree.
 */
export const countPlainScripts = Effect.fnUntraced(function* (
  report: TestReport,
  tree: string,
  outside: ReadonlyArray<string>,
): Steps<TestReport, Workspace> {
  if (report.hollow.length === 0) return report
  const fs = yield* FileSystem.FileSystem
  const { spec, vault } = yield* Workspace
  const files = yield* vault.files(tree)

  const textsOf = (name: string) => {
    const absolute = resolve(spec.root, spec.folder, name)
    if (outside.some((folder) => isWithin(folder, absolute)))
      return Effect.all([Effect.orElseSucceed(fs.readFileString(absolute), () => "")])
    // The runner may have started in any folder.
    const paths = [...files.paths].filter((path) => `/${path}`.endsWith(`/${name}`))
    return Effect.forEach(paths, files.read)
  }
  const scripts = yield* Effect.filter(report.hollow, (name) =>
    Effect.map(textsOf(name), (texts) => texts.length > 0 && texts.every((text = "") => isOneTest(name, text))),
  )
  return {
    ...report,
    passed: report.passed + scripts.length,
    passedNames: [...report.passedNames, ...scripts],
    hollow: report.hollow.filter((name) => !scripts.includes(name)),
  }
})
