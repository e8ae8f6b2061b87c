import { Effect, Layer } from "effect"
import { Capsule, type CapsuleDef, defineCapsule, type ListStanding } from "./capsule.js"
import type { Envelope } from "./commands.js"
import type { StoredEvent } from "./internal/chain.js"
import { defineRuntimeBus, RuntimeBus, type RuntimeBusDef } from "./runtime-bus.js"

const memoryCapsule = (): CapsuleDef => {
  const missions = new Map<string, { epoch: number; owned: boolean; readonly events: Array<StoredEvent> }>()
  const artifacts = new Map<string, Uint8Array>()
  const summaries = new Map<string, string>()
  const standings = new Map<string, ListStanding>()
  return {
    claim: (missionId, force) =>
      Effect.sync(() => {
        const { epoch, owned, events } = missions.get(missionId) ?? { epoch: 0, owned: false, events: [] }
        if (owned && !force) return undefined
        missions.set(missionId, { epoch: epoch + 1, owned: true, events })
        return { epoch: epoch + 1, head: events.at(-1) ?? { seq: 0, hash: "" } }
      }),
    release: ({ missionId, epoch }) =>
      Effect.sync(() => {
        const mission = missions.get(missionId)
        if (mission?.epoch === epoch) mission.owned = false
      }),
    commit: (writes) =>
      Effect.sync(() =>
        writes.map(({ owner, events, summary, standing }) => {
          const mission = missions.get(owner.missionId)
          if (mission?.epoch !== owner.epoch) return false
          mission.events.push(...events)
          if (summary !== undefined) summaries.set(owner.missionId, summary)
          if (standing) standings.set(owner.missionId, standing)
          return true
        }),
      ),
    read: (missionId, after) => Effect.sync(() => missions.get(missionId)?.events.slice(after) ?? []),
    list: ({ prefix = "", open, unsettled, before, limit }) =>
      Effect.sync(() => {
        const ids = [...missions.keys()]
        const older = before === undefined ? ids : ids.slice(0, Math.max(0, ids.indexOf(before)))
        return older
          .filter((id) => id.startsWith(prefix) && missions.get(id)?.events.length)
          .filter((id) => !open || standings.get(id) === "open")
          .filter((id) => !unsettled || standings.get(id) !== "settled")
          .reverse()
          .slice(0, limit)
      }),
    glance: (missionIds) =>
      Effect.sync(() =>
        missionIds
          .flatMap((id) => missions.get(id)?.events.at(-1) ?? [])
          .map(({ missionId, hash }) => ({ missionId, hash, summary: summaries.get(missionId) ?? null })),
      ),
    isOwned: (missionId) => Effect.sync(() => missions.get(missionId)?.owned ?? false),
    putArtifact: (missionId, id, content) =>
      Effect.sync(() => void artifacts.set(`${id}/${missionId}`, Uint8Array.from(content))),
    getArtifact: (missionId, id) => Effect.sync(() => artifacts.get(`${id}/${missionId}`)?.slice()),
  }
}

const memoryInbox = (): RuntimeBusDef => {
  const inboxes = new Map<string, ReadonlyArray<Envelope>>()
  return {
    enqueue: (missionId, command) =>
      Effect.sync(() => {
        const inbox = inboxes.get(missionId) ?? []
        inboxes.set(missionId, [...inbox, { id: inbox.length + 1, command }])
      }),
    newest: (missionIds) =>
      Effect.sync(() => missionIds.map((missionId) => ({ missionId, id: inboxes.get(missionId)?.length ?? 0 }))),
    inbox: (missionId, after) => Effect.sync(() => inboxes.get(missionId)?.slice(after) ?? []),
  }
}

/** A store that lasts as long as its Layer. */
export const inMemory: Layer.Layer<Capsule | RuntimeBus> = Layer.suspend(() =>
  Layer.provideMerge(
    Layer.effect(RuntimeBus, defineRuntimeBus(memoryInbox())),
    Layer.effect(Capsule, defineCapsule(memoryCapsule())),
  ),
)
