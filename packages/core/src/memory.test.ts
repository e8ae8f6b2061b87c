import { test } from "bun:test"
import { Effect } from "effect"
import { inMemory } from "./memory.js"
import { capsuleContract, runtimeBusContract } from "./testing/index.js"

for (const contract of [...capsuleContract, ...runtimeBusContract]) {
  test(`in memory: ${contract.name}`, () => Effect.runPromise(Effect.provide(contract.test, inMemory)))
}
