import { posix } from "node:path"
import { Effect } from "effect"
import { folderOf } from "../languages/paths.js"
import type { Steps } from "../machine.js"
import { isWithin, matcher, userGlobs } from "../paths.js"
import type { Change } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { type FileKind, kindOf } from "./file-kinds.js"
import { hidesBaseFiles } from "./ignore-files.js"
import { type Scripts, scriptsRunBy } from "./scripts.js"
import { commandsOf, ruleCommandsOf } from "./trial.js"

/** A changed file, and what it is to this mission. */
export interface WorkFile extends Change, FileKind {
  /** It counts whole, whatever its kind: it is protected, a script of the base, or new and would override one. */
  readonly guarded: boolean
  readonly allowed: boolean
  /** It is new, and configures a package whose whole folder is new. */
  readonly ofNewPackage: boolean
  /** The commands, by index, that run this file, which the base lacks. */
  readonly awaitedBy: ReadonlyArray<number>
}

/** What each check and holdout runs on the base, and then what setup and the rules do. */
export const baseScripts = Effect.fnUntraced(function* (): Steps<ReadonlyArray<Scripts>, Workspace> {
  const { spec, vault } = yield* Workspace
  const files = yield* vault.files(spec.base)
  const commands = [...commandsOf(spec), { name: spec.setup ?? "", folder: spec.folder }, ...ruleCommandsOf(spec.rules)]
  return yield* Effect.forEach(commands, ({ name, folder = spec.folder }) =>
    scriptsRunBy({ command: name, folder }, files),
  )
})

/** A script is a test by its name alone: what a check runs can as well be the program that was asked for. */
const namedAsTest = /(^|[^a-z]|run)(test|spec|check|verify)s?([^a-z]|$)/i

export const surveyWork = Effect.fnUntraced(function* (tree: string): Steps<ReadonlyArray<WorkFile>, Workspace> {
  const { spec, vault } = yield* Workspace
  const scripts = yield* baseScripts()
  const isProtected = matcher(userGlobs(spec.protect, spec.folder))
  const isAllowed = matcher(userGlobs(spec.allowEdit, spec.folder))
  const changes = (yield* vault.changes(spec.base, tree)).map((change) => ({
    ...change,
    ...kindOf(change.path, spec.folder),
  }))

  const basePaths = [...(yield* vault.files(spec.base)).paths]
  const newPackages = changes
    .flatMap(({ path, before, mixed }) => (!before && mixed?.holds === "configuration" ? [folderOf(path)] : []))
    .filter((folder) => !isWithin(folder, spec.folder) && !basePaths.some((path) => isWithin(folder, path)))

  const hiding = yield* Effect.filter(changes, (change) => hidesBaseFiles(change, basePaths))

  return changes.map((change) => {
    const { path, before, after, mixed } = change
    const isScript = scripts.some(({ found }) => found.has(path))
    const awaitedBy = scripts.flatMap(({ absent }, index) => (absent.has(path) ? [index] : []))
    // A link holds no text to graft.
    const isLinked = mixed !== undefined && [before, after].some((entry) => entry?.mode === "120000")
    const overrides = !before && scripts.some(({ isOverride }) => isOverride(path))
    // By its own name, since what counts for the folder that it is in, as in `.cargo/`, reaches beyond the package.
    const configures = mixed?.holds === "configuration" || kindOf(posix.basename(path), "").configuration
    return {
      ...change,
      configuration: change.configuration || hiding.includes(change),
      test: change.test || ((isScript || awaitedBy.length > 0) && namedAsTest.test(posix.basename(path))),
      guarded: isProtected(path) || isScript || isLinked || overrides,
      allowed: isAllowed(path),
      ofNewPackage: configures && newPackages.includes(folderOf(path)),
      awaitedBy,
    }
  })
})
