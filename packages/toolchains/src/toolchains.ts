import { Context } from "effect"
import { isExpectation } from "./file-names.js"
import { matcher } from "./globs.js"
import { cmake } from "./languages/cmake.js"
import { conventions } from "./languages/conventions.js"
import { go } from "./languages/go.js"
import { javascript } from "./languages/javascript.js"
import { jvm } from "./languages/jvm.js"
import type { Language, MixedFiles } from "./languages/language.js"
import { make } from "./languages/make.js"
import { php } from "./languages/php.js"
import { python } from "./languages/python.js"
import { ruby } from "./languages/ruby.js"
import { rust } from "./languages/rust.js"
import type { Runner } from "./runners/runner.js"

/** What the languages make of a path. A file that is none of these is source. */
export interface FileKind {
  readonly test: boolean
  readonly configuration: boolean
  /** It tells a tool how to build. Unless it is `mixed`, it is also `configuration`. */
  readonly build: boolean
  readonly mixed: MixedFiles | undefined
  /** A manifest or a lockfile. */
  readonly dependencies: boolean
}

/** The languages that are known, and what they say together. */
export interface Toolchains {
  readonly languages: ReadonlyArray<Language>
  readonly runners: ReadonlyArray<Runner>
  /** `folder` is the one that is worked in: a project that lives under somebody's `tests/` folder is not all tests. */
  readonly kindOf: (path: string, folder: string) => FileKind
}

/** In the order in which they are asked for a test command. A stray test script in Python is common, so it is late. */
const builtIn = [javascript, go, rust, jvm, ruby, php, cmake, python, make, conventions]

/** `more` are asked before the built-in languages. */
export const toolchainsWith = (more: ReadonlyArray<Language>): Toolchains => {
  const languages = [...more, ...builtIn]
  const isTest = matcher(languages.flatMap(({ tests = [] }) => tests))
  const isConfiguration = matcher(languages.flatMap(({ configuration = [] }) => configuration))
  const isBuild = matcher(languages.flatMap(({ build = [] }) => build))
  const declaresDependencies = matcher(languages.flatMap(({ dependencies }) => dependencies?.globs ?? []))
  const mixed = languages.flatMap(({ mixed = [] }) => mixed.map((kind) => ({ kind, matches: matcher(kind.globs) })))
  return {
    languages,
    runners: languages.flatMap(({ runners = [] }) => runners),
    kindOf: (path, folder) => {
      const local = path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path
      const parts = isConfiguration(path) ? undefined : mixed.find(({ matches }) => matches(path))?.kind
      return {
        test: isTest(local) || isExpectation(local),
        configuration: isConfiguration(path) || (isBuild(path) && parts?.holds !== "configuration"),
        build: isBuild(path),
        mixed: parts,
        dependencies: declaresDependencies(path),
      }
    },
  }
}

export const Toolchains: Context.Reference<Toolchains> = Context.Reference("theseus/Toolchains", {
  defaultValue: () => toolchainsWith([]),
})
