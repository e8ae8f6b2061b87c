import { posix } from "node:path"
import { Effect } from "effect"
import {
  type FileKind,
  folderOf,
  isNamedAsTest,
  isSource,
  isWithin,
  matcher,
  mayConfigure,
  type Scripts,
  scriptsRunBy,
  Toolchains,
  userGlobs,
} from "#toolchains"
import { type Change, type TaskGen, type Tree, Workspace } from "#workspace"
import { type Criteria, commandsOf, measuresOf, ruleCommandsOf } from "./grading/criteria.js"
import { hidesBaseFiles } from "./ignore-files.js"

/** A changed file, and what it is to the criteria. */
export interface WorkFile extends Change, FileKind {
  /** It counts whole, whatever its kind: it is protected, a script of the base, or new and would override one. */
  readonly guarded: boolean
  readonly allowed: boolean
  readonly protected: boolean
  /** It is new, and configures a package whose whole folder is new. */
  readonly ofNewPackage: boolean
  /** The commands, by index, that run this file, which the base lacks. */
  readonly awaitedBy: ReadonlyArray<number>
}

/** Each check and holdout, then setup with the services, each rule's check and each measure, with what it runs on the base. */
export const baseScripts = Effect.fnUntraced(function* (
  criteria: Criteria,
): TaskGen<ReadonlyArray<Scripts & { readonly name: string }>, Workspace> {
  const { origin, vault } = yield* Workspace
  const files = yield* vault.files(origin.base)
  const preparation = [criteria.setup ?? "", ...(origin.services ?? []).map(({ command }) => `(${command}\n)`)].join(
    "\n",
  )
  const commands = [
    ...commandsOf(criteria),
    { name: preparation, folder: origin.folder },
    ...ruleCommandsOf(criteria.rules),
    ...measuresOf(criteria).map(({ command }) => ({ name: command, folder: origin.folder })),
  ]
  return yield* Effect.forEach(commands, ({ name, folder = origin.folder }) =>
    Effect.map(scriptsRunBy({ command: name, folder }, files), (scripts) => ({ ...scripts, name })),
  )
})

/** A changed file as it is to a command that runs these unknown programs: a build file, if it could be theirs. */
export const underUnknown =
  (programs: ReadonlyArray<string>) =>
  (file: WorkFile): WorkFile =>
    file.test ||
    file.configuration ||
    file.dependencies ||
    file.mixed?.holds === "configuration" ||
    !mayConfigure(file.path, programs)
      ? file
      : { ...file, configuration: true, build: true, mixed: undefined }

export const isWorkSource = ({ path, test, configuration, guarded }: WorkFile): boolean =>
  isSource(path) && !test && !configuration && !guarded

export const workFiles = Effect.fnUntraced(function* (
  criteria: Criteria,
  scripts: ReadonlyArray<Scripts>,
  tree: Tree,
): TaskGen<ReadonlyArray<WorkFile>, Workspace> {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const isProtected = matcher(userGlobs(criteria.protect, origin.folder))
  const isAllowed = matcher(userGlobs(criteria.allowEdit, origin.folder))
  const changes = (yield* vault.changes(origin.base, tree)).map((change) => ({
    ...change,
    ...kindOf(change.path, origin.folder),
  }))

  const basePaths = [...(yield* vault.files(origin.base)).paths]
  const newPackages = changes
    .flatMap(({ path, before, mixed }) => (!before && mixed?.holds === "configuration" ? [folderOf(path)] : []))
    .filter((folder) => !isWithin(folder, origin.folder) && !basePaths.some((path) => isWithin(folder, path)))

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
      test: change.test || ((isScript || awaitedBy.length > 0) && isNamedAsTest(path)),
      guarded: isProtected(path) || isScript || isLinked || overrides,
      allowed: isAllowed(path),
      protected: isProtected(path),
      ofNewPackage: configures && newPackages.includes(folderOf(path)),
      awaitedBy,
    }
  })
})
