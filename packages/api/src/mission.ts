import { Schema } from "effect"
import { evidenceLevels, type Status as MissionStatus } from "theseus-missions"

const Strings = Schema.Array(Schema.String)
const TextOrNull = Schema.NullOr(Schema.String)
const Outcome = Schema.NullOr(Schema.Literals(["pass", "fail", "flaky"]))
const Reason = Schema.NullOr(Schema.Struct({ kind: Schema.String, message: Schema.String }))

export const Status: Schema.Codec<MissionStatus> = Schema.Literals([
  "done",
  "failed",
  "unverified",
  "cancelled",
  "queued",
  "running",
  "waiting",
  "interrupted",
])

/** A mission on a repository, as the CLI's `--json` prints it. */
export class Mission extends Schema.Opaque<Mission>()(
  Schema.Struct({
    id: Schema.String,
    goal: Schema.String,
    status: Status,
    evidence: Schema.Literals(evidenceLevels),
    reason: Reason,
    subject: TextOrNull,
    resumesAt: TextOrNull,
    summary: Schema.String,
    criteria: Schema.Array(
      Schema.Struct({
        name: Schema.String,
        kind: Schema.String,
        before: Outcome,
        after: Outcome,
        detail: Schema.String,
      }),
    ),
    notes: Strings,
    repo: Schema.String,
    base: Schema.String,
    commit: TextOrNull,
    branch: TextOrNull,
    files: Strings,
    testsAdded: Strings,
    testsRemoved: Strings,
    yardstick: Schema.NullOr(Schema.Struct({ files: Strings, tests: Strings, diff: Schema.String })),
    sandbox: Schema.String,
    model: Schema.String,
    pooled: Schema.Boolean,
    workspace: TextOrNull,
    usage: Schema.Struct({
      steps: Schema.Int,
      inputTokens: Schema.Finite,
      outputTokens: Schema.Finite,
      cachedTokens: Schema.Finite,
      costUsd: Schema.NullOr(Schema.Finite),
    }),
    createdAt: Schema.String,
    endedAt: TextOrNull,
    runningMillis: Schema.Finite,
  }).annotate({ identifier: "Mission" }),
) {}

const text = Schema.optionalKey(Schema.String)
const list = Schema.optionalKey(Strings)
const count = Schema.optionalKey(Schema.Int)

/** The keys of a mission file. The daemon has no current folder, so `repo` must be absolute. */
export class MissionRequest extends Schema.Opaque<MissionRequest>()(
  Schema.Struct({
    goal: Schema.String,
    repo: Schema.String.check(Schema.isPattern(/^\//, { message: "Expected an absolute path" })),
    model: text,
    check: list,
    holdout: list,
    judge: list,
    require: Schema.optionalKey(Schema.Literals(evidenceLevels)),
    protect: list,
    "allow-edit": list,
    "known-failing": list,
    setup: text,
    copy: list,
    sandbox: Schema.optionalKey(Schema.Literals(["required", "off"])),
    network: Schema.optionalKey(Schema.Boolean),
    "ask-before": Schema.optionalKey(
      Schema.Array(
        Schema.Union([
          Schema.Literals(["fs.read", "fs.write", "shell.exec"]),
          Schema.TemplateLiteral(["mcp.", Schema.String]),
        ]),
      ),
    ),
    attempts: count,
    "max-steps": count,
    "max-tokens": count,
    "max-cost": Schema.optionalKey(Schema.Finite),
    timeout: text,
    "check-timeout": text,
    "context-tokens": count,
  }).annotate({ identifier: "MissionRequest" }),
) {}

export class Application extends Schema.Opaque<Application>()(
  Schema.Struct({ applied: Schema.Boolean, files: Strings, reason: Reason }).annotate({
    identifier: "Application",
  }),
) {}

export class Event extends Schema.Opaque<Event>()(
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

export class TextDelta extends Schema.Opaque<TextDelta>()(
  Schema.Struct({
    type: Schema.Literal("model.delta"),
    missionId: Schema.String,
    thread: Schema.String,
    text: Schema.String,
  }).annotate({ identifier: "TextDelta" }),
) {}
