import { languages } from "../languages/index.js"
import type { MixedFiles } from "../languages/language.js"
import { matcher } from "../paths.js"

/** What the languages make of a path. A file that is none of these is source. */
export interface FileKind {
  readonly test: boolean
  readonly configuration: boolean
  readonly mixed: MixedFiles | undefined
  /** A manifest or a lockfile. */
  readonly dependencies: boolean
}

const isTest = matcher(languages.flatMap(({ tests = [] }) => tests))
const isConfiguration = matcher(languages.flatMap(({ configuration = [] }) => configuration))
const declaresDependencies = matcher(languages.flatMap(({ dependencies }) => dependencies?.globs ?? []))
const mixedKinds = languages.flatMap(({ mixed = [] }) => mixed.map((kind) => ({ kind, matches: matcher(kind.globs) })))

/** `folder` is the mission's: a project that lives under somebody's `tests/` folder is not all tests. */
export const kindOf = (path: string, folder: string): FileKind => {
  const configuration = isConfiguration(path)
  return {
    test: isTest(path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path),
    configuration,
    mixed: configuration ? undefined : mixedKinds.find(({ matches }) => matches(path))?.kind,
    dependencies: declaresDependencies(path),
  }
}
