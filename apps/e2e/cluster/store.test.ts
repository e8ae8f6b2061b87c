import { afterAll, expect, test } from "bun:test"
import { PgClient } from "@effect/sql-pg"
import { Effect, Fiber, Layer, Redacted } from "effect"
import { Capsule, RuntimeBus } from "theseus-missions"
import { postgres } from "theseus-missions/store"
import { capsuleContract, runtimeBusContract } from "theseus-missions/testing"
import { verifyChain } from "../../../packages/core/src/capsule.js"
import { postgresCapsule } from "../../../packages/store/src/postgres/backend.js"
import { startPostgres } from "./postgres.js"

const server = startPostgres()
afterAll(() => server[Symbol.dispose]())

const open = (url, body) =>
  Effect.runPromise(Capsule.use(Effect.fnUntraced(body)).pipe(Effect.scoped, Effect.provide(postgres({ url }))))
const note = (data: unknown = "kept") => ({ thread: "main", type: "test.note" as const, data })
const append = (url, id = "m") =>
  open(url, function* (capsule) {
    return yield* capsule.append(yield* capsule.claim(id), [note()])
  })

for (const contract of [...capsuleContract, ...runtimeBusContract]) {
  test(`on PostgreSQL: ${contract.name}`, async () =>
    Effect.runPromise(Effect.provide(contract.test, postgres({ url: await server.newDatabase() }))))
}

test("stores that find one database empty at once all get their events in", async () => {
  const url = await server.newDatabase()
  const appended = await Promise.all(["a", "b", "c", "d"].map((id) => append(url, id)))
  expect(appended.map(([{ seq }]) => seq)).toEqual([1, 1, 1, 1])
})

test("an idle owner keeps its mission past the lease, and one that stops renewing loses it and is fenced", async () => {
  const url = await server.newDatabase()
  await open(url, function* (capsule) {
    const owner = yield* capsule.claim("m")
    yield* Effect.sleep("9 seconds")
    yield* Effect.promise(
      () => expect(append(url)).rejects.toMatchObject({ _tag: "CapsuleOwned" }) ?? Promise.resolve(),
    )

    // As a process that froze a minute ago left it.
    yield* Effect.promise(async () => {
      await server.query(
        url,
        "INSERT INTO missions (id, epoch, claim, renewed) VALUES ('n', 7, gen_random_uuid(), now() - interval '1 minute')",
      )
      expect(await append(url, "n")).toHaveLength(1)
    })
    expect((yield* Effect.flip(capsule.append({ missionId: "n", epoch: 7 }, [note()])))._tag).toBe("CapsuleFenced")
    expect(yield* capsule.append(owner, [note()])).toHaveLength(1)
  })
})

test("appends and commands go in exactly once while their connections are cut again and again", async () => {
  const url = await server.newDatabase()
  await open(url, function* (capsule) {
    const [bus, owner] = [yield* RuntimeBus, yield* capsule.claim("m")]
    const budget = { steps: 1, tokens: 1, millis: 1, costUsd: null }
    yield* capsule.append(owner, [
      { ...note({ goal: "g", criteria: [], require: "none", budget, spec: null }), type: "mission.open" },
    ])
    const cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'theseus'"
    let cuts = 0
    const cutting = yield* Effect.promise(async () => (cuts += (await server.query(url, cut)).length)).pipe(
      Effect.delay("100 millis"),
      Effect.forever,
      Effect.forkChild,
    )
    let sent = 0
    for (; cuts < 20; sent++)
      yield* Effect.andThen(capsule.append(owner, [note(sent)]), bus.send("m", { type: "steer", text: `${sent}` }))
    yield* Fiber.interrupt(cutting)

    const expected = Array.from({ length: sent }, (_, n) => n)
    expect((yield* Effect.tap(capsule.read("m"), verifyChain)).slice(1).map(({ data }) => data)).toEqual(expected)
    expect((yield* bus.inbox("m", 0)).map(({ command }) => Number(command.text))).toEqual(expected)
  })
})

test("a commit that arrives again, late, does not move the log's head back", async () => {
  const url = await server.newDatabase()
  await append(url, "other")
  const head = await Effect.gen(function* () {
    const backend = yield* postgresCapsule(yield* PgClient.PgClient, Effect.orDie)
    const owner = { missionId: "m", epoch: (yield* backend.claim("m", false)).epoch }
    const event = (seq) => ({ ...note("{}"), missionId: "m", seq, at: "", hash: `hash ${seq}` })
    for (const seq of [1, 1, 2, 1]) yield* backend.commit([{ owner, events: [event(seq)] }])
    return (yield* backend.claim("m", true)).head
  }).pipe(Effect.scoped, Effect.provide(PgClient.layer({ url: Redacted.make(url) })), Effect.runPromise)
  expect(head).toEqual({ seq: 2, hash: "hash 2" })
})

test("an event near the limit and a large artifact come back whole", async () => {
  await open(await server.newDatabase(), function* (capsule) {
    const text = "x".repeat(16 * 2 ** 20 - 2)
    yield* capsule.append(yield* capsule.claim("m"), [note(text)])
    expect((yield* capsule.read("m"))[0].data === text).toBe(true)
    const id = yield* capsule.putArtifact("m", new Uint8Array(20 * 2 ** 20))
    expect((yield* capsule.getArtifact("m", id)).length).toBe(20 * 2 ** 20)
  })
})

test("a newer format is refused", async () => {
  const url = await server.newDatabase()
  await append(url)
  await server.query(url, "INSERT INTO migrations (migration_id, name) VALUES (99, 'future')")
  await expect(append(url)).rejects.toThrow(/format 99.*Upgrade Theseus/)
})

test.each([
  ["a wrong password", (url) => url.replace("made-up", "wrong-made-up"), /password authentication failed/],
  ["an unknown database", (url) => `${url}x`, /127.0.0.1:\d+\/test_\d+x cannot be used: .*does not exist/],
  ["another scheme", (url) => url.replace("postgres", "mysql"), /must have the form/],
  ["a password with a slash", (url) => url.replace("made-up", "12/made-up"), /must have the form/],
  ["no URL", (url) => url.replace("://", " "), /must have the form/],
])("%s is named, and the password is not", async (_, spoil, expected) => {
  const url = spoil(await server.newDatabase())
  const error = await Effect.runPromise(Effect.flip(Effect.scoped(Layer.build(postgres({ url })))))
  expect(error.message).toMatch(expected)
  expect(Bun.inspect(error)).not.toContain(server.password)
})
