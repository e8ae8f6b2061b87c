import { Database } from "bun:sqlite"
import { Effect, type Scope } from "effect"
import type { CapsuleDef, CapsuleError, CapsuleWrite, Command, Head, RuntimeBusDef } from "#core"
import type { Presence } from "./presence.js"

type OwnerSide = Pick<CapsuleDef, "claim" | "release" | "commit" | "isOwned"> & Pick<RuntimeBusDef, "inbox">

/**
 * What an owner does at every step, as prepared statements on a connection of its own. Through `SqlClient` these were
 * most of a step's cost. Each transaction is also one synchronous call, so no fiber can yield while it holds the lock.
 */
export const ownerSide = Effect.fnUntraced(function* (
  path: string,
  presence: Presence,
  unavailable: (cause: unknown) => CapsuleError,
): Effect.fn.Return<OwnerSide, CapsuleError, Scope.Scope> {
  const attempt = <A>(work: () => A) => Effect.try({ try: work, catch: unavailable })
  const db = yield* Effect.acquireRelease(
    attempt(() => new Database(path)),
    (db) => Effect.sync(() => db.close()),
  )
  yield* attempt(() => db.run("PRAGMA busy_timeout = 30000; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"))

  const ownership = (missionId: string) =>
    db
      .query<{ epoch: number; owner: string | null; ended: number }, [string]>(
        "SELECT epoch, owner, ended FROM missions WHERE id = ?",
      )
      .get(missionId) ?? { epoch: 0, owner: null, ended: 0 }
  const isLive = ({ owner }: { readonly owner: string | null }) => owner !== null && presence.isAlive(owner)

  // A power cut ends every owner, so who owns what need not survive one. The next commit syncs it anyway.
  const unsynced = <A>(work: () => A) =>
    attempt(() => {
      db.run("PRAGMA synchronous = NORMAL")
      try {
        return work()
      } finally {
        db.run("PRAGMA synchronous = FULL")
      }
    })

  const claim = db.transaction((missionId: string, force: boolean, self: string) => {
    const held = ownership(missionId)
    if (!force && isLive(held)) return undefined
    const epoch = held.epoch + 1
    db.query(`INSERT INTO missions (id, epoch, owner) VALUES (?, ?, ?)
      ON CONFLICT (id) DO UPDATE SET epoch = excluded.epoch, owner = excluded.owner`).run(missionId, epoch, self)
    const head = db.query<Head, [string]>("SELECT seq, hash FROM events WHERE mission_id = ? ORDER BY seq DESC LIMIT 1")
    return { epoch, head: head.get(missionId) ?? { seq: 0, hash: "" } }
  })

  const write = ({ owner, events, summary, standing }: CapsuleWrite): boolean => {
    const held = ownership(owner.missionId)
    if (held.epoch !== owner.epoch) return false
    if (standing && (held.ended || standing !== "open"))
      db.query("UPDATE missions SET ended = ?, in_doubt = ? WHERE id = ?").run(
        standing !== "open",
        standing === "in doubt",
        owner.missionId,
      )
    const insert = db.query(
      "INSERT INTO events (mission_id, seq, at, thread, type, data, hash) VALUES (?, ?, ?, ?, ?, ?, ?)",
    )
    for (const { missionId, seq, at, thread, type, data, hash } of events)
      insert.run(missionId, seq, at, thread, type, data, hash)
    if (summary !== undefined)
      db.query("REPLACE INTO summaries (mission_id, summary) VALUES (?, ?)").run(owner.missionId, summary)
    return true
  }
  const commit = db.transaction((writes: ReadonlyArray<CapsuleWrite>) => writes.map(write))

  return {
    claim: (missionId, force) =>
      Effect.flatMap(presence.self, (self) => unsynced(() => claim.immediate(missionId, force, self))),
    release: ({ missionId, epoch }) =>
      unsynced(
        () => void db.query("UPDATE missions SET owner = NULL WHERE id = ? AND epoch = ?").run(missionId, epoch),
      ),
    commit: (writes) => attempt(() => commit.immediate(writes)),
    isOwned: (missionId) => attempt(() => isLive(ownership(missionId))),
    inbox: (missionId, after) =>
      attempt(() =>
        db
          .query<{ id: number; command: string }, [string, number]>(
            "SELECT id, command FROM commands WHERE mission_id = ? AND id > ? ORDER BY id",
          )
          .all(missionId, after)
          .map(({ id, command }) => ({ id, command: JSON.parse(command) as Command })),
      ),
  }
})
