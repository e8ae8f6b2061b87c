import { join } from "node:path"
import { Effect } from "effect"
import { Capsule, type CapsuleError, readMission, readMissions, type Status } from "theseus-missions"
import { type MissionsError, refuse } from "./machine.js"
import { asStored, isOver, type StoredMission } from "./mission-view.js"
import { isWithin } from "./paths.js"
import type { Baseline } from "./proof/baseline.js"
import { decodeBaseline } from "./repository-mission.js"
import { listed } from "./text.js"

type Reading<A> = Effect.fn.Return<A, MissionsError | CapsuleError, Capsule>

export const findId = Effect.fnUntraced(function* (prefix: string): Reading<string> {
  const ids = prefix === "" ? [] : yield* (yield* Capsule).list({ prefix, limit: 100 })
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

export interface MissionQuery {
  /** An absolute path: only the missions in this folder, or below it. */
  readonly repo?: string | undefined
  /** Only those with this status, or one of these. */
  readonly status?: Status | ReadonlyArray<Status> | undefined
  /** Words that must all occur in the id, the goal or the folder, in any case. */
  readonly search?: string | undefined
  /** Only missions older than the one with this id. */
  readonly before?: string | undefined
  readonly limit?: number | undefined
}

export const listMissions = Effect.fnUntraced(function* (
  query: MissionQuery = {},
): Reading<ReadonlyArray<StoredMission>> {
  const { repo = "", limit = Number.POSITIVE_INFINITY } = query
  const capsule = yield* Capsule
  const statuses = query.status && [query.status].flat()
  const words = query.search?.toLowerCase().match(/\S+/g) ?? []
  const wanted = ({ id, goal, status, spec }: StoredMission) => {
    if (statuses && !statuses.includes(status)) return false
    const folder = join(spec.root, spec.folder)
    return isWithin(repo, folder) && words.every((word) => `${id} ${goal} ${folder}`.toLowerCase().includes(word))
  }
  const open = statuses?.every((status) => ["queued", "running", "waiting", "interrupted"].includes(status))
  const page = repo || statuses || words.length > 0 ? 200 : Math.min(limit, 200)
  const found: Array<StoredMission> = []
  let before = query.before === undefined ? undefined : yield* findId(query.before)
  do {
    const ids: ReadonlyArray<string> = yield* capsule.list({ open, before, limit: page })
    for (const result of yield* readMissions(ids)) {
      const mission = asStored(result)
      if (mission && wanted(mission)) found.push(mission)
    }
    before = ids[page - 1]
  } while (before !== undefined && found.length < limit)
  return found.slice(0, limit)
})

/** Nothing for a mission that ended before it had one. */
export const baselineOf = Effect.fnUntraced(function* ({ id, opened }: StoredMission): Reading<Baseline | undefined> {
  return opened ? decodeBaseline(yield* (yield* Capsule).getArtifact(id, opened.baseline)) : undefined
})
