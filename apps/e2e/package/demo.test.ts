import { expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch } from "../../../test/scratch.js"
import { call, cli, git, hasSandbox, scratchEnv } from "../../../test/world.js"

test("with no model, the demo says that it is scripted, and the checks and the challenger each catch a false claim", async () => {
  const { code, json, stderr } = await cli(["demo", "--json"], scratchEnv({ TMPDIR: scratch() }))

  expect(code).toBe(0)
  expect(stderr).toStartWith("No model is configured, so this demo plays a scripted one.")
  expect(stderr).toMatch(
    /all the tests pass.*after +fail npm test.*days.*after +pass npm test.*counter_test node three-parts.js.*only two parts/s,
  )
  expect(json.challenge).toMatchObject({ met: true, counterTests: [{ base: "fail", work: "pass" }] })
  expect(json).toMatchObject({ status: "done", evidence: "checked", files: ["duration.js"] })
  expect(git(json.repo, "show", `${json.branch}:duration.js`)).toContain("d: 24 * 60")
}, 180_000)

test("a configured model does the demo's work, but only in a sandbox", async () => {
  using server = serveModel("anthropic", () => call("give_up", { reason: "Not today." }))
  const { code, json, stderr } = await cli(["demo", "--json"], scratchEnv({ ...server.env, TMPDIR: scratch() }))

  if (hasSandbox) {
    expect(stderr).toStartWith("Model anthropic/")
    expect(JSON.stringify(server.requests[0].body.messages)).toContain("toMinutes")
    expect({ code, reason: json.reason.kind }).toEqual({ code: 1, reason: "blocked" })
  } else {
    expect(stderr).toStartWith("There is no sandbox here to hold a real model, so this demo plays a scripted one.")
    expect({ code, requests: server.requests }).toEqual({ code: 0, requests: [] })
  }
}, 180_000)

test("a badly configured model is an error, and leaves no sample behind", async () => {
  const TMPDIR = scratch()
  const { code, stderr } = await cli(["demo"], scratchEnv({ THESEUS_MODEL: "sonnet", TMPDIR }))
  expect(code).toBe(2)
  expect(stderr).toContain('"sonnet" names no known provider')
  expect(readdirSync(TMPDIR)).toEqual([])
}, 180_000)
