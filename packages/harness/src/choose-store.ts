import { join } from "node:path"
import { Effect, type Layer } from "effect"
import type { Capsule, CapsuleUnavailable, RuntimeBus } from "theseus-missions"
import { sqlite } from "theseus-missions/store"
import { Machine } from "./machine.js"

export const chooseStore: Effect.Effect<
  Layer.Layer<Capsule | RuntimeBus, CapsuleUnavailable>,
  never,
  Machine
> = Machine.use(({ home }) => Effect.succeed(sqlite({ path: join(home, "theseus.db") })))
