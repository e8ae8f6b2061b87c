import { Effect, Layer, type Redacted } from "effect"
import type { Capsule, CapsuleUnavailable, RuntimeBus } from "#core"

export { sqlite } from "./sqlite.js"

/** The Capsule and the RuntimeBus in a PostgreSQL database, which any number of machines may share. */
export const postgres = ({
  url,
}: {
  readonly url: string | Redacted.Redacted
}): Layer.Layer<Capsule | RuntimeBus, CapsuleUnavailable> =>
  // Loaded on use, so that nobody on SQLite pays for the driver.
  Layer.unwrap(Effect.promise(async () => (await import("./postgres/store.js")).postgresStore(url)))
