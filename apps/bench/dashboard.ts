// How soon the dashboard is usable, on a small store and a large one. docs/dashboard.md has the method and the figures.
import { rmSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { Missions, missionsLayer } from "theseus-missions/harness"
import { sqlite } from "theseus-missions/store"
import { scriptedModel } from "theseus-missions/testing"
import { newMissionId } from "../../packages/core/src/run-mission.js"
import { scratchRoot, writeFiles } from "../../test/scratch.js"
import { call, sandbox, write } from "../../test/world.js"
import { control, launch, visit } from "../e2e/web/browser.js"

const rounds = 15

/** A real mission, which reads about 1 KiB a step. */
const runMission = (s, goal, steps) => {
  writeFiles(s.repo, { "long.txt": Array.from({ length: 4000 }, (_, n) => `${n} ${"word ".repeat(18)}\n`).join("") })
  let turn = 0
  const model = scriptedModel(() => {
    if (++turn <= steps) return call("read_file", { path: "long.txt", offset: turn, limit: 10 })
    return turn === steps + 1 ? write("a.txt", "fixed\n") : { text: "Done." }
  })
  const request = { goal, repo: s.repo, check: ["grep -q fixed a.txt"], sandbox, "max-steps": 5000, "max-tokens": 1e10 }
  return Missions.use((missions) => missions.dispatch(request)).pipe(
    Effect.provide(missionsLayer({ env: s.env, model })),
    Effect.runPromise,
  )
}

const copyMission = (s, id, times) =>
  Effect.gen(function* () {
    const capsule = yield* Capsule
    const events = yield* capsule.read(id)
    const copy = (id) => Effect.scoped(Effect.flatMap(capsule.claim(id), (owner) => capsule.append(owner, events)))
    yield* Effect.forEach(Array.from({ length: times }, newMissionId), copy, { concurrency: 64, discard: true })
  }).pipe(Effect.provide(sqlite({ path: join(s.env.THESEUS_HOME, "theseus.db") })), Effect.runPromise)

/** The mission that is opened and searched for is the oldest. */
const prepare = async (s, browser, missions, steps) => {
  const { id, status } = await runMission(s, "Find the needle", steps)
  if (status !== "done") throw new Error(`The mission is ${status}.`)
  await copyMission(s, (await runMission(s, "Fix it", 3)).id, missions - 2)
  const events = (await s.api(`/${id}/outline?last=1`)).events[0].seq
  return { ...(await visit(browser, s)), url: s.url, id, missions, events }
}

const views = {
  List: ["", [".missions a", ".totals"]],
  Mission: ["missions/ID", [".verdict", ".line.added", ".timeline > .good:last-child", ".chart", ".missions a"]],
  Search: ["?search=needle", [".missions a"]],
}

/** Milliseconds from the start of a page load until a frame has all of `parts`. */
const timeOf = async ({ page, url, id }, [route, parts]) => {
  await page.goto(`${url}/#/${route.replace("ID", id)}`, { waitUntil: "commit" })
  const ready = (parts) => parts.every((part) => document.querySelector(part)) && performance.now()
  const millis = await (await page.waitForFunction(ready, parts)).jsonValue()
  await page.goto("about:blank")
  return millis
}

{
  await using browser = await launch()
  await using few = await control([])
  await using many = await control([])
  const stores = [await prepare(few, browser, 6, 3), await prepare(many, browser, 5000, 3330)]
  for (const { page } of stores) await page.goto("about:blank")

  const heads = stores.map(({ missions, events }) => `${missions} missions, ${events} events, ms`)
  console.log(`| Page | ${heads.join(" | ")} | Ratio |\n|---|--:|--:|--:|`)
  for (const [name, view] of Object.entries(views)) {
    const times = [[], []]
    for (let round = 0; round < rounds; round++)
      for (const [index, store] of stores.entries()) times[index].push(await timeOf(store, view))
    const [small, large] = times.map((all) => all.toSorted((a, b) => a - b)[rounds >> 1])
    console.log(`| ${name} | ${small.toFixed(0)} | ${large.toFixed(0)} | ${(large / small).toFixed(2)}× |`)
  }
}
rmSync(scratchRoot, { recursive: true, force: true })
