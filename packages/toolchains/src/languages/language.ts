import type { Effect } from "effect"
import type { Runner } from "../runners/runner.js"

/** One tree of a repository. Paths are from its root, with `/`, and the root folder is "". */
export interface Files {
  readonly paths: ReadonlySet<string>
  readonly read: (path: string) => Effect.Effect<string | undefined>
}

/** A shell command, and the folder that it runs in. */
export interface Invocation {
  readonly command: string
  readonly folder: string
}

/** All that Theseus knows of one language or build tool. Every field is optional. */
export interface Language {
  /** Globs for tests, snapshots and fixtures. The base's are put back, and new ones are kept. */
  readonly tests?: ReadonlyArray<string>
  /** Globs for runner and package-manager configuration. The base's is put back, and new files are removed. */
  readonly configuration?: ReadonlyArray<string>
  /** Globs for what tells a tool how to build. They are put back too, but honest work often has to change them. */
  readonly build?: ReadonlyArray<string>
  /** Files that are part source and part yardstick. A manifest comes before `configuration`; the base's `tests` before both. */
  readonly mixed?: ReadonlyArray<MixedFiles>
  readonly suppressions?: Suppressions
  /** Programs that run no tests, and whose settings are all in files that this language names. `expand` knows the rest. */
  readonly tools?: ReadonlyArray<string>
  /** What a simple command runs in turn, if its program is this language's. */
  readonly expand?: (words: ReadonlyArray<string>, folder: string, files: Files) => Effect.Effect<Expansion | undefined>
  /** Rewrites a test file so that it fails if it is run to its end. Nothing for a file that is not this language's. */
  readonly failAtEnd?: (path: string, content: string) => string | undefined
  readonly runners?: ReadonlyArray<Runner>
  /** The usual test command for a folder, if it is this language's. `carried` are the ignored folders that come along. */
  readonly testCommand?: (
    folder: string,
    files: Files,
    carried: ReadonlyArray<string>,
  ) => Effect.Effect<string | undefined>
  readonly dependencies?: Dependencies
  /** What downloads a tree's packages to the home. It is run on the base's tooling, and must run none of the source. */
  readonly fetch?: (folder: string, files: Files) => Invocation | undefined
  /** How people make a fresh clone ready for its tests. It is only advised, and tried. */
  readonly recipe?: (folder: string, files: Files, carried: ReadonlyArray<string>) => Effect.Effect<Recipe | undefined>
  /** Variables that keep its tools from waiting for a network that is not there. */
  readonly offline?: Readonly<Record<string, string>>
  /** Ignored files that belong with what is installed, such as a lockfile that is not committed. */
  readonly companions?: Companions
  /** Where packages may have been installed for a project, outside it. `project` is absolute. */
  readonly environments?: (
    project: string,
    home: string,
    env: Readonly<Record<string, string>>,
  ) => ReadonlyArray<OuterEnvironment>
  /** Files of the home that its tools need, each with what takes all but the harmless out of it. */
  readonly settings?: Readonly<Record<string, (text: string) => string>>
  /** Ignored folders that are carried into each checkout. */
  readonly carried?: Carried
  /** gitignore lines for what merely running the code leaves behind. It never enters a commit. */
  readonly litter?: ReadonlyArray<string>
  /** What the sandbox must show for this language's tools to work. Absolute paths, which need not exist. `account` is the home that the system has on record. */
  readonly folders?: (home: string, env: Readonly<Record<string, string>>, account?: string) => ToolFolders
}

/** Comments and attributes that silence a linter or a type checker. */
export interface Suppressions {
  readonly globs: ReadonlyArray<string>
  /** With the flag `g`. */
  readonly pattern: RegExp
  /** Matches a line whose suppression holds for its whole file. */
  readonly whole?: RegExp
  /** What can stand in a match's place and silence nothing. By default, as many letters. */
  readonly harmless?: string
}

/** Paths need not exist, and may hold `*`. */
export interface Expansion {
  /** Further commands, such as a package script. */
  readonly runs: ReadonlyArray<Invocation>
  /** The files that it runs, or that define those commands. */
  readonly files: ReadonlyArray<string>
  /** Where a new file would change what it runs, as an optional include does. */
  readonly overrides?: ReadonlyArray<string>
  /** Whether the program is itself a test runner. */
  readonly tests?: boolean
  /** For a runner that stops at a failing test: the command's words, with what makes it go on. */
  readonly goingOn?: ReadonlyArray<string>
  /** Where `runs`, in their order, are all that it does: the folders that it puts on PATH for them, from theirs. */
  readonly path?: ReadonlyArray<string>
}

export interface MixedFiles {
  readonly globs: ReadonlyArray<string>
  /** `tests` are the agent's to add. New `configuration` is taken out again. */
  readonly holds: "tests" | "configuration"
  readonly graft: Graft
  /** The files that are built only because this one declares them, so that their tests run only then. */
  readonly links?: (path: string, content: string) => Effect.Effect<ReadonlyArray<Link>>
}

/**
 * `source` with the yardstick parts of `yardstick`, which is "" for a file that the other tree lacks. It is `source`
 * itself when those parts are the same already. A manifest may also hold the settings of `unknown` programs.
 */
export type Graft = (source: string, yardstick: string, unknown?: ReadonlyArray<string>) => Effect.Effect<string>

export interface Link {
  /** Text that makes this link when it is added to the end of a file. */
  readonly declaration: string
  /** Where the linked file may be. */
  readonly paths: ReadonlyArray<string>
}

export interface Dependencies {
  /** Manifests and lockfiles. */
  readonly globs: ReadonlyArray<string>
  /** The package manager's own files, which can make it run any program. An install has the base's. */
  readonly settings?: ReadonlyArray<string>
  /** Equal for two versions of a file when they ask for the same dependencies. A missing file is "". */
  readonly fingerprint: (path: string, content: string) => string
  /** The frozen install, with scripts off, that covers the folder of a changed file. Nothing when there is none. */
  readonly install: (folder: string, files: Files, installed: Installed) => Effect.Effect<Install | undefined>
}

/** The ignored folders that are carried, and the tree that they were installed for. */
export interface Installed {
  readonly carried: ReadonlyArray<string>
  readonly files: Files
}

export interface Install extends Invocation {
  /** The part that runs the work's own code, and so comes afterwards, without the network. */
  readonly offline?: string
  /** The same, but that it first brings the lockfile up to the manifest. */
  readonly update?: string
  /** No lockfile says which versions it gets. */
  readonly unpinned?: boolean
  /** It needs nothing from the home's package folders, and only adds to them. */
  readonly fetches?: boolean
}

export interface Recipe {
  readonly install: string
  /** What a check must start with, to use what that installs. */
  readonly activate?: string | undefined
  /** The packages and programs that it brings, by the names that they go by when they are missing. */
  readonly brings: ReadonlyArray<string>
  readonly build?: string | undefined
}

export interface Companions {
  readonly globs: ReadonlyArray<string>
  /** By a file's name, what mends it once it has been copied to another path. It is run beside the file, offline. */
  readonly repairs?: Readonly<Record<string, string>>
}

export interface OuterEnvironment {
  /** A glob, in a folder. */
  readonly within: string
  readonly name: string
  /** Where in the project its tools would find it too. */
  readonly path: string
  /** Whether it is of use only for this project. Any other matters only if it holds the project's path. */
  readonly isOwn: boolean
}

export interface Carried {
  /** Whether an ignored folder is one, from its name and the names in it. */
  readonly matches: (name: string, entries: ReadonlyArray<string>) => boolean
  /** A path in it without which it is of no use. */
  readonly needs?: string
  /** Globs, from that folder, for text files that may hold the repository's absolute path. */
  readonly pathHolders: ReadonlyArray<string>
}

export interface ToolFolders {
  /** Shown read-only. */
  readonly toolchains?: ReadonlyArray<string>
  /** Downloaded packages. Shown with private writes, or read-only where there are no overlays. */
  readonly packages?: ReadonlyArray<string>
  /** Shown with private writes, or left out where there are no overlays, since their tools must write to them. */
  readonly caches?: ReadonlyArray<string>
}
