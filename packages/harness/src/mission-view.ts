import { join } from "node:path"
import { Predicate } from "effect"
import type { MissionResult } from "theseus-missions"
import type { Closed } from "./close.js"
import { type Findings, noFindings } from "./proof/recorder.js"
import type { Opened } from "./repository-mission.js"
import type { Spec } from "./spec.js"
import { travels } from "./travel/luggage.js"

/** A mission on a repository, as every front end prints it. */
export interface MissionView extends Omit<MissionResult, "spec" | "opened" | "closed">, Findings {
  readonly repo: string
  readonly base: string
  readonly commit: string | null
  readonly branch: string | null
  readonly files: ReadonlyArray<string>
  readonly sandbox: string
  readonly model: string
  /** Whether the workers of a pool run it. */
  readonly pooled: boolean
  /** Where the host works, for a mission that it has opened and that is not over. */
  readonly workspace: string | null
}

/** A mission's result, with what the harness stored in it given its types. */
export interface StoredMission extends Omit<MissionResult, "spec" | "opened" | "closed"> {
  readonly spec: Spec
  readonly opened: Opened | null
  readonly closed: Closed | null
}

/** A program may keep missions of its own in the same store. */
export const asStored = (result: MissionResult | undefined): StoredMission | undefined =>
  Predicate.hasProperty(result?.spec, "kind") && result.spec.kind === "repository"
    ? (result as unknown as StoredMission)
    : undefined

export const isOver = ({ endedAt }: Pick<MissionResult, "endedAt">): boolean => endedAt !== null

export const viewOf = ({ spec, opened, closed, notes, ...result }: StoredMission): MissionView => {
  const { delivery, note = delivery?.note, ...findings }: Closed = closed ?? { delivery: null, ...noFindings }
  const unprotected = `There was no sandbox, so your checkout${spec.holdout.length > 0 ? " and the holdouts were" : " was"} unprotected.`
  return {
    ...result,
    repo: join(spec.root, spec.folder),
    base: spec.base,
    commit: delivery?.commit ?? null,
    branch: delivery?.branch ?? null,
    files: delivery?.files ?? [],
    sandbox: spec.sandbox,
    model: spec.model,
    pooled: travels(spec),
    workspace: isOver(result) ? null : spec.workspace,
    notes: [
      ...notes,
      ...(opened?.notes ?? []),
      ...(note ? [note] : []),
      ...(spec.sandbox === "off" ? [unprotected] : []),
    ],
    ...findings,
  }
}
