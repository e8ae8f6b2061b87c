import { posix } from "node:path"
import { Glob, RegExp as Patterns } from "effect"

/** Whether `path` is `folder` or lies in it. Both are absolute, or both are relative to one root, which is "". */
export const isWithin = (folder: string, path: string): boolean =>
  folder === "" || path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`)

const wordsOf = (text: string): ReadonlyArray<string> => text.match(/[\w-]+/g) ?? []

/** A quick test that every match passes: the path has the glob's words, and those of one choice in each pair of braces. */
const sieveOf = (glob: string): ((path: string) => boolean) => {
  if (/[\\[]|\{[^}]*(\{|\.\.)/.test(glob)) return () => true
  const parts = glob.split(/\{([^}]*)\}/).map((part, index) => (index % 2 ? part.split(",") : [part]).map(wordsOf))
  return (path) => parts.every((choices) => choices.some((words) => words.every((word) => path.includes(word))))
}

/** Compiled on first use, since every start of the CLI makes some. A glob with many choices is slow, hence the sieve. */
export const matcher = (globs: ReadonlyArray<string>): ((path: string) => boolean) => {
  let compiled: ReadonlyArray<readonly [(path: string) => boolean, Glob.Glob]> | undefined
  return (path) => {
    compiled ??= globs.map((glob) => [sieveOf(glob), Glob.make(glob, { dot: true })])
    return compiled.some(([mayMatch, glob]) => mayMatch(path) && Glob.match(glob, path))
  }
}

/** A glob, and the same with its brackets taken as they stand: `app/[id]` is more often a name than a choice of letters. */
export const bracketReadings = (glob: string): ReadonlyArray<string> => [
  glob,
  glob.replace(/(?<!\\)[[\]]/g, Glob.escape),
]

/**
 * Globs as people mean them: a folder stands for all that it holds, a bare name is found at any depth, and a path may
 * be from the mission's folder or from the root.
 */
export const userGlobs = (globs: ReadonlyArray<string>, folder: string): ReadonlyArray<string> =>
  globs.flatMap(bracketReadings).flatMap((written) => {
    const glob = written.replace(/\/+$/, "")
    const forms = glob.includes("/") ? [posix.join(Glob.escape(folder), glob), posix.join(".", glob)] : [`**/${glob}`]
    return forms.map((form) => form.replace(/^\//, "")).flatMap((form) => [form, `${form}/**`])
  })

/** `text` with each mention of the folder `from` changed to `to`. A longer name that only starts the same is left. */
export const relocated = (text: string, from: string, to: string): string =>
  text.replace(new RegExp(`${Patterns.escape(to)}|(?<![\\w.-])${Patterns.escape(from)}(?![\\w.-])`, "g"), () => to)
