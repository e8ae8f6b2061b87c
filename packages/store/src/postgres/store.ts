import { PgClient } from "@effect/sql-pg"
import { Context, Effect, Layer, Predicate, Redacted, Schedule } from "effect"
import { Reactivity } from "effect/reactivity"
import { SqlClient, SqlError } from "effect/sql"
import { Capsule, CapsuleUnavailable, defineCapsule, defineRuntimeBus, RuntimeBus } from "#core"
import { migrate } from "../migrations.js"
import { type Explain, rootCause } from "../sql-backend.js"
import { postgresCapsule, postgresInbox } from "./backend.js"
import { postgresMigrations } from "./schema.js"

/** Long enough for a restart. After that a run stops, and is resumed like any other. */
const outage = Schedule.spaced("250 millis").pipe(Schedule.upTo({ duration: "60 seconds" }))

/** Class 57 is a server that is stopping or starting. */
const willPass = (error: unknown): boolean =>
  SqlError.isSqlError(error) &&
  (error.isRetryable ||
    (Predicate.hasProperty(error.reason.cause, "code") && /^57P/.test(`${error.reason.cause.code}`)))

export const postgresStore = (
  given: string | Redacted.Redacted,
): Layer.Layer<Capsule | RuntimeBus, CapsuleUnavailable> =>
  Effect.gen(function* () {
    const url = Redacted.isRedacted(given) ? given : Redacted.make(given)
    const parsed = URL.parse(Redacted.value(url))
    // A password with a bare / ? or # is read as other parts of the URL, which an error would then show.
    if (
      !parsed ||
      !/^postgres(ql)?:$/.test(parsed.protocol) ||
      parsed.hash ||
      /@/.test(parsed.pathname + parsed.search)
    ) {
      const form = "postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any / ? # or @ in a part percent-encoded"
      return yield* new CapsuleUnavailable({ message: `The database's URL must have the form ${form}.` })
    }
    const unavailable = (error: unknown) =>
      new CapsuleUnavailable({
        message: `The database at ${parsed.host}${parsed.pathname} cannot be used: ${rootCause(error)}.`,
      })
    const explain: Explain = (query) =>
      Effect.mapError(Effect.retry(query, { while: willPass, schedule: outage }), (error) =>
        SqlError.isSqlError(error) ? unavailable(error) : error,
      )

    const sql = yield* PgClient.make({
      url,
      applicationName: "theseus",
      maxConnections: 4,
      keepAlive: "10 seconds",
      // The driver's own limit is less than the largest event.
      maxMessageSize: 2 ** 30,
    }).pipe(
      Effect.tap((sql) => Effect.provideService(migrate(postgresMigrations), SqlClient.SqlClient, sql)),
      Effect.mapError(unavailable),
    )
    const capsule = yield* defineCapsule(yield* postgresCapsule(sql, explain))
    const bus = yield* Effect.provideService(defineRuntimeBus(postgresInbox(sql, explain)), Capsule, capsule)
    return Context.make(Capsule, capsule).pipe(Context.add(RuntimeBus, bus))
  }).pipe(Layer.effectContext, Layer.provide(Reactivity.layer))
