import { join, posix } from "node:path"
import { Glob, Option, Schema } from "effect"
import type { MissionResult } from "#core"
import { type Findings, isOver, type MissionView, noFindings } from "#schemas"
import { listed } from "#wording"
import type { Commit } from "#workspace"
import { Closed, MissionId, Opened, type Spec, StoredSpec } from "./spec.js"
/** A mission's result, with what the harness stored in it decoded. */
export interface StoredMission extends Omit<MissionResult, "spec" | "opened" | "closed"> {
  readonly id: MissionId
  readonly spec: Spec
  readonly opened: Opened | null
  readonly closed: Closed | null
}

const decodeOwn = Schema.decodeUnknownOption(
  Schema.Struct({ id: MissionId, spec: StoredSpec, opened: Schema.NullOr(Opened), closed: Schema.NullOr(Closed) }),
)

/** Nothing for a mission of another kind, which a program may keep in the same store. */
export const asStored = (result: MissionResult | undefined): StoredMission | undefined =>
  result && Option.getOrUndefined(Option.map(decodeOwn(result), (own) => ({ ...result, ...own })))

/** The commit that the verdict was about, once the mission has closed on some work. */
export const workOf = ({ spec, closed }: StoredMission): Commit | undefined =>
  spec.given?.commit ?? closed?.delivery?.commit

/** The flags that lift a doubt, for a person who has looked and agrees with the work. */
const mendFor = (
  spec: Spec,
  { reason, evidence }: Pick<MissionResult, "reason" | "evidence">,
  { yardstick }: Findings,
) => {
  if (reason?.kind === "evidence" && evidence !== "none") return ["--require", evidence]
  const files = reason?.kind === "yardstick" ? (yardstick?.files ?? []) : []
  const globs = files.map((path) => Glob.escape(posix.relative(`/${spec.folder}`, `/${path}`)))
  return globs.length === 0 ? [] : [...spec.allowEdit, ...globs].flatMap((glob) => ["--allow-edit", glob])
}

/** Without what only a campaign's missions can say: `showMission` adds that. */
export const viewOf = ({ spec, opened, closed, notes, ...result }: StoredMission): MissionView => {
  const {
    delivery,
    note = delivery?.note,
    challenge,
    mend,
    landed: _,
    ...findings
  }: Closed = closed ?? { delivery: null, ...noFindings }
  const unprotected = `There was no sandbox, so your checkout${spec.holdout.length > 0 ? " and the holdouts were" : " was"} unprotected.`
  const { uncommitted = [] } = spec
  const published = `The branch also holds your uncommitted changes, which pushing it would publish: ${listed(uncommitted)}.`
  return {
    ...result,
    repo: join(spec.root, spec.folder),
    base: spec.base,
    commit: delivery?.commit ?? (spec.given?.isCommitted ? spec.given.commit : null),
    branch: delivery?.branch ?? null,
    files: delivery?.files ?? spec.given?.files ?? [],
    uncommitted,
    sandbox: spec.sandbox,
    model: spec.model,
    given: spec.given !== undefined,
    missions: null,
    campaign: spec.member?.campaign ?? null,
    follows: spec.follows?.id ?? null,
    mend: mend ?? mendFor(spec, result, findings),
    pooled: spec.packed !== undefined,
    unattended: false,
    workspace: isOver(result) ? null : spec.workspace,
    notes: [
      ...notes,
      ...(opened?.notes ?? []),
      ...(note ? [note] : []),
      ...(delivery && uncommitted.length > 0 ? [published] : []),
      ...(result.usage.estimated ? ["The model's server counted no tokens, so they are estimated from the text."] : []),
      ...(spec.sandbox === "off" ? [unprotected] : []),
    ],
    ...findings,
    challenge: challenge ?? null,
  }
}
