import { Database } from "bun:sqlite"
import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Effect, Predicate, Scope } from "effect"
import { CapsuleUnavailable } from "#core"

/** Tells whether the process behind an owner's name still lives. */
export interface Presence {
  /** This store's name as an owner. */
  readonly self: Effect.Effect<string, CapsuleUnavailable>
  readonly isAlive: (owner: string) => boolean
}

/**
 * An owner holds a lock on an empty file for as long as it lives. The kernel lets go of it however the process dies,
 * so there is no lease to wait out and no process id that could be reused. SQLite supplies the portable lock.
 */
export const lockFilePresence = Effect.fnUntraced(function* (
  directory: string,
): Effect.fn.Return<Presence, never, Scope.Scope> {
  const name = crypto.randomUUID()
  const hold = Effect.acquireRelease(
    Effect.try({
      try: () => {
        mkdirSync(directory, { recursive: true })
        const lock = new Database(join(directory, name))
        lock.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        return lock
      },
      catch: (cause) => new CapsuleUnavailable({ message: `Cannot take a lock in ${directory}: ${cause}` }),
    }),
    (lock) =>
      Effect.sync(() => {
        rmSync(join(directory, name), { force: true })
        lock.close()
      }),
  )

  const isLocked = (owner: string): boolean => {
    try {
      using probe = new Database(join(directory, owner), { readonly: true })
      probe.run("PRAGMA schema_version")
      rmSync(join(directory, owner), { force: true })
      return false
    } catch (error) {
      return Predicate.hasProperty(error, "code") && error.code === "SQLITE_BUSY"
    }
  }

  return {
    // Taken at the first claim, so that a reader leaves no file.
    self: yield* Effect.cached(Effect.as(Scope.provide(hold, yield* Effect.scope), name)),
    isAlive: (owner) => owner === name || isLocked(owner),
  }
})
