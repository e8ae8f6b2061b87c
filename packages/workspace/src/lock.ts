import { Database } from "bun:sqlite"
import { Effect, Predicate, Schedule, type Scope } from "effect"
import { fault, type WorkspaceError } from "./system.js"

/**
 * Holds a file's lock until the scope closes, waiting for whoever has it. The kernel lets go however a process dies,
 * so no lock is ever stale. `onWait` runs once, if the lock is taken.
 */
export const holdLock = Effect.fnUntraced(function* <R = never>(
  path: string,
  onWait: Effect.Effect<void, never, R> = Effect.void,
): Effect.fn.Return<void, WorkspaceError, R | Scope.Scope> {
  const cannot = (cause: unknown) => fault("system", `Cannot lock ${path}: ${cause}`)
  const file = yield* Effect.acquireRelease(Effect.try({ try: () => new Database(path), catch: cannot }), (database) =>
    Effect.sync(() => database.close()),
  )
  const take = Effect.try(() => file.run("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")).pipe(
    Effect.as(true),
    Effect.catch(({ cause }) =>
      Predicate.hasProperty(cause, "code") && cause.code === "SQLITE_BUSY" ? Effect.succeed(false) : cannot(cause),
    ),
  )
  if (yield* take) return
  yield* onWait
  yield* Effect.repeat(take, { until: Boolean, schedule: Schedule.jittered(Schedule.spaced("50 millis")) })
})
