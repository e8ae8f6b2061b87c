// The pool: `bun run bench cluster`, or `bun apps/bench/cluster.ts [batch] [takeover] [writes] [capacity]`.
// docs/cluster.md has the method and the figures.

import { randomBytes } from "node:crypto"
import { rmSync } from "node:fs"
import { loadavg } from "node:os"
import { Effect } from "effect"
import { Capsule, RuntimeBus } from "theseus-missions"
import { postgres as store } from "theseus-missions/store"
import { newMissionId } from "../../packages/core/src/run-mission.js"
import { scratchRoot } from "../../test/scratch.js"
import { until } from "../../test/until.js"
import { call, write } from "../../test/world.js"
import { openPool } from "../e2e/cluster/pool.js"
import { startPostgres } from "../e2e/cluster/postgres.js"

using postgres = startPostgres()

const fix = write("a.txt", "fixed\n")
const done = { text: "Done." }
const kibibyte = () => randomBytes(768).toString("base64")
const seconds = (millis: number) => `${(millis / 1000).toFixed(1)} s`
const mean = (numbers) => numbers.reduce((sum, n) => sum + n) / numbers.length
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`)
const goal = (met: boolean) => {
  if (!met) process.exitCode = 1
  return met ? "met" : "**missed**"
}

const allDone = async (pool, ids) => {
  await until(async () => (await pool.query("SELECT 1 FROM missions WHERE NOT ended")).length === 0 || Bun.sleep(400))
  const missions = await Promise.all(ids.map(pool.show))
  if (missions.some(({ status }) => status !== "done")) throw new Error("A mission did not end done.")
}

const batch = async () => {
  const [missions, parallel, reply] = [18, 2, 4000]
  const script = async (turn) => Bun.sleep(reply).then(() => [call("read_file", { path: "a.txt" }), fix][turn] ?? done)
  const timeOn = async (workers: number) => {
    await using pool = await openPool(postgres, script)
    await Promise.all(Array.from({ length: workers }, () => pool.worker(parallel)))
    const ids: Array<string> = []
    // Shards take a moment to settle after a join.
    await Bun.sleep(3000)
    const started = Date.now()
    while (ids.length < missions) ids.push(await pool.queue())
    await allDone(pool, ids)
    const times = async (type) =>
      (await pool.query("SELECT at FROM events WHERE type = $1 ORDER BY at", type)).map(({ at }) => Date.parse(at))
    const [starts, closes] = [await times("mission.start"), await times("mission.close")]
    if (starts.length !== missions) throw new Error("A mission moved between workers.")
    const slots = workers * parallel
    return {
      total: closes.at(-1) - started,
      filled: starts[slots - 1] - started,
      mission: mean(closes) - mean(starts),
      // Once all are filled, each start is in the slot that has been free the longest.
      gap: mean(starts.slice(slots)) - mean(closes.slice(0, -slots)),
    }
  }
  const [one, three] = [await timeOn(1), await timeOn(3)]
  const both = (name) => `${seconds(one[name])}, ${seconds(three[name])}`
  const ratio = one.total / three.total
  row(
    `${missions} missions on one worker, and on three`,
    `${both("total")}: ${ratio.toFixed(2)}×`,
    `2.5×: ${goal(ratio >= 2.5)}`,
  )
  row("Of that, from the first dispatch until every slot is filled", both("filled"), "")
  row(`A mission from start to close, with ${seconds(3 * reply)} of it the model's`, both("mission"), "")
  row("From a mission's close to the next start in its slot", both("gap"), "")
}

const takeover = async () => {
  // The second reply never comes, so each request for it is a worker that has the mission's files in place.
  const asked: Array<number> = []
  await using pool = await openPool(postgres, (turn) => (turn === 0 ? fix : new Promise(() => asked.push(Date.now()))))
  let workers = await Promise.all([pool.worker(1), pool.worker(1)])
  const times: Array<number> = []
  while (times.length < 6) {
    asked.length = 0
    const id = await pool.queue()
    await until(() => asked.length === 1)
    const victim = workers.find((worker) => worker.running().includes(id))
    const killedAt = Date.now()
    await victim.destroy()
    times.push((await until(() => asked[1])) - killedAt)
    await pool.use((missions) => missions.send(id, { type: "cancel" }))
    workers = [...workers.filter((worker) => worker !== victim), await pool.worker(1)]
  }
  const [least, most] = [Math.min(...times), Math.max(...times)]
  row(
    `From \`kill -9\` to another worker's first model call, ${times.length} times`,
    `${seconds(least)} to ${seconds(most)}`,
    `15 s: ${goal(most <= 15_000)}`,
  )
}

/** What 40 more steps add to a mission. */
const writes = async () => {
  let script = []
  await using pool = await openPool(postgres, (turn) => script[turn] ?? done, {
    "a.txt": "broken\n",
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`r${n}`, kibibyte()])),
  })
  await pool.worker(1)
  const counters = async () => {
    const [now] = await pool.query(`SELECT (pg_current_wal_lsn() - '0/0')::float AS wal,
      pg_snapshot_xmax(pg_current_snapshot())::text::float AS commits,
      (SELECT count(*) FROM events)::float + (SELECT count(*) FROM artifacts) AS rows,
      (SELECT coalesce(sum(pg_column_size(events.*)), 0) FROM events)::float
        + (SELECT coalesce(sum(pg_column_size(artifacts.*)), 0) FROM artifacts) AS stored`)
    return now
  }
  const cost = async (steps) => {
    script = [...steps, fix]
    const before = await counters()
    await allDone(pool, [await pool.queue()])
    const after = await counters()
    return (name: string) => after[name] - before[name]
  }
  await cost([])
  const bare = await cost([])
  const describe = (of) =>
    `${of("commits").toFixed(1)} commits, ${of("rows").toFixed(1)} rows, ${(of("stored") / 1024).toFixed(1)} KiB stored, ${(of("wal") / 1024).toFixed(1)} KiB of WAL`
  row("A mission of one write, on a repository of 40 KiB", describe(bare), "")
  const kinds = { reads: (n) => call("read_file", { path: `r${n}` }), writes: (n) => write(`w${n}`, kibibyte()) }
  for (const [kind, step] of Object.entries(kinds)) {
    const long = await cost(Array.from({ length: 40 }, (_, n) => step(n)))
    row(
      `A step that ${kind} 1 KiB`,
      describe((name) => (long(name) - bare(name)) / 40),
      "",
    )
  }
}

/** The store's share of a running mission, repeated with no pause, by four stores of four missions each. */
const capacity = async () => {
  const url = await postgres.newDatabase()
  const rate = async (operation) => {
    let count = 0
    const mission = Effect.gen(function* () {
      const [capsule, bus] = [yield* Capsule, yield* RuntimeBus]
      const owner = yield* capsule.claim(newMissionId())
      yield* Effect.timeoutOption(
        Effect.forever(Effect.map(operation(capsule, bus, owner), () => count++)),
        "10 seconds",
      )
    }).pipe(Effect.scoped)
    const worker = () =>
      Effect.runPromise(Effect.provide(Effect.replicateEffect(mission, 4, { concurrency: 4 }), store({ url })))
    await Promise.all(Array.from({ length: 4 }, worker))
    return count / 10
  }
  const poll = (_, bus, { missionId }) => bus.inbox(missionId, 0)
  const step = Effect.fnUntraced(function* (capsule, bus, owner) {
    const append = (data) => capsule.append(owner, [{ thread: "main", type: "bench.event", data }])
    yield* Effect.all([poll(capsule, bus, owner), append(kibibyte()), append(kibibyte())])
    yield* Effect.all([capsule.putArtifact(owner.missionId, randomBytes(2048)), append("shipped"), append("written")])
  })
  const [steps, polls] = [await rate(step), await rate(poll)]
  row(
    "One database, flat out",
    `${Math.round(steps)} writing steps a second, or ${Math.round(polls)} looks for commands`,
    "",
  )
  // A step has its own look. Besides, a worker looks five times a second for all its missions, which are 4 by default.
  row(
    "So, running missions with a write every 5 s",
    `about ${Number((1 / (0.2 / steps + 5 / 4 / polls)).toPrecision(2))}`,
    "",
  )
}

const parts = { batch, takeover, writes, capacity }
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)
console.log(
  `${postgres.run("postgres", ["--version"]).trim()}. Load average at the start: ${loadavg()[0].toFixed(1)}.\n`,
)
console.log("| | Measured | Goal |\n|---|---|---|")
for (const part of chosen) await parts[part]()
rmSync(scratchRoot, { recursive: true, force: true })
