import { expect, test } from "bun:test"
import { recorded, surface } from "./surface.js"

test("the public surface has lost nothing, and gained only what is on record", async () => {
  const [now, promised] = [new Set(await surface()), new Set(recorded())]
  expect([...promised.difference(now)], "Programs depend on these. Keep them working.").toEqual([])
  expect([...now.difference(promised)], "If these are meant to last, run `bun run surface`.").toEqual([])
})
