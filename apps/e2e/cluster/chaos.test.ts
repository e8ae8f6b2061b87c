import { expect, test } from "bun:test"
import { Effect } from "effect"
import { verifyChain } from "../../../packages/core/src/capsule.js"
import { until } from "../../../test/until.js"
import { git, shell } from "../../../test/world.js"
import { openPool } from "./pool.js"
import { startPostgres } from "./postgres.js"

const steps = ["step-1", "step-2", "step-3"]

/** Appends each step once. Told that an outcome is unknown, it looks before it goes on. */
const carefulAgent = async (turn, { messages }) => {
  await Bun.sleep(300)
  const heard = turn === 0 ? "" : JSON.stringify(messages.at(-1))
  if (heard.includes("Outcome unknown")) return shell("touch steps; cat steps")
  const next = steps.find((step) => !heard.includes(step))
  return next ? shell(`echo ${next} >> steps; sleep 0.5; cat steps`) : { text: "Done." }
}

test("60 missions all end done, with each write once, through a kill, a join, a freeze and a database crash", async () => {
  using postgres = startPostgres()
  await using pool = await openPool(postgres, carefulAgent)
  const ids = []
  for (let n = 0; n < 60; n++) ids.push(await pool.queue({ goal: `Mission ${n}`, check: ["grep -q step-3 steps"] }))
  const [killed, frozen, steady] = await Promise.all([pool.worker(3), pool.worker(3), pool.worker(3)])

  const runsOf = async (id) => (await pool.events(id, "mission.start")).length
  // A mission that is being taken over has writes on record before its new worker owns it.
  const isInherited = (worker, id) => [killed, frozen].some((other) => other !== worker && other.log().includes(id))
  /** A mission that this worker began, with one write on record and the second under way. */
  const busy = (worker) =>
    until(async () => {
      for (const id of worker.running().filter((id) => !isInherited(worker, id))) {
        const tools = (await pool.use((missions) => missions.log(id))).filter(({ type }) => type.startsWith("tool."))
        if (tools.length === 3) return id
      }
    })

  await until(async () => (await pool.ended()) >= 3)
  const orphan = await busy(killed)
  await killed.destroy()
  const joined = await pool.worker(3)

  await until(async () => (await pool.ended()) >= 15)
  const stalled = await busy(frozen)
  const before = await runsOf(stalled)
  frozen.child.kill("SIGSTOP")
  await until(async () => (await runsOf(stalled)) > before)
  frozen.child.kill("SIGCONT")

  await busy(steady)
  const endedAtCrash = await pool.ended()
  postgres.stop("immediate")
  await Bun.sleep(2000)
  postgres.start()

  await until(async () => (await pool.ended()) === ids.length)
  let [moved, unknown] = [0, 0]
  for (const id of ids) {
    const { status, branch } = await pool.use((missions) => missions.wait(id))
    expect([id, status, git(pool.repo, "show", `${branch}:steps`)]).toEqual([id, "done", steps.join("\n")])
    await Effect.runPromise(verifyChain(await pool.use((missions) => missions.log(id))))

    // Had a recorded write been lost, the agent would have seen that and made it again.
    const [calls, results] = [await pool.events(id, "tool.call"), await pool.events(id, "tool.result")]
    const known = results.filter(({ data }) => !data.text.startsWith("Outcome unknown")).map(({ data }) => data.id)
    const written = calls.flatMap(({ data }) => (known.includes(data.id) && data.input.command.match(/step-\d/)) || [])
    expect(written).toEqual([...new Set(written)])
    expect(new Set(calls.map(({ data }) => data.id)).size).toBe(calls.length)
    moved += Number((await runsOf(id)) > 1)
    unknown += results.length - known.length
  }
  console.log(`${moved} missions moved, ${unknown} outcomes were unknown, and ${endedAtCrash} had ended at the crash.`)

  expect(await runsOf(orphan)).toBeGreaterThan(1)
  expect(unknown).toBeGreaterThan(0)
  expect(endedAtCrash).toBeLessThan(ids.length)
  expect(frozen.log()).toContain(`${stalled} stopped`)
  expect(joined.log()).toContain("done")
  expect([frozen, steady, joined].map(({ child }) => child.exitCode)).toEqual([null, null, null])
})
