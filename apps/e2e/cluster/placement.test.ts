import { afterAll, expect, test } from "bun:test"
import { connect, createServer } from "node:net"
import { Effect, Layer, Logger, Redacted } from "effect"
import { joinPool } from "theseus-missions/cluster"
import { postgres as store } from "theseus-missions/store"
import { until } from "../../../test/until.js"
import { startPostgres } from "./postgres.js"

const postgres = startPostgres()
afterAll(() => postgres[Symbol.dispose]())

/** Cluster's part alone: a mission is a row, and to run it is to change that row. */
const withPool = async (body) => {
  const url = await postgres.newDatabase()
  const sql = (text, ...parameters) => Effect.promise(() => postgres.query(url, text, parameters))
  const pool = {
    url,
    sql,
    queue: (...ids) =>
      sql(
        "INSERT INTO missions (id, epoch, claim, last_seq) SELECT unnest(string_to_array($1, ',')), 1, gen_random_uuid(), 1",
        ids.join(),
      ),
    own: (id) => sql("UPDATE missions SET renewed = 'infinity' WHERE id = $1", id),
    join: (parallel, run, through = url) =>
      joinPool({ url: Redacted.make(through), parallel }, { dueAt: () => Effect.succeed(0), run }),
  }
  await Effect.andThen(Layer.build(store({ url })), Effect.fnUntraced(body)(pool)).pipe(
    Effect.scoped,
    Effect.provide(Logger.layer([])),
    Effect.runPromise,
  )
}

const once = (holds) => Effect.promise(() => until(holds))
const note = (list, item) => Effect.sync(() => list.push(item))
const names = (count) => Array.from({ length: count }, (_, n) => `m${n}`)

test("a small worker's free slot is found, however many shards a full one has", () =>
  withPool(function* ({ join, queue, own }) {
    const [large, small] = [[], []]
    yield* join(20, (id) => Effect.all([own(id), note(large, id), Effect.never]))
    yield* join(1, (id) => Effect.all([own(id), note(small, id)]))
    yield* queue(...names(40))
    yield* once(() => new Set([...large, ...small]).size === 40)
    expect(large.length).toBeLessThanOrEqual(20)
  }))

test("a mission that its worker has not yet put down does not hold up those behind it", () =>
  withPool(function* ({ join, queue, sql }) {
    const taken = []
    yield* join(2, (id) => Effect.all([note(taken, id), Effect.never]))
    yield* queue("first")
    yield* once(() => taken.length === 1)
    // As when it is answered while the worker's on-finish command runs.
    yield* sql("UPDATE missions SET last_seq = 2")
    yield* queue("second")
    yield* once(() => taken.length === 2)
    expect(taken).toEqual(["first", "second"])
  }))

test("a worker that is 25 ms from the database still gets missions after another joins", () =>
  withPool(function* ({ url, join, queue, own }) {
    const far = new URL(url)
    const port = Number(far.port)
    const link = createServer({ noDelay: true }, (near) => {
      const server = connect({ port, host: "127.0.0.1", noDelay: true })
      near.on("data", (data) => setTimeout(() => server.write(data), 25))
      server.pipe(near)
      for (const end of [near, server]) end.on("error", () => {})
      near.on("close", () => server.destroy())
    })
    yield* Effect.addFinalizer(() => Effect.sync(() => link.close()))
    yield* Effect.promise(() => new Promise((listening) => link.listen(0, "127.0.0.1", listening)))
    far.port = link.address().port

    const [old, joined] = [[], []]
    const worker = (taken) => join(1, (id) => Effect.all([own(id), note(taken, id)]), far.href)
    /** Queues one mission at a time, until this worker has taken one more. */
    const feed = Effect.fnUntraced(function* (taken) {
      for (const before = taken.length; taken.length === before; ) {
        const id = crypto.randomUUID()
        yield* queue(id)
        yield* once(() => [...old, ...joined].includes(id))
      }
    })
    yield* Effect.all([worker(old), feed(old), worker(joined), feed(joined), feed(old)])
    expect(old.length).toBeGreaterThan(1)
  }))
