import { join } from "node:path"
import { Config, ConfigProvider, Effect, FileSystem, Layer, Option, Redacted } from "effect"
import type { Capsule, CapsuleUnavailable, RuntimeBus } from "theseus-missions"
import { postgres, sqlite } from "theseus-missions/store"
import { Machine, refuse, type System, type SystemError, type Task } from "./machine.js"

const variable = "THESEUS_DATABASE_URL"

/** The database that this machine shares with others, if any. Like a model's key, it may be kept in keys.env. */
export const databaseUrl: Task<Redacted.Redacted | undefined> = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  const { home, env } = yield* Machine
  if (env[variable]) return Redacted.make(env[variable])

  const path = join(home, "keys.env")
  const keys = ConfigProvider.fromDotEnvContents(yield* Effect.orElseSucceed(fs.readFileString(path), () => ""))
  const url = Option.getOrUndefined(yield* Effect.option(Config.Redacted(variable).parse(keys)))
  if (url && ((yield* fs.stat(path)).mode & 0o077) !== 0)
    return yield* refuse("store", `Other users can read ${path}, so it is not used. Run \`chmod 600 ${path}\`.`)
  return url
})

export const chooseStore: Effect.Effect<
  Layer.Layer<Capsule | RuntimeBus, CapsuleUnavailable | SystemError>,
  never,
  System
> = Effect.map(Effect.context<System>(), (system) =>
  Effect.zipWith(databaseUrl, Machine, (url, { home }) =>
    url ? postgres({ url }) : sqlite({ path: join(home, "theseus.db") }),
  ).pipe(Effect.provide(system), Layer.unwrap),
)
