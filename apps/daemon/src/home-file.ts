import { linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { Effect, Predicate } from "effect"
import { type Answer, refuse } from "#harness"

// The daemon's own few files. Other processes read them at any moment, so each appears whole or not at all.

export const onFile = <A>(path: string, operation: () => A): Answer<A> =>
  Effect.try({
    try: operation,
    catch: (cause) => refuse("system", `Cannot use ${path}: ${cause}`),
  })

const unless = <A>(code: string, operation: () => A): A | undefined => {
  try {
    return operation()
  } catch (error) {
    if (Predicate.hasProperty(error, "code") && error.code === code) return undefined
    throw error
  }
}

/** Nothing if there is no such file. */
export const readHomeFile = (path: string): Answer<string | undefined> =>
  onFile(path, () => unless("ENOENT", () => readFileSync(path, "utf8")))

/** Only its owner can read the file. With `replace` off, one that exists is left as it is. */
export const writeHomeFile = (path: string, text: string, { replace = true } = {}): Answer<void> =>
  onFile(path, () => {
    const draft = `${path}.${process.pid}`
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    if (replace) return renameSync(draft, path)
    unless("EEXIST", () => linkSync(draft, path))
    rmSync(draft)
  })
