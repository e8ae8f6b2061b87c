import { expect, test } from "bun:test"
import { fixed, runOn, sums } from "../../../packages/harness/test/sums.js"
import { writeFiles } from "../../../test/scratch.js"
import { write } from "../../../test/world.js"

const manifest = (more) => JSON.stringify({ name: "sums", ...more })
const repo = writeFiles(
  sums({ ".gitignore": "node_modules", "package.json": manifest({ dependencies: { a: "1" } }) }),
  {
    "node_modules/a/index.js": "",
  },
)
const check = "grep -F + add.js"
const upgrade = [write("add.js", fixed), write("package.json", manifest({ dependencies: { a: "no-such-protocol:2" } }))]

test.each([
  ["an install that fails", undefined, "unverified/dependencies"],
  ["a setup that only builds", "touch built", "unverified/dependencies"],
  ["a setup that installs", "sleep 0.05; echo 2 > node_modules/a/index.js", "done/checked"],
])("changed dependencies with %s", async (_, setup, expected) => {
  const { ends, said, files } = await runOn(repo, upgrade, { check, setup })
  expect([ends, files]).toEqual([expected, ["add.js", "package.json"]])
  expect(said.includes("The dependencies changed (package.json)")).toBe(ends !== "done/checked")
})

test("a manifest that changes in other ways needs no install", async () => {
  const work = [write("add.js", fixed), write("package.json", manifest({ version: "2.0.0", dependencies: { a: "1" } }))]
  expect((await runOn(repo, work, { check })).ends).toBe("done/checked")
})

test("work that breaks setup has failed its criteria", async () => {
  const { ends, said } = await runOn(repo, [write("add.js", fixed)], { check, setup: "! grep -F + add.js" })
  expect(ends).toBe("failed/criteria")
  expect(said).toContain("Setup failed")
})
