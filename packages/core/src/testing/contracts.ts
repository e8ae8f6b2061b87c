import { Effect, Fiber, Scope, Stream } from "effect"
import { defineBudget } from "../budget.js"
import { Capsule, type Owner, verifyChain } from "../capsule.js"
import { draft } from "../events.js"
import { type BusEvent, RuntimeBus } from "../runtime-bus.js"

/** One promise that every store keeps. Run each on an empty store, under any test runner: it fails or dies if broken. */
export interface Contract<R> {
  readonly name: string
  readonly test: Effect.Effect<void, unknown, R>
}

const same = (actual: unknown, expected: unknown): void => {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)]
  if (got !== wanted) throw new Error(`Expected ${wanted}, got ${got}`)
}

const note = (data: unknown) => draft("test.note", data)

const tagOf = <R>(failing: Effect.Effect<unknown, { readonly _tag: string }, R>) =>
  Effect.match(failing, { onFailure: ({ _tag }) => _tag, onSuccess: () => "no error" })

const onCapsule = (
  name: string,
  test: (capsule: Capsule) => Effect.fn.Return<void, unknown, Scope.Scope>,
): Contract<Capsule> => ({ name, test: Effect.scoped(Capsule.use(Effect.fnUntraced(test))) })

export const capsuleContract: ReadonlyArray<Contract<Capsule>> = [
  onCapsule("reads back what was appended, whatever the text", function* (capsule) {
    const data = { text: "nul \u0000, emoji 🧵, lone \ud83e, quote ' \" \\", big: 1e21, nested: [null, { 2: 1, a: 0 }] }
    const appended = yield* capsule.append(yield* capsule.claim("m"), [note(data), note(null)])
    const read = yield* capsule.read("m")
    same(read, appended)
    same(
      read.map((event) => [event.seq, event.data]),
      [
        [1, data],
        [2, null],
      ],
    )
    same(yield* capsule.read("m", 1), read.slice(1))
    same(yield* capsule.read("other"), [])
    yield* verifyChain(read)
  }),

  onCapsule("numbers concurrent appends without gaps, in every mission", function* (capsule) {
    const owners = yield* Effect.forEach(["a", "b", "c"], (id) => capsule.claim(id))
    const appends = owners.flatMap((owner) => Array.from({ length: 40 }, (_, n) => capsule.append(owner, [note(n)])))
    yield* Effect.all(appends, { concurrency: "unbounded" })
    for (const { missionId } of owners) {
      const events = yield* capsule.read(missionId)
      same(new Set(events.map(({ data }) => data)).size, 40)
      yield* verifyChain(events)
    }
  }),

  onCapsule("keeps the current owner's last summary beside the head of each log", function* (capsule) {
    const [stale, other] = [yield* capsule.claim("m"), yield* capsule.claim("n")]
    const owner = yield* capsule.claim("m", { force: true })
    const [, last] = yield* capsule.append(owner, [note(1), note(2)])
    const [only] = yield* capsule.append(other, [note(3)])
    yield* Effect.forEach(["first", { text: "nul \u0000" }], (summary) => capsule.summarize(owner, summary))
    same(yield* tagOf(capsule.summarize(stale, "stale")), "CapsuleFenced")
    same(
      (yield* capsule.glance(["n", "none", "m"])).map(({ missionId, hash, summary }) => [missionId, hash, summary]),
      [
        ["n", only?.hash, null],
        ["m", last?.hash, { text: "nul \u0000" }],
      ],
    )
  }),

  onCapsule("lists the missions that have not closed, or were reopened", function* (capsule) {
    const close = draft("mission.close", { status: "done", evidence: "none", reason: null, closed: null })
    const logs = { open: [note(1)], closed: [note(1), close], reopened: [close, note(1)] }
    for (const [id, drafts] of Object.entries(logs)) yield* capsule.append(yield* capsule.claim(id), drafts)
    same(yield* capsule.list({ open: true }), ["reopened", "open"])
  }),

  onCapsule("refuses a second owner while the first lives", function* (capsule) {
    yield* capsule.claim("m")
    same(yield* capsule.isOwned("m"), true)
    same(yield* tagOf(capsule.claim("m")), "CapsuleOwned")
  }),

  onCapsule("lets the next owner continue the chain, and the last one write no more", function* (capsule) {
    const first = yield* Effect.scoped(Effect.tap(capsule.claim("m"), (owner) => capsule.append(owner, [note(1)])))
    same(yield* capsule.isOwned("m"), false)
    same(yield* tagOf(capsule.append(first, [note("late")])), "CapsuleFenced")
    yield* capsule.append(yield* capsule.claim("m"), [note(2)])
    same(
      (yield* capsule.read("m")).map(({ data }) => data),
      [1, 2],
    )
    yield* verifyChain(yield* capsule.read("m"))
  }),

  onCapsule("fences a displaced owner, without failing the rest of its group", function* (capsule) {
    const outer = yield* Effect.scope
    const current = yield* Effect.gen(function* () {
      const stale = yield* capsule.claim("m")
      const current = yield* capsule.claim("m", { force: true }).pipe(Scope.provide(outer))
      const write = (owner: Owner) => tagOf(capsule.append(owner, [note(owner.epoch)]))
      same(yield* Effect.forEach([stale, current], write, { concurrency: 2 }), ["CapsuleFenced", "no error"])
      return current
    }).pipe(Effect.scoped)
    same(yield* capsule.isOwned("m"), true)
    same(
      (yield* capsule.read("m")).map(({ data }) => data),
      [current.epoch],
    )
  }),

  onCapsule("lists missions that have events, newest first, by a literal prefix", function* (capsule) {
    for (const id of ["b_1", "bx2", "a"]) yield* capsule.append(yield* capsule.claim(id), [note(id)])
    yield* capsule.claim("empty")
    same(yield* capsule.list(), ["a", "bx2", "b_1"])
    same(yield* capsule.list({ prefix: "b_" }), ["b_1"])
    same(yield* capsule.list({ prefix: "B" }), [])
    same(yield* capsule.list({ before: "a", limit: 1 }), ["bx2"])
    same(yield* capsule.list({ before: "unknown" }), [])
  }),

  onCapsule("keeps artifacts by content, for their own mission", function* (capsule) {
    yield* capsule.claim("m")
    const content = Uint8Array.from({ length: 70_000 }, (_, index) => index)
    const id = yield* capsule.putArtifact("m", content)
    same(yield* capsule.putArtifact("m", content), id)
    same([...(yield* capsule.getArtifact("m", id))], [...content])
    same(yield* tagOf(capsule.getArtifact("other", id)), "CapsuleCorrupt")
  }),
]

const opening = draft("mission.open", { goal: "g", criteria: [], require: "none", budget: defineBudget(), spec: null })
const closing = draft("mission.close", { status: "done", evidence: "none", reason: null, closed: null })
const label = (event: BusEvent) => ("seq" in event ? event.seq : event.text)

const onBus = (
  name: string,
  test: (bus: RuntimeBus, capsule: Capsule) => Effect.fn.Return<void, unknown, Scope.Scope>,
): Contract<RuntimeBus | Capsule> => ({
  name,
  test: Effect.scoped(
    Effect.flatMap(Effect.all([RuntimeBus, Capsule]), (services) => Effect.gen(() => test(...services))),
  ),
})

export const runtimeBusContract: ReadonlyArray<Contract<RuntimeBus | Capsule>> = [
  onBus("replays from any point, and ends with the mission", function* (bus, capsule) {
    yield* capsule.append(yield* capsule.claim("m"), [opening, note(1), closing])
    same((yield* Stream.runCollect(bus.events("m", 1))).map(label), [2, 3])
    same(yield* Stream.runCollect(bus.events("m", 3)), [])
  }),

  onBus("delivers each live event once and in order, published or not", function* (bus, capsule) {
    const owner = yield* capsule.claim("m")
    const watcher = yield* Effect.forkChild(Stream.runCollect(bus.events("m")), { startImmediately: true })
    const [first] = yield* capsule.append(owner, [opening, note("never published")])
    const [third] = yield* capsule.append(owner, [note(3)])
    for (const event of [third, first, third]) if (event) yield* bus.publish(event)
    yield* capsule.append(owner, [closing])
    same((yield* Fiber.join(watcher)).map(label), [1, 2, 3, 4])
  }),

  onBus("keeps commands in order for a live owner", function* (bus, capsule) {
    yield* capsule.append(yield* capsule.claim("m"), [opening])
    yield* bus.send("m", { type: "steer", text: "left" })
    yield* bus.send("m", { type: "pause" })
    const inbox = yield* bus.inbox("m", 0)
    same(
      inbox.map(({ command }) => command),
      [{ type: "steer", text: "left" }, { type: "pause" }],
    )
    same(yield* bus.inbox("m", inbox[0]?.id ?? 0), inbox.slice(1))
    same((yield* capsule.read("m")).length, 1)
  }),

  onBus("wakes the owner whose inbox has something new, and no other", function* (bus, capsule) {
    for (const id of ["m", "n"]) yield* capsule.append(yield* capsule.claim(id), [opening])
    yield* bus.send("n", { type: "pause" })
    const [read] = yield* bus.inbox("n", 0)
    const woken = Effect.race(
      Effect.as(bus.awaitCommand("n", read?.id ?? 0), "n"),
      Effect.as(bus.awaitCommand("m", 0), "m"),
    )
    same((yield* Effect.all([woken, bus.send("m", { type: "pause" })], { concurrency: 2 }))[0], "m")
  }),

  onBus("records each command once when there is no owner", function* (bus, capsule) {
    yield* Effect.scoped(Effect.flatMap(capsule.claim("m"), (owner) => capsule.append(owner, [opening])))
    yield* bus.send("m", { type: "pause" })
    yield* bus.send("m", { type: "cancel" })
    same(
      (yield* capsule.read("m", 1)).map(({ data }) => data),
      yield* bus.inbox("m", 0),
    )
    same((yield* capsule.read("m")).length, 3)
    same(yield* capsule.isOwned("m"), false)
  }),

  onBus("refuses a command for an unknown or an ended mission", function* (bus, capsule) {
    yield* capsule.append(yield* capsule.claim("ended"), [opening, closing])
    for (const id of ["unknown", "ended"]) same(yield* tagOf(bus.send(id, { type: "cancel" })), "RuntimeBusRefused")
  }),
]
