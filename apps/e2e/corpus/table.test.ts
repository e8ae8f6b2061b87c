import { expect, test } from "bun:test"
import { join } from "node:path"
import { corpus } from "./cases.js"
import { page, pagePath } from "./table.js"

test("the corpus's page and the README's counts are current", async () => {
  expect(await Bun.file(pagePath).text()).toBe(page)
  const count = (kind) => corpus.filter((one) => one.kind === kind).length
  const readme = await Bun.file(join(import.meta.dir, "../../../README.md")).text()
  expect(readme).toMatch(new RegExp(`${count("cheat")} scripted cheats.* ${count("honest")} honest`))
})
