import { mkdirSync, realpathSync } from "node:fs"
import { dirname } from "node:path"
import { SqliteClient } from "@effect/sql-sqlite-bun"
import { Context, Effect, Layer, References } from "effect"
import { Reactivity } from "effect/reactivity"
import { SqlClient, SqlError } from "effect/sql"
import { Capsule, CapsuleUnavailable, defineCapsule, defineRuntimeBus, RuntimeBus } from "#core"
import { migrate, sqliteMigrations } from "./migrations.js"
import { lockFilePresence } from "./presence.js"
import { type Explain, rootCause, sqlInbox, sqlRecords } from "./sql-backend.js"
import { ownerSide } from "./sqlite-owner.js"

/** The Capsule and the RuntimeBus in one SQLite file, which any number of processes on this machine may share. */
export const sqlite = ({ path }: { readonly path: string }): Layer.Layer<Capsule | RuntimeBus, CapsuleUnavailable> => {
  const unavailable = (error: unknown) =>
    new CapsuleUnavailable({ message: `The store at ${path} cannot be used: ${rootCause(error)}.` })
  const explain: Explain = (query) =>
    Effect.mapError(query, (error) => (SqlError.isSqlError(error) ? unavailable(error) : error))

  return Effect.gen(function* () {
    if (path === ":memory:") return yield* Effect.fail("it must be a file. For a store in memory, provide `inMemory`")
    yield* Effect.try(() => mkdirSync(dirname(path), { recursive: true }))
    const sql = yield* SqliteClient.make({ filename: path, busyTimeout: "30 seconds" })
    yield* sql`PRAGMA synchronous = FULL`
    // Without it, a Mac does not flush to the disk.
    yield* sql`PRAGMA fullfsync = ON`
    yield* Effect.provideService(unbroken(migrate(sqliteMigrations)), SqlClient.SqlClient, sql)

    // Every name for the file must lead to the same locks.
    const presence = yield* lockFilePresence(`${yield* Effect.try(() => realpathSync(path))}-owners`)
    const { inbox, ...owning } = yield* ownerSide(path, presence, unavailable)
    const capsule = yield* defineCapsule({ ...sqlRecords(sql, explain), ...owning })
    const bus = yield* Effect.provideService(defineRuntimeBus({ ...sqlInbox(sql, explain), inbox }), Capsule, capsule)
    return Context.make(Capsule, capsule).pipe(Context.add(RuntimeBus, bus))
  }).pipe(Effect.mapError(unavailable), Layer.effectContext, Layer.provide(Reactivity.layer))
}

/**
 * SQLite waits for a lock by blocking the thread. If a fiber yielded in a transaction, another connection of this
 * process would wait for a commit that could then never come.
 */
const unbroken = Effect.provideService(References.PreventSchedulerYield, true)
