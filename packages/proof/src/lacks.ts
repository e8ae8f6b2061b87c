import { homedir } from "node:os"
import { resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { isWithin, scriptsRunBy, shellCommands, unknown } from "#toolchains"
import { Machine, shellName, type TaskGen, Workspace } from "#workspace"
import type { CheckRun } from "./grading/facts.js"
import { grade, ran } from "./grading/grade.js"

/** What a shell or an interpreter says when the very file that it was given is not there. */
const scriptNotFound = new RegExp(
  `^(?:${shellName}|(?:ba)?sh|ruby|\\S*python[\\d.]*): .*(?:No such file|cannot open).*|^Could not (?:open input file|find ').*|requireStack: \\[\\]`,
  "m",
)

/** Only what bash itself could not find counts as a missing program. What a script fails to find may be the very fault to fix. */
export const whatItLacks = Effect.fnUntraced(function* (run: CheckRun): TaskGen<string | undefined, Workspace> {
  if (grade(run, []).pass) return undefined
  const [, name, complaint] =
    new RegExp(`^${shellName}: (?:[^:\\n]*\\d: )?([^\\s/:]+): (.*)`, "m").exec(run.output) ?? []
  if (name && (run.code === 127 || complaint === "command not found")) return `${name} is not on PATH.`
  const script = run.kind === "probe" && scriptNotFound.exec(run.output)?.[0]
  if (script) return script
  const file = yield* missingHoldoutFile(run)
  return file && `${file} does not exist. Correct the path in --holdout.`
})

/** The file outside the repository that a failing holdout looked for its tests in, if it is not there. No work can supply it. */
const missingHoldoutFile = Effect.fnUntraced(function* (run: CheckRun): TaskGen<string | undefined, Workspace> {
  if (run.kind !== "holdout" || ran(run.report) > 0) return undefined
  const fs = yield* FileSystem.FileSystem
  const { origin, vault } = yield* Workspace
  const home = (yield* Machine).env.HOME ?? homedir()
  const command = run.name.replace(/\$HOME\b|\$\{HOME\}|(?<=^|\s)~(?=\/)/g, () => home)
  const { absent } = yield* scriptsRunBy({ command, folder: origin.folder }, yield* vault.files(origin.base))

  const words = (yield* shellCommands(command)).flat()
  for (const word of words.map((word) => word.replace(/::.*/s, ""))) {
    // A path that is named twice may be one that the command writes first.
    if (!word.startsWith("/") || word.includes(unknown) || command.split(word).length > 2) continue
    const isSought = run.output.includes(word) && (absent.has(word) || grade(run, []).empty)
    const path = resolve(word.replace(/[^/]*[*?[{].*/s, ""))
    if (isSought && !isWithin(origin.root, path) && !(yield* Effect.orElseSucceed(fs.exists(path), () => true)))
      return word
  }
  return undefined
})
