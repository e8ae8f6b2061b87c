import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { ApiError, apiClient } from "theseus-missions/api"
import { MissionView } from "#schemas"
import { openMissions } from "../../../test/world.js"
import { schemas } from "../scripts/schemas.js"
import { openDaemon, task } from "../test/daemon.js"

const daemon = await openDaemon()
afterAll(daemon.stop)

test("the typed client takes a mission from dispatch to the working tree", async () => {
  const payload = task()
  const { missions } = await Effect.runPromise(apiClient({ url: daemon.url, token: daemon.token() }))
  const { id, status } = await Effect.runPromise(missions.dispatch({ payload, headers: {} }))
  const ask = (route, query = {}) => Effect.runPromise(missions[route]({ params: { id }, query }))
  expect(status).toBe("queued")

  const done = await ask("wait")
  await using direct = openMissions([], daemon.env)
  expect(done).toMatchObject({ status: "done" })
  expect(done).toEqual(await direct.use((service) => service.show(id)))
  expect((await ask("diff")).diff).toContain("+fixed")
  expect((await ask("report")).markdown).toContain("Fix it")
  expect((await ask("log", { after: 2, limit: 2 })).events.map(({ seq }) => seq)).toEqual([3, 4])
  const { events, spending } = await ask("outline", { last: 1 })
  expect([events.map(({ type }) => type), spending.at(-1)]).toEqual([["mission.close"], done.usage])
  const found = async (query) => (await ask("list", query)).missions.length
  expect(await found({ status: ["failed", "done"], search: "FIX" })).toBe(1)
  expect([await found({ status: "failed" }), await found({ search: "other" })]).toEqual([0, 0])
  expect(await ask("apply")).toEqual({ applied: true, files: ["a.txt"], reason: null })
  expect(readFileSync(join(payload.repo, "a.txt"), "utf8")).toBe("fixed\n")

  const stream = await daemon.request(`/api/missions/${id}/events?after=1`, undefined, { "last-event-id": "5" })
  const ids = [...(await stream.text()).matchAll(/^id: (\d+)$/gm)].map(([, seq]) => Number(seq))
  expect(ids).toEqual((await ask("log", { after: 5 })).events.map(({ seq }) => seq))

  const missing = await Effect.runPromise(Effect.flip(missions.show({ params: { id: "zzz" } })))
  expect([missing instanceof ApiError, missing.kind]).toEqual([true, "not-found"])
})

test.each([
  ["malformed JSON", "", '{"goal":', 400, "valid JSON"],
  ["a wrong type", "", { goal: "g", repo: "/", check: 3 }, 400, '["check"]'],
  ["an unknown key", "", { goal: "g", repo: "/", chek: [] }, 400, '["chek"]'],
  ["a relative repo", "", { goal: "g", repo: "." }, 400, "absolute path"],
  ["a value out of range", "", { goal: "g", repo: "/", timeout: "soon" }, 400, "timeout must be"],
  ["a misspelt query", "?stauts=done", undefined, 400, '["stauts"]'],
  ["a bad query", "?limit=0", undefined, 400, '["limit"]'],
  ["an unknown id", "/zzz/wait", undefined, 404, 'no mission "zzz"'],
  ["an unknown id to watch", "/zzz/events", undefined, 404, 'no mission "zzz"'],
  ["an unknown command", "/zzz/commands", { type: "stop" }, 400, '["type"]'],
  ["an unknown route", "/zzz/explode", undefined, 404, "no such route"],
])("%s gets an error that names it", async (_, path, body, http, cause) => {
  expect(await daemon.api(path, body)).toMatchObject({ http, error: { message: expect.stringContaining(cause) } })
})

test("docs/schemas is current", () => {
  expect(schemas["mission.json"].$defs.Mission.required).toEqual(Object.keys(MissionView.fields))
  for (const [name, schema] of Object.entries(schemas)) {
    const published = readFileSync(join(import.meta.dir, "../../../docs/schemas", name), "utf8")
    expect(JSON.parse(published), "Run `bun run schemas`.").toEqual(JSON.parse(JSON.stringify(schema)))
  }
})
