import { Effect } from "effect"
import { Capsule, type CapsuleError, readMission } from "theseus-missions"
import { type MissionsError, refuse } from "./machine.js"
import { asStored, isOver, type StoredMission } from "./mission-view.js"
import type { Baseline } from "./proof/baseline.js"
import { decodeBaseline } from "./repository-mission.js"
import { listed } from "./text.js"

type Reading<A> = Effect.fn.Return<A, MissionsError | CapsuleError, Capsule>

export const findId = Effect.fnUntraced(function* (prefix: string): Reading<string> {
  const ids = prefix === "" ? [] : yield* (yield* Capsule).list(prefix)
  const [id = "", ...others] = ids.includes(prefix) ? [prefix] : ids
  if (id === "") return yield* refuse("not-found", `There is no mission "${prefix}". Run \`theseus list\` to see them.`)
  if (others.length > 0)
    return yield* refuse("usage", `"${prefix}" could be any of ${listed(ids)}. Type more of the id.`)
  return id
})

export const findMission = Effect.fnUntraced(function* (prefix: string): Reading<StoredMission> {
  const id = yield* findId(prefix)
  return asStored(yield* readMission(id)) ?? (yield* refuse("not-found", `Mission ${id} is not one on a repository.`))
})

export const findEnded = Effect.fnUntraced(function* (prefix: string): Reading<StoredMission> {
  const mission = yield* findMission(prefix)
  return isOver(mission)
    ? mission
    : yield* refuse("state", `Mission ${mission.id} has not ended: it is ${mission.status}.`)
})

export const allMissions = Effect.fnUntraced(function* (): Reading<ReadonlyArray<StoredMission>> {
  const results = yield* Effect.forEach(yield* (yield* Capsule).list(), readMission)
  return results.flatMap((result) => asStored(result) ?? [])
})

/** Nothing for a mission that ended before it had one. */
export const baselineOf = Effect.fnUntraced(function* ({ id, opened }: StoredMission): Reading<Baseline | undefined> {
  return opened ? decodeBaseline(yield* (yield* Capsule).getArtifact(id, opened.baseline)) : undefined
})
