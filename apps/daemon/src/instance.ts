import { Database } from "bun:sqlite"
import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Config, Effect, Option, Predicate, Schema, type Scope } from "effect"
import { type Answer, type MissionsError, refuse } from "#harness"
import { readHomeFile, writeHomeFile } from "./home-file.js"

// A home's daemon is whoever holds its lock. The kernel lets go however the process dies, so a stale record can never
// lead to a stranger's process or port.

/** Every version must be able to read this, since it is how one stops another. */
const Instance = Schema.Struct({ pid: Schema.Int, port: Schema.Int, version: Schema.String, protocol: Schema.Int })

export type Instance = typeof Instance.Type

export const defaultPort = 7433

export const portFile = (home: string): string => join(home, "port")

/** THESEUS_PORT, or else the port that was set up. */
export const configuredPort = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<number | undefined, MissionsError> {
  const variable = yield* Effect.orElseSucceed(Config.NonEmptyString("THESEUS_PORT"), () => undefined)
  const text = (variable ?? (yield* readHomeFile(portFile(home))))?.trim()
  if (text === undefined) return undefined
  if (/^\d+$/.test(text) && Number(text) < 65_536) return Number(text)
  const message = `${variable ? "THESEUS_PORT" : portFile(home)} must be a number from 0 to 65535.`
  return yield* refuse("config", message)
})

const lockIn = (home: string) => join(home, "daemon.lock")
const recordIn = (home: string) => join(home, "daemon.json")

const isBusy = (error: unknown) => Predicate.hasProperty(error, "code") && error.code === "SQLITE_BUSY"

/** Makes this process the home's daemon until the scope closes. Returns how to say where it listens. */
export const becomeDaemon = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<(instance: Instance) => Answer<void>, MissionsError, Scope.Scope> {
  const forget = () => rmSync(recordIn(home), { force: true })
  const lock = Effect.try({
    try: () => {
      mkdirSync(home, { recursive: true, mode: 0o700 })
      const database = new Database(lockIn(home))
      // Long enough to outlast somebody who is only looking.
      database.run("PRAGMA busy_timeout = 300")
      database.run("BEGIN EXCLUSIVE")
      forget()
      return database
    },
    catch: (cause) =>
      isBusy(cause)
        ? refuse("state", "The daemon is already running. See `theseus daemon status`.")
        : refuse("system", `Cannot take the lock ${lockIn(home)}: ${cause}`),
  })
  yield* Effect.acquireRelease(lock, (database) =>
    Effect.sync(() => {
      forget()
      database.close()
    }),
  )
  return (instance) => writeHomeFile(recordIn(home), JSON.stringify(instance))
})

/** Also while it starts or stops, when it has no record. */
export const hasDaemon = (home: string): Effect.Effect<boolean> =>
  Effect.sync(() => {
    try {
      using probe = new Database(lockIn(home), { readonly: true })
      probe.run("PRAGMA schema_version")
      return false
    } catch (error) {
      return isBusy(error)
    }
  })

export const findDaemon = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Instance | undefined, MissionsError> {
  const text = (yield* hasDaemon(home)) ? yield* readHomeFile(recordIn(home)) : undefined
  return Option.getOrUndefined(Schema.decodeUnknownOption(Schema.fromJsonString(Instance))(text))
})
