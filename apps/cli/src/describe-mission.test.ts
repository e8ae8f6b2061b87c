import { expect, test } from "bun:test"
import { makeRepo, openMissions } from "../../../test/world.js"
import { describeMission } from "./describe-mission.js"

const described = async (files, check) => {
  await using missions = openMissions()
  const mission = await missions.dispatch({ repo: makeRepo(files), check, attempts: 1 })
  return describeMission(mission, (_, text) => text, false)
}

test("a failure under node:test shows the assertion and its place, and not Node's own frames", async () => {
  const source = 'require("node:test")("adds", () => require("node:assert").equal(-1, 3))'
  const text = await described({ "sum.test.js": source }, "node --test")
  expect(text).toMatch(/-1 == 3.*sum\.test\.js:1:/s)
  expect(text).not.toContain("node:internal")
})

test("after a check that cannot run, it offers a retry", async () => {
  expect(await described({}, "no-such-program")).toMatch(/theseus retry \w+ +# once that is mended; add any flag$/)
})
