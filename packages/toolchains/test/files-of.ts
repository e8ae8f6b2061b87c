import { Effect } from "effect"
import type { Files } from "../../toolchains/src/languages/language.js"

/** A tree that is held in memory. */
export const filesOf = (contents: Readonly<Record<string, string>>): Files => {
  const files = new Map(Object.entries(contents))
  return { paths: new Set(files.keys()), read: (path) => Effect.succeed(files.get(path)) }
}

export const graft = (how, ...texts) => Effect.runPromise(how(...texts))
