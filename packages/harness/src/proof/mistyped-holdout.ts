import { homedir } from "node:os"
import { resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { shellSteps, unknown } from "../languages/shell.js"
import { Machine, type Steps } from "../machine.js"
import { isWithin } from "../paths.js"
import { Workspace } from "../workspace/workspace.js"
import { grade, ran } from "./grade.js"
import { scriptsRunBy } from "./scripts.js"
import type { CheckRun } from "./trial.js"

/** The file outside the repository that a failing holdout looked for its tests in, if it is not there. No work can supply it. */
export const missingHoldoutFile = Effect.fnUntraced(function* (run: CheckRun): Steps<string | undefined, Workspace> {
  if (run.kind !== "holdout" || ran(run.report) > 0) return undefined
  const fs = yield* FileSystem.FileSystem
  const { spec, vault } = yield* Workspace
  const home = (yield* Machine).env.HOME ?? homedir()
  const command = run.name.replace(/\$HOME\b|\$\{HOME\}|(?<=^|\s)~(?=\/)/g, () => home)
  const { absent } = yield* scriptsRunBy({ command, folder: spec.folder }, yield* vault.files(spec.base))

  const words = shellSteps(command).flat()
  for (const word of words.map((word) => word.replace(/::.*/s, ""))) {
    // A path that is named twice may be one that the command writes first.
    if (!word.startsWith("/") || word.includes(unknown) || command.split(word).length > 2) continue
    const isSought = run.output.includes(word) && (absent.has(word) || grade(run, []).empty)
    const path = resolve(word.replace(/[^/]*[*?[{].*/s, ""))
    if (isSought && !isWithin(spec.root, path) && !(yield* Effect.orElseSucceed(fs.exists(path), () => true)))
      return word
  }
  return undefined
})
