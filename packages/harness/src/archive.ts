import { join } from "node:path"
import { Effect, Schema } from "effect"
import { Capsule, type CapsuleEvent, readMission, readMissions, type Status } from "#core"
import { Baseline } from "#proof"
import { isOver } from "#schemas"
import { isWithin } from "#toolchains"
import { listed, needsPerson } from "#wording"
import { refuse, type Task, type TaskGen } from "./errors.js"
import { asStored, type StoredMission } from "./mission-view.js"
import { MissionId } from "./spec.js"

export const findId = Effect.fnUntraced(function* (prefix: string): TaskGen<MissionId, Capsule> {
  const ids = prefix === "" ? [] : yield* (yield* Capsule).list({ prefix, limit: 100 })
  const [id = "", ...others] = ids.includes(prefix) ? [prefix] : ids
  if (id === "") return yield* refuse("not-found", `There is no mission "${prefix}". Run \`theseus list\` to see them.`)
  if (others.length > 0)
    return yield* refuse("usage", `"${prefix}" could be any of ${listed(ids)}. Type more of the id.`)
  return MissionId.make(id)
})

export const findMission = Effect.fnUntraced(function* (prefix: string): TaskGen<StoredMission, Capsule> {
  const id = yield* findId(prefix)
  return (
    asStored(yield* readMission(id)) ??
    (yield* refuse("not-found", `Mission ${id} is not one on a repository, or its log was altered.`))
  )
})

export const findEnded = Effect.fnUntraced(function* (prefix: string): TaskGen<StoredMission, Capsule> {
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
  /** Only those that wait for a person or for a time, or that ended `unverified` and have no review. */
  readonly needsYou?: boolean | undefined
  /** Words that must all occur in the id, the goal or the folder, in any case. */
  readonly search?: string | undefined
  /** Only missions older than the one with this id. */
  readonly before?: string | undefined
  readonly limit?: number | undefined
}

export const listMissions = Effect.fnUntraced(function* (
  query: MissionQuery = {},
): TaskGen<ReadonlyArray<StoredMission>, Capsule> {
  const { repo = "", limit = Number.POSITIVE_INFINITY } = query
  const capsule = yield* Capsule
  const statuses = query.status && [query.status].flat()
  const words = query.search?.toLowerCase().match(/\S+/g) ?? []
  const wanted = (mission: StoredMission) => {
    const { id, goal, status, spec } = mission
    const pooled = spec.packed !== undefined
    // Only the daemon and the CLI can see who waits for a mission.
    if (query.needsYou && !needsPerson({ ...mission, pooled, unattended: !pooled && !spec.member })) return false
    if (statuses && !statuses.includes(status)) return false
    const folder = join(spec.root, spec.folder)
    return isWithin(repo, folder) && words.every((word) => `${id} ${goal} ${folder}`.toLowerCase().includes(word))
  }
  const open = statuses?.every((status) => ["queued", "running", "waiting", "interrupted"].includes(status))
  const page = repo || statuses || query.needsYou || words.length > 0 ? 200 : Math.min(limit, 200)
  const found: Array<StoredMission> = []
  let before: string | undefined = query.before === undefined ? undefined : yield* findId(query.before)
  do {
    const ids: ReadonlyArray<string> = yield* capsule.list({ open, unsettled: query.needsYou, before, limit: page })
    for (const result of yield* readMissions(ids)) {
      const mission = asStored(result)
      if (mission && wanted(mission)) found.push(mission)
    }
    before = ids[page - 1]
  } while (before !== undefined && found.length < limit)
  return found.slice(0, limit)
})

export const decodeBaseline = (artifact: Uint8Array): Baseline =>
  Schema.decodeSync(Schema.fromJsonString(Baseline))(Buffer.from(artifact).toString())

/** Nothing for a mission that ended before it had one. */
export const storedBaseline = ({ id, opened }: StoredMission): Task<Baseline | undefined, Capsule> =>
  opened
    ? Capsule.use((capsule) => Effect.map(capsule.getArtifact(id, opened.baseline), decodeBaseline))
    : Effect.undefined

export const logOf = (prefix: string, after?: number): Task<ReadonlyArray<CapsuleEvent>, Capsule> =>
  Effect.flatMap(findId(prefix), (id) => Capsule.use((capsule) => capsule.read(id, after)))
