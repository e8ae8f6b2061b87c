import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { capsuleContract, runtimeBusContract } from "theseus-missions/testing"
import { scratch } from "../../../test/scratch.js"
import { verifyChain } from "../../core/src/capsule.js"
import { sqlite } from "./sqlite.js"

const newPath = () => join(scratch(), "new folder", "missions.db")
const open = (path, body) =>
  Effect.runPromise(Capsule.use(Effect.fnUntraced(body)).pipe(Effect.scoped, Effect.provide(sqlite({ path }))))
const note = { thread: "main", type: "test.note", data: "kept" }
const append = (path) =>
  open(path, function* (capsule) {
    return yield* capsule.append(yield* capsule.claim("m"), [note])
  })

/** Runs `body` in another process, with `capsule` and `note` in scope. */
const spawn = (path, body) => {
  const program = `import { Effect } from "effect"
    import { Capsule } from "theseus-missions"
    import { sqlite } from "theseus-missions/store"
    const note = ${JSON.stringify(note)}
    await Effect.runPromise(Capsule.use(Effect.fnUntraced(function* (capsule) { ${body} }))
      .pipe(Effect.scoped, Effect.provide(sqlite({ path: ${JSON.stringify(path)} }))))`
  return Bun.spawn([process.execPath, "-e", program], { cwd: join(import.meta.dir, "../../.."), env: {} })
}

for (const contract of [...capsuleContract, ...runtimeBusContract]) {
  test(`on SQLite: ${contract.name}`, () =>
    Effect.runPromise(Effect.provide(contract.test, sqlite({ path: newPath() }))))
}

test("an owner in another process is respected by any path, and replaced the moment it is killed", async () => {
  const path = newPath()
  const child = spawn(
    path,
    `yield* capsule.append(yield* capsule.claim("m"), [note]); console.log("held"); yield* Effect.sleep("1 minute")`,
  )
  await child.stdout.getReader().read()
  const link = join(scratch(), "link.db")
  symlinkSync(path, link)
  await expect(append(link)).rejects.toMatchObject({ _tag: "CapsuleOwned" })

  child.kill("SIGKILL")
  await child.exited
  expect((await append(path))[0].seq).toBe(2)
})

test("processes that create one store at once all get their events in", async () => {
  const path = newPath()
  const body = (id) =>
    `const owner = yield* capsule.claim("${id}"); for (let n = 0; n < 20; n++) yield* capsule.append(owner, [note])`
  expect(await Promise.all(["a", "b", "c"].map((id) => spawn(path, body(id)).exited))).toEqual([0, 0, 0])
  await open(path, function* (capsule) {
    for (const id of ["a", "b", "c"]) expect(yield* Effect.tap(capsule.read(id), verifyChain)).toHaveLength(20)
  })
})

test("appends that arrive together share a commit", async () => {
  const path = newPath()
  await open(path, function* (capsule) {
    const owners = yield* Effect.forEach(
      Array.from({ length: 100 }, (_, n) => `m${n}`),
      (id) => capsule.claim(id),
    )
    using db = new Database(path)
    db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    yield* Effect.forEach(owners, (owner) => capsule.append(owner, [note]), { concurrency: "unbounded" })
    // A commit writes at least one frame, so separate commits would leave a hundred or more.
    expect(db.query("PRAGMA wal_checkpoint").get().log).toBeLessThan(50)
  })
})

test.each([
  ["an edited event", "UPDATE events SET data = '\"forged\"' WHERE seq = 1"],
  ["a removed event", "DELETE FROM events WHERE seq = 1"],
])("%s breaks the chain", async (_, damage) => {
  const path = newPath()
  await append(path)
  await append(path)
  using db = new Database(path)
  db.run(damage)
  const verified = open(path, function* (capsule) {
    yield* verifyChain(yield* capsule.read("m"))
  })
  await expect(verified).rejects.toMatchObject({ _tag: "CapsuleCorrupt" })
})

test("a newer format is refused", async () => {
  const path = newPath()
  await append(path)
  using db = new Database(path)
  db.run("INSERT INTO migrations (migration_id, name) VALUES (99, 'future')")
  await expect(append(path)).rejects.toThrow(/format 99.*Upgrade Theseus/)
})

test("a file that is no database is named, and left as it is", async () => {
  const path = join(scratch(), "notes.txt")
  writeFileSync(path, "my notes\n".repeat(100))
  await expect(append(path)).rejects.toThrow(`${path} cannot be used: file is not a database`)
  expect(readFileSync(path, "utf8")).toBe("my notes\n".repeat(100))
})

test("two stores of one process share a file, however large their commits", async () => {
  const path = join(scratch(), "shared.db")
  const drafts = Array(400).fill({ thread: "main", type: "test.note", data: null })
  const fill = (id) =>
    Capsule.use((capsule) =>
      Effect.flatMap(capsule.claim(id), (owner) => Effect.replicateEffect(capsule.append(owner, drafts), 3)),
    ).pipe(Effect.scoped, Effect.provide(sqlite({ path })), Effect.runPromise)
  expect((await Promise.all([fill("a"), fill("b")])).map((appends) => appends.flat().length)).toEqual([1200, 1200])
})
