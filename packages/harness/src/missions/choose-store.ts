import { join } from "node:path"
import { Config, Effect, FileSystem, Layer, Option, Redacted } from "effect"
import { postgres, sqlite } from "theseus-missions/store"
import type { Capsule, RuntimeBus } from "#core"
import { Machine, type System } from "#workspace"
import type { Failure, Task } from "../errors.js"
import { keysFile } from "../option-files.js"

const variable = "THESEUS_DATABASE_URL"

/** The database that this machine shares with others, if any. Like a model's key, it may be kept in keys.env. */
export const databaseUrl: Task<Redacted.Redacted | undefined> = Effect.gen(function* () {
  const { home, env } = yield* Machine
  if (env[variable]) return Redacted.make(env[variable])
  // A keys.env that others can read is refused only where it is needed.
  const text = yield* Effect.orElseSucceed(
    (yield* FileSystem.FileSystem).readFileString(join(home, "keys.env")),
    () => "",
  )
  if (!text.includes(variable)) return undefined
  return Option.getOrUndefined(yield* Effect.option(Config.Redacted(variable).parse(yield* keysFile("store"))))
})

export const chooseStore: Effect.Effect<Layer.Layer<Capsule | RuntimeBus, Failure>, never, System> = Effect.map(
  Effect.context<System>(),
  (system) =>
    Effect.zipWith(databaseUrl, Machine, (url, { home }) =>
      url ? postgres({ url }) : sqlite({ path: join(home, "theseus.db") }),
    ).pipe(Effect.provide(system), Layer.unwrap),
)
