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
  /** Files that are part source and part yardstick. A manifest comes before `configuration`; the base's `tests` before both. */
  readonly mixed?: ReadonlyArray<MixedFiles>
  /** Comments and attributes that silence a linter or type checker, as a global pattern, and the files that hold them. */
  readonly suppressions?: { readonly globs: ReadonlyArray<string>; readonly pattern: RegExp }
  /** What a simple command runs in turn, if its program is this language's. */
  readonly expand?: (words: ReadonlyArray<string>, folder: string, files: Files) => Effect.Effect<Expansion | undefined>
  readonly runners?: ReadonlyArray<Runner>
  /** The usual test command for a folder, if it is this language's. `carried` are the ignored folders that come along. */
  readonly testCommand?: (
    folder: string,
    files: Files,
    carried: ReadonlyArray<string>,
  ) => Effect.Effect<string | undefined>
  readonly dependencies?: Dependencies
  /** Ignored folders that are carried into each checkout. */
  readonly carried?: Carried
  /** gitignore lines for what merely running the code leaves behind. It never enters a commit. */
  readonly litter?: ReadonlyArray<string>
  /** What the sandbox must show for this language's tools to work. Absolute paths, which need not exist. */
  readonly folders?: (home: string, env: Readonly<Record<string, string>>) => ToolFolders
}

/** Paths need not exist, and may hold `*`. */
export interface Expansion {
  /** Further commands, such as a package script. */
  readonly runs: ReadonlyArray<Invocation>
  /** The files that it runs, or that define those commands. */
  readonly files: ReadonlyArray<string>
  /** Where a new file would change what it runs, as an optional include does. */
  readonly overrides?: ReadonlyArray<string>
}

export interface MixedFiles {
  readonly globs: ReadonlyArray<string>
  /** `tests` are the agent's to add. New `configuration` is taken out again. */
  readonly holds: "tests" | "configuration"
  /**
   * `source` with the yardstick parts of `yardstick`, which is "" for a file that the other tree lacks.
   * It returns `source` itself when those parts are the same already, and never throws.
   */
  readonly graft: (source: string, yardstick: string) => string
  /** The files that are built only because this one declares them, so that their tests run only then. */
  readonly links?: (path: string, content: string) => ReadonlyArray<Link>
}

export interface Link {
  /** Text that makes this link when it is added to the end of a file. */
  readonly declaration: string
  /** Where the linked file may be. */
  readonly paths: ReadonlyArray<string>
}

export interface Dependencies {
  /** Manifests and lockfiles. */
  readonly globs: ReadonlyArray<string>
  /** Equal for two versions of a file when they ask for the same dependencies. A missing file is "". */
  readonly fingerprint: (path: string, content: string) => string
  /** The frozen install, with scripts off, that covers the folder of a changed file. Nothing when there is none. */
  readonly install: (
    folder: string,
    files: Files,
    carried: ReadonlyArray<string>,
  ) => Effect.Effect<Invocation | undefined>
}

export interface Carried {
  /** Whether an ignored folder is one, from its name and the names in it. */
  readonly matches: (name: string, entries: ReadonlyArray<string>) => boolean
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
