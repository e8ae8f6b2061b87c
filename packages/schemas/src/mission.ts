import { Schema } from "effect"
import { Budget, CriterionResult, Evidence, type MissionResult, Reason, Review, Usage, Verdict } from "#core"
import { Challenge } from "./challenge.js"
import { Findings } from "./findings.js"

const Names = Schema.Array(Schema.String)
const TextOrNull = Schema.NullOr(Schema.String)

export const Status: Schema.Codec<MissionResult["status"]> = Schema.Literals([
  ...Verdict.fields.status.literals,
  ...(["queued", "running", "waiting", "interrupted"] as const),
])

/** One mission of a campaign. It has an id once it has begun, and another after each retry. */
export class MemberView extends Schema.Opaque<MemberView>()(
  Schema.Struct({
    name: Schema.String,
    id: TextOrNull,
    status: Schema.Union([Status, Schema.Literals(["pending", "blocked"])]),
    landed: Schema.Boolean,
    /** What holds it up, if anything does. */
    detail: Schema.String,
  }).annotate({ identifier: "Member" }),
) {}

/** What `plan` makes of a goal. */
export class CampaignPlan extends Schema.Opaque<CampaignPlan>()(
  Schema.Struct({ text: Schema.String, missions: Names, notes: Names }).annotate({ identifier: "CampaignPlan" }),
) {}

/** A mission on a repository, as every front end prints it. */
export class MissionView extends Schema.Opaque<MissionView>()(
  Schema.Struct({
    id: Schema.String,
    goal: Schema.String,
    status: Status,
    evidence: Evidence,
    reason: Schema.NullOr(Reason),
    subject: TextOrNull,
    resumesAt: TextOrNull,
    summary: Schema.String,
    criteria: Schema.Array(CriterionResult),
    notes: Names,
    repo: Schema.String,
    base: Schema.String,
    commit: TextOrNull,
    branch: TextOrNull,
    files: Names,
    /** The user's own changes that are part of the base, and so of the branch. */
    uncommitted: Names,
    ...Findings.fields,
    /** `null` where nobody challenged the work. */
    challenge: Schema.NullOr(Challenge),
    sandbox: Schema.String,
    model: Schema.String,
    /** Whether the work was there already, and the mission only proves it. */
    given: Schema.Boolean,
    /** The mission that this is a retry of. */
    follows: TextOrNull,
    /** The last retry of this one. */
    successor: TextOrNull,
    review: Schema.NullOr(Review),
    /** For a campaign: its missions. For one of those: the campaign's id. */
    missions: Schema.NullOr(Schema.Array(MemberView)),
    campaign: TextOrNull,
    /** The flags with which a retry is likely to end better, where they are known. */
    mend: Names,
    /** Whether the workers of a pool run it. */
    pooled: Schema.Boolean,
    /** Whether it waits for a time, and no process is there to go on with it then. */
    unattended: Schema.Boolean,
    /** Where the host works, for a mission that it has opened and that is not over. */
    workspace: TextOrNull,
    usage: Usage,
    createdAt: Schema.String,
    endedAt: TextOrNull,
    runningMillis: Schema.Finite,
  }).annotate({ identifier: "Mission" }),
) {}

export const isOver = ({ endedAt }: Pick<MissionView, "endedAt">): boolean => endedAt !== null

/** From when a mission needs nothing but somebody to run it, in epoch milliseconds. */
export const readyAt = (mission: Pick<MissionView, "status" | "endedAt" | "resumesAt">): number => {
  if (mission.status === "running" || isOver(mission)) return Number.POSITIVE_INFINITY
  if (mission.status !== "waiting") return 0
  return mission.resumesAt === null ? Number.POSITIVE_INFINITY : Date.parse(mission.resumesAt)
}

export class Application extends Schema.Opaque<Application>()(
  Schema.Struct({
    applied: Schema.Boolean,
    /** The files that were changed in the working tree, with any of an earlier apply that was cut short. */
    files: Names,
    /** Why not: `altered`, `unproven`, `superseded`, `empty`, `conflict`, `criteria`, `changed`, `unwritable`, `unfinished` or `commit`. */
    reason: Schema.NullOr(Reason),
    /** The commit that was made, where one was asked for. */
    commit: Schema.optionalKey(Schema.String),
    /** Those that fail on the merged tree, if any do. */
    criteria: Schema.optionalKey(Schema.Array(CriterionResult)),
  }).annotate({ identifier: "Application" }),
) {}

/** What `pr` did. */
export class Publication extends Schema.Opaque<Publication>()(
  Schema.Struct({
    /** The mission whose work it is. With `address`, that is the retry. */
    id: Schema.String,
    pushed: Schema.Boolean,
    branch: TextOrNull,
    /** The pull request, where the remote is a forge that Theseus knows. */
    url: TextOrNull,
    title: Schema.String,
    body: Schema.String,
    notes: Names,
    /** Why not: `unproven`, `empty`, `altered`, `uncommitted`, `foreign`, `closed`, `rejected`, `superseded`, `nothing` or `unchanged`. */
    reason: Schema.NullOr(Reason),
  }).annotate({ identifier: "Publication" }),
) {}

/** What `init` found. */
export class Initialization extends Schema.Opaque<Initialization>()(
  Schema.Struct({
    file: Schema.String,
    /** The file's keys, or `null` if nothing that was tried got the tests to run. */
    settings: Schema.NullOr(Schema.Record(Schema.String, Schema.Union([Schema.String, Names]))),
    text: Schema.String,
    written: Schema.Boolean,
    /** What the checks do with those settings. */
    criteria: Schema.Array(CriterionResult),
    notes: Names,
  }).annotate({ identifier: "Initialization" }),
) {}

export class LoggedEvent extends Schema.Opaque<LoggedEvent>()(
  Schema.Struct({
    missionId: Schema.String,
    seq: Schema.Int,
    at: Schema.String,
    thread: Schema.String,
    type: Schema.TemplateLiteral([Schema.String, ".", Schema.String]),
    data: Schema.Unknown,
    hash: Schema.String,
  }).annotate({ identifier: "Event" }),
) {}

/** Enough to draw a mission of any length, and to follow it on from its last event. */
export class Outline extends Schema.Opaque<Outline>()(
  Schema.Struct({
    budget: Schema.NullOr(Budget),
    continued: Schema.Boolean,
    spending: Schema.Array(Usage).annotate({
      description: "Running totals since the budget was last fresh. A long mission's are thinned out",
    }),
    verdicts: Schema.Array(Schema.Int).annotate({ description: "The seq of each verdict, which ends an attempt" }),
    outputs: Schema.Array(
      Schema.Struct({ name: Schema.String, kind: Schema.String, phase: Schema.String, text: Schema.String }),
    ).annotate({ description: "What each criterion last gave, before the work and after" }),
    events: Schema.Array(LoggedEvent),
  }).annotate({ identifier: "Outline" }),
) {}

/** Of every mission in the store. */
export class Totals extends Schema.Opaque<Totals>()(
  Schema.Struct({
    proven: Schema.Int,
    failed: Schema.Int,
    /** What is known to have been spent, or `null` when that is nothing and some missions are `unpriced`. */
    costUsd: Schema.NullOr(Schema.Finite),
    unpriced: Schema.Int,
    repos: Names,
  }).annotate({ identifier: "Totals" }),
) {}
