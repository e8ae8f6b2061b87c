import { afterAll, expect, test } from "bun:test"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { apiClient } from "theseus-missions/api"
import { postgres as store } from "theseus-missions/store"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { cli, git, sandbox, scratchEnv, shell, write } from "../../../test/world.js"
import { openPool } from "./pool.js"
import { startPostgres } from "./postgres.js"

const postgres = startPostgres()
afterAll(() => postgres[Symbol.dispose]())

const fix = write("a.txt", "fixed\n")

/** A mission whose second write has half happened, and lasts until `finish`. It has no sandbox, to see the signal. */
const midWrite = async () => {
  const signals = scratch()
  const slow = `echo begun >> steps; touch ${signals}/begun; until [ -e ${signals}/finish ]; do sleep 0.1; done; echo ended >> steps`
  const pool = await openPool(postgres, [shell("echo first >> steps"), shell(slow), fix])
  const worker = await pool.worker(1)
  const id = await pool.queue({ sandbox: "off" })
  await until(() => existsSync(join(signals, "begun")))
  return {
    ...pool,
    id,
    first: worker,
    finish: () => writeFileSync(join(signals, "finish"), ""),
    /** What the writes left in the result, what the model was told of the slow one, and how many runs it took. */
    outcome: async () => {
      const { status, branch } = (await pool.run("wait", id)).json
      expect(status).toBe("done")
      return {
        steps: git(pool.repo, "show", `${branch}:steps`).split("\n"),
        told: (await pool.events(id, "tool.result"))[1].data.text,
        runs: (await pool.events(id, "mission.start")).length,
      }
    },
  }
}

const whole = { steps: ["first", "begun", "ended"], told: "(no output)\n[Exit code 0]" }
const lost = { steps: ["first"], told: expect.stringMatching(/^Outcome unknown/), runs: 2 }

test("a lost machine's recorded writes carry on elsewhere, and the one under way is called unknown", async () => {
  await using pool = await midWrite()
  await pool.worker(1)
  await pool.first.destroy()
  expect(await pool.outcome()).toEqual(lost)
})

test("a worker that wakes after its lease has passed can record nothing, and goes on as a worker", async () => {
  await using pool = await midWrite()
  const second = await pool.worker(1)
  pool.first.child.kill("SIGSTOP")
  expect(await pool.outcome()).toEqual(lost)
  const log = await pool.use((missions) => missions.log(pool.id))

  pool.finish()
  pool.first.child.kill("SIGCONT")
  await until(() => pool.first.log().includes("no longer this writer's to run"))
  expect(await pool.use((missions) => missions.log(pool.id))).toEqual(log)
  await second.destroy()
  const next = await pool.queue({ sandbox: "off" })
  await until(async () => (await pool.show(next)).status === "done")
})

test("a worker that joins takes nearly every shard, and does not cut off the write", async () => {
  await using pool = await midWrite()
  const { address } = await pool.worker(1000)
  await until(async () => (await pool.query("SELECT 1 FROM cluster_locks WHERE address = $1", address)).length > 60)
  pool.finish()
  expect(await pool.outcome()).toEqual({ ...whole, runs: 1 })
})

test("SIGTERM lets the write end, and then leaves the mission to another worker", async () => {
  await using pool = await midWrite()
  const second = await pool.worker(1)
  pool.first.child.kill("SIGTERM")
  await until(async () => (await pool.query("SELECT 1 FROM cluster_runners")).length === 1)
  pool.finish()
  expect(await pool.first.child.exited).toBe(143)
  expect(await pool.outcome()).toEqual({ ...whole, runs: 2 })
  expect(second.log()).toContain(`${pool.id} taken up`)
})

test("a crash of the database, for longer than the lease, costs a running write nothing", async () => {
  await using pool = await midWrite()
  const second = await pool.worker(1)
  postgres.stop("immediate")
  pool.finish()
  await Bun.sleep(10_000)
  postgres.start()
  expect(await pool.outcome()).toEqual({ ...whole, runs: 1 })
  const next = await pool.queue({ sandbox: "off" })
  expect((await pool.run("wait", next)).json.status).toBe("done")
  expect(pool.first.log() + second.log()).not.toContain(postgres.password)
})

test("a worker with no key parks the mission, and resume hands it to the pool again", async () => {
  await using pool = await openPool(postgres, [fix])
  const keyless = await pool.worker(1, { ANTHROPIC_API_KEY: "" })
  const id = await pool.queue()
  expect((await pool.run("wait", id)).json.reason).toEqual({
    kind: "provider",
    message: expect.stringContaining("ANTHROPIC_API_KEY"),
  })
  keyless.child.kill("SIGTERM")
  await keyless.child.exited
  await pool.worker()
  expect(await pool.run("resume", id)).toMatchObject({ code: 0 })
})

test("a mission that five workers in a row stopped in is parked", async () => {
  await using pool = await openPool(postgres, [fix])
  const id = await pool.queue()
  const start = { thread: "main", type: "mission.start" as const, data: {} }
  await Capsule.use((capsule) =>
    Effect.flatMap(capsule.claim(id), (owner) => capsule.append(owner, Array(5).fill(start))),
  ).pipe(Effect.scoped, Effect.provide(store({ url: pool.url })), Effect.runPromise)
  await pool.worker()
  expect((await pool.run("wait", id)).json.reason.message).toContain("5 workers in a row")
  expect((await pool.run("resume", id)).json.status).toBe("done")
})

test("a daemon that finds the URL in keys.env gives its missions to the pool", async () => {
  await using pool = await openPool(postgres, [fix])
  const env = scratchEnv({ THESEUS_PORT: "0" })
  writeFiles(env.THESEUS_HOME, { "config.yaml": `model: ${pool.server.ref}\n` })
  writeFileSync(join(env.THESEUS_HOME, "keys.env"), `THESEUS_DATABASE_URL=${pool.url}\n`, { mode: 0o600 })
  const { port } = (await cli(["daemon", "start", "--json"], env)).json
  try {
    const token = (await Bun.file(join(env.THESEUS_HOME, "token")).text()).trim()
    const { missions } = await Effect.runPromise(apiClient({ url: `http://127.0.0.1:${port}`, token }))
    const payload = { goal: "Fix it", repo: pool.repo, check: ["grep -q fixed a.txt"], sandbox } as const
    const { id, reason } = await Effect.runPromise(missions.dispatch({ payload, headers: {} }))
    expect(reason.kind).toBe("worker")
    const worker = await pool.worker()
    const { commit, branch } = await Effect.runPromise(missions.wait({ params: { id }, query: {} }))
    expect(git(pool.repo, "rev-parse", branch)).toBe(commit)
    expect(worker.log()).toContain(`${id} taken up`)
  } finally {
    await cli(["daemon", "stop"], env)
  }
})

test("a worker that cannot start says why", async () => {
  const url = await postgres.newDatabase()
  using taken = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } })
  const refusal = async (more, ...flags) =>
    (await cli(["worker", ...flags, "--json"], scratchEnv(more))).json.error.message
  expect(await refusal({})).toContain("Set THESEUS_DATABASE_URL")
  expect(await refusal({ THESEUS_DATABASE_URL: `${url}x` })).toContain("does not exist")
  expect(await refusal({ THESEUS_DATABASE_URL: url }, `--port=${taken.port}`)).toContain(
    `Cannot listen on 127.0.0.1:${taken.port}`,
  )
})

test.each(["{", "null"])("a log whose first event reads %s does not hold up the missions behind it", async (data) => {
  await using pool = await openPool(postgres, [write("a.txt", "fixed\n")])
  const [damaged, healthy] = [await pool.queue(), await pool.queue()]
  await pool.query("UPDATE events SET data = $2::text WHERE mission_id = $1 AND seq = 1", damaged, data)
  const worker = await pool.worker()
  await until(async () => (await pool.ended()) === 1)
  expect((await pool.show(healthy)).status).toBe("done")
  await until(() => worker.log().includes(`${damaged} stopped: `))
})
