import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { library, recorded, surface } from "./surface.js"

test("the public surface has lost nothing, and gained only what is on record", async () => {
  const [now, promised] = [new Set(await surface()), new Set(recorded())]
  expect([...promised.difference(now)], "Programs depend on these. Keep them working.").toEqual([])
  expect([...now.difference(promised)], "If these are meant to last, run `bun run surface`.").toEqual([])
})

test("the manual shows every export", () => {
  const manual = [...new Bun.Glob("**/*.md").scanSync({ cwd: join(import.meta.dir, "../../../docs"), absolute: true })]
  const code = manual.flatMap((page) => readFileSync(page, "utf8").match(/```.*?```|`[^`]+`/gs) ?? [])
  const shown = new Set(code.join(" ").match(/\w+/g))
  const names = library().flatMap((fact) => / (\w+)$/.exec(fact)?.[1] ?? [])
  expect(names).toContain("defineTool")
  expect(names.filter((name) => !shown.has(name))).toEqual([])
})
