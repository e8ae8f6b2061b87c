import { Context, DateTime, Effect, Exit, Option, Schema, type Scope } from "effect"
import type { CapsuleEvent, EventData, EventDraft } from "./events.js"
import { exceeds, type Head, hashText, link, type StoredEvent, sha256 } from "./internal/chain.js"
import { grouped } from "./internal/group-commit.js"

/** Each mission's append-only log, plus artifacts for large content. */
export interface Capsule {
  /** Makes the caller the one writer until the scope closes. `force` displaces a live owner. */
  claim(missionId: string, options?: { readonly force?: boolean }): Effect.Effect<Owner, CapsuleError, Scope.Scope>
  /** Stores all the drafts or none, and returns once they are on disk. Data over 16 MiB is a defect: use an artifact. */
  append(owner: Owner, drafts: ReadonlyArray<EventDraft>): Effect.Effect<ReadonlyArray<CapsuleEvent>, CapsuleError>
  read(missionId: string, after?: number): Effect.Effect<ReadonlyArray<CapsuleEvent>, CapsuleError>
  /** Returns the artifact's id, which is the SHA-256 of its content. */
  putArtifact(missionId: string, content: Uint8Array): Effect.Effect<string, CapsuleError>
  getArtifact(missionId: string, id: string): Effect.Effect<Uint8Array, CapsuleError>
  /** The ids of the missions that have events, newest first. */
  list(query?: CapsuleQuery): Effect.Effect<ReadonlyArray<string>, CapsuleError>
  isOwned(missionId: string): Effect.Effect<boolean, CapsuleError>
  /** Keeps one JSON value beside the log, in place of the last. It is a cache: the log alone is the truth. */
  summarize(owner: Owner, summary: unknown): Effect.Effect<void, CapsuleError>
  /** Where each of these missions stands, in the order given, without reading its log. One with no events is left out. */
  glance(missionIds: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Glance>, CapsuleError>
}

export const Capsule: Context.Service<Capsule, Capsule> = Context.Service("theseus/Capsule")

export interface CapsuleQuery {
  readonly prefix?: string | undefined
  /** Leaves out the missions that have ended, as `CapsuleWrite.standing` says. Readers allow for a backend that keeps some in. */
  readonly open?: boolean | undefined
  /** The same, but keeps those that are in doubt. */
  readonly unsettled?: boolean | undefined
  /** Only missions older than the one with this id. */
  readonly before?: string | undefined
  readonly limit?: number | undefined
}

export interface Glance<Summary = unknown> {
  readonly missionId: string
  /** Of the last event. */
  readonly hash: string
  readonly summary: Summary | null
}

export interface Owner {
  readonly missionId: string
  readonly epoch: number
}

/** Another live owner holds the mission. */
export class CapsuleOwned extends Schema.TaggedError<CapsuleOwned>()("CapsuleOwned", { message: Schema.String }) {}

/** The writer is no longer the owner. */
export class CapsuleFenced extends Schema.TaggedError<CapsuleFenced>()("CapsuleFenced", { message: Schema.String }) {}

/** What is stored is not what was written. */
export class CapsuleCorrupt extends Schema.TaggedError<CapsuleCorrupt>()("CapsuleCorrupt", {
  message: Schema.String,
}) {}

/** The storage cannot be opened, read or written. */
export class CapsuleUnavailable extends Schema.TaggedError<CapsuleUnavailable>()("CapsuleUnavailable", {
  message: Schema.String,
}) {}

export type CapsuleError = CapsuleOwned | CapsuleFenced | CapsuleCorrupt | CapsuleUnavailable

/** The few operations that a storage backend provides. */
export interface CapsuleDef extends Pick<Capsule, "isOwned"> {
  /** Atomically raises the epoch and notes the owner. Returns nothing if a live owner holds it and `force` is off. */
  claim(missionId: string, force: boolean): Effect.Effect<{ epoch: number; head: Head } | undefined, CapsuleError>
  /** Does nothing if the epoch has moved on. */
  release(owner: Owner): Effect.Effect<void, CapsuleError>
  /** One synced transaction. Stores each write whose epoch is current, and says for each whether it was. */
  commit(writes: ReadonlyArray<CapsuleWrite>): Effect.Effect<ReadonlyArray<boolean>, CapsuleError>
  read(missionId: string, after: number): Effect.Effect<ReadonlyArray<StoredEvent>, CapsuleError>
  list(query: CapsuleQuery): Effect.Effect<ReadonlyArray<string>, CapsuleError>
  /** SHA-256 in hex. Without it Web Crypto is used, which costs a trip to another thread for every event. */
  sha256?(text: string): string
  /** In any order. */
  glance(missionIds: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<Glance<string>>, CapsuleError>
  putArtifact(missionId: string, id: string, content: Uint8Array): Effect.Effect<void, CapsuleError>
  getArtifact(missionId: string, id: string): Effect.Effect<Uint8Array | undefined, CapsuleError>
}

export interface CapsuleWrite {
  readonly owner: Owner
  readonly events: ReadonlyArray<StoredEvent>
  /** JSON text that replaces the mission's summary. */
  readonly summary?: string | undefined
  /** As of the last of the events, for `list` to go by. */
  readonly standing?: ListStanding | undefined
}

/** A mission is in doubt from when it ends `unverified` until it has a review. */
export type ListStanding = "open" | "in doubt" | "settled"

const standingAfter = ({ type, data }: Pick<StoredEvent, "type" | "data">): ListStanding => {
  if (type !== "mission.close" && type !== "mission.review") return "open"
  const { status, review }: Partial<EventData["mission.review"]> = JSON.parse(data) ?? {}
  return status === "unverified" && !review ? "in doubt" : "settled"
}

interface Append extends Omit<CapsuleWrite, "events" | "standing"> {
  readonly drafts: ReadonlyArray<Pick<StoredEvent, "thread" | "type" | "data">>
}

/** Adds numbering, the hash chain and group commit to a backend. */
export const defineCapsule = Effect.fnUntraced(function* (
  backend: CapsuleDef,
): Effect.fn.Return<Capsule, never, Scope.Scope> {
  const heads = new Map<Owner, Head>()

  const commit = Effect.fnUntraced(function* (appends: ReadonlyArray<Append>) {
    const at = DateTime.formatIso(yield* DateTime.now)
    const staged = new Map<Owner, Head>()
    const writes: Array<CapsuleWrite> = []
    for (const { owner, drafts, summary } of appends) {
      let head = staged.get(owner) ?? heads.get(owner)
      const events: Array<StoredEvent> = []
      for (const { thread, type, data } of drafts) {
        if (!head) break
        const event = { missionId: owner.missionId, seq: head.seq + 1, at, thread, type, data, hash: "" }
        const text = link(head.hash, event)
        event.hash = backend.sha256?.(text) ?? (yield* hashText(text))
        events.push(event)
        head = { seq: event.seq, hash: event.hash }
        staged.set(owner, head)
      }
      const last = events.at(-1)
      writes.push({ owner, events, summary, standing: last && standingAfter(last) })
    }
    const stored = yield* backend.commit(writes)
    return writes.map(({ owner, events }, index): Exit.Exit<ReadonlyArray<StoredEvent>, CapsuleError> => {
      const head = staged.get(owner) ?? heads.get(owner)
      if (!stored[index] || !head) return Exit.fail(fenced(owner))
      if (heads.has(owner)) heads.set(owner, head)
      return Exit.succeed(events)
    })
  })
  const enqueue = yield* grouped(commit, () => new CapsuleUnavailable({ message: "The store is closed." }))

  const claim = Effect.fnUntraced(function* (missionId: string, force: boolean) {
    const claimed = yield* backend.claim(missionId, force)
    if (!claimed) return yield* new CapsuleOwned({ message: `Mission ${missionId} is already being run.` })
    const owner: Owner = { missionId, epoch: claimed.epoch }
    heads.set(owner, claimed.head)
    return owner
  })

  // A release that fails only leaves the mission looking owned until this process ends.
  const release = (owner: Owner) =>
    Effect.suspend(() => {
      heads.delete(owner)
      return Effect.ignore(backend.release(owner))
    })

  return {
    claim: (missionId, options) => Effect.acquireRelease(claim(missionId, options?.force ?? false), release),
    append: Effect.fnUntraced(function* (owner, drafts) {
      if (drafts.length === 0) return []
      // Serialized here, so that one caller's bad data cannot fail the whole group.
      const texts = drafts.map(({ thread, type, data }) => ({ thread, type, data: JSON.stringify(data ?? null) }))
      const huge = texts.find(({ data }) => exceeds(data, 16 * 2 ** 20))
      if (huge) return yield* Effect.die(new RangeError(`A ${huge.type} event is larger than the limit of 16 MiB.`))
      return yield* Effect.flatMap(enqueue({ owner, drafts: texts }), parse)
    }),
    read: (missionId, after = 0) => Effect.flatMap(backend.read(missionId, after), parse),
    putArtifact: (missionId, content) =>
      Effect.tap(sha256(content), (id) => backend.putArtifact(missionId, id, content)),
    getArtifact: Effect.fnUntraced(function* (missionId, id) {
      const content = yield* backend.getArtifact(missionId, id)
      if (content && (yield* sha256(content)) === id) return content
      return yield* new CapsuleCorrupt({ message: `Artifact ${id} of mission ${missionId} is missing or altered.` })
    }),
    list: (query = {}) => backend.list(query),
    isOwned: (missionId) => backend.isOwned(missionId),
    summarize: (owner, summary) => Effect.asVoid(enqueue({ owner, drafts: [], summary: JSON.stringify(summary) })),
    glance: Effect.fnUntraced(function* (missionIds) {
      const found = missionIds.length === 0 ? [] : yield* backend.glance(missionIds)
      const byId = new Map(found.map((glance) => [glance.missionId, glance]))
      return missionIds
        .flatMap((id) => byId.get(id) ?? [])
        .map((glance) => ({ ...glance, summary: Option.getOrNull(parseSummary(glance.summary ?? "null")) }))
    }),
  }
})

/** Succeeds when the events are a whole, unaltered chain from seq 1. */
export const verifyChain = Effect.fnUntraced(function* (
  events: ReadonlyArray<CapsuleEvent>,
): Effect.fn.Return<void, CapsuleCorrupt> {
  let previous = ""
  for (const [index, event] of events.entries()) {
    const expected = yield* hashText(link(previous, { ...event, seq: index + 1, data: JSON.stringify(event.data) }))
    if (event.hash !== expected || event.seq !== index + 1) {
      const message = `The log of mission ${event.missionId} was altered: its hash chain breaks at event ${index + 1}.`
      return yield* new CapsuleCorrupt({ message })
    }
    previous = expected
  }
})

const fenced = ({ missionId }: Owner): CapsuleFenced =>
  new CapsuleFenced({ message: `Mission ${missionId} is no longer this writer's to run.` })

const parseSummary = Option.liftThrowable((text: string): unknown => JSON.parse(text))

const parse = (events: ReadonlyArray<StoredEvent>): Effect.Effect<ReadonlyArray<CapsuleEvent>, CapsuleCorrupt> =>
  Effect.try({
    try: () => events.map((event) => ({ ...event, data: JSON.parse(event.data) as unknown })),
    catch: () => new CapsuleCorrupt({ message: `The log of mission ${events[0]?.missionId} holds invalid JSON.` }),
  })
