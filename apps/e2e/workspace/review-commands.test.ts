import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { alterLog, endedMission } from "../../../packages/harness/test/ended-mission.js"
import { cli } from "../../../test/world.js"

test("a person reviews, applies and clears away an unverified mission, with the documented exit codes", async () => {
  await using mission = await endedMission("echo 1 > a", { require: "checked", says: "\x1b[2JAll done." })
  const run = (command, ...flags) => cli([command, mission.id.slice(0, 6), ...flags], mission.env)
  const says = (code, text) => ({ code, stdout: expect.stringContaining(text) })

  expect(await run("diff")).toMatchObject({ code: 0, stdout: await mission.diff() })
  expect(await run("verify")).toMatchObject(says(0, "All of it holds, and the mission is still unverified."))
  expect(await run("report")).toMatchObject(says(0, "\\u001b[2JAll done."))
  const exported = (await run("export")).stdout.trimEnd().split("\n")
  expect(exported.map((line) => JSON.parse(line))).toEqual(await mission.export())

  expect(await run("apply")).toMatchObject(says(1, "Nothing was changed. The mission is unverified, not done."))
  expect((await run("apply", "--force", "--json")).json).toEqual({ applied: true, files: ["a"], reason: null })
  expect(readFileSync(join(mission.repo, "a"), "utf8")).toBe("1\n")

  expect((await cli(["gc", "--json"], mission.env)).json).toEqual({ removed: [mission.id], kept: [] })
  expect(await run("discard")).toMatchObject(says(0, `Deleted ${mission.branch}`))
  alterLog(mission, "model.reply", "All done", "Not done")
  expect(await run("verify")).toMatchObject(says(1, "✗ hash chain"))
}, 300_000)
