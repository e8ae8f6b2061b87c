import { Effect, Record, Schema, Struct } from "effect"
import { type Command, defineTool, ToolInputError } from "theseus-missions"
import { Application, Event, Mission, MissionRequest, Status } from "theseus-missions/api"
import { Missions, MissionsError, type MissionView, missionOptions, withoutHoldouts } from "theseus-missions/harness"
import type { ServedTool, ToolHints } from "theseus-missions/mcp"
import { MissionQueue } from "../queue.js"
import { fitted, Outcome, outcomeOf, pageOf, pageSize } from "./outcome.js"
import { citeRule, findRules, proposeRule } from "./rule-tools.js"

type DaemonTool = ServedTool<Missions | MissionQueue>

const described = <S extends Schema.Top>(schema: S, description: string) => schema.annotate({ description })
const optional = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(described(schema, description))
const from = (minimum: number, maximum = Number.MAX_SAFE_INTEGER) =>
  Schema.Int.check(Schema.isBetween({ minimum, maximum }))

const id = described(Schema.String, "The mission's id")

/** Nothing but `apply` touches the user's files. A field that the tool does not have is refused, never ignored. */
const served = (tool: DaemonTool, { annotations, ...hints }: ToolHints): DaemonTool => ({
  ...tool,
  mcp: { ...hints, annotations: { destructiveHint: false, openWorldHint: false, ...annotations } },
  decode: (raw) => {
    const fields = Object.keys(tool.inputSchema.properties ?? {})
    const unknown = Object.keys(raw ?? {}).find((key) => !fields.includes(key))
    if (unknown === undefined) return tool.decode(raw)
    const message = `${tool.name} has no "${unknown}". It takes: ${fields.join(", ")}.`
    return Effect.fail(new ToolInputError({ tool: tool.name, message }))
  },
})

const alwaysLoad = { "anthropic/alwaysLoad": true }
const readonly = { mutation: "readonly" } as const

const flags = Record.mapEntries(
  Struct.omit(MissionRequest.fields, ["goal", "repo", "setup", "copy", "network", "sandbox"]),
  (field, key) => [
    key.replaceAll("-", "_"),
    optional(field.schema, missionOptions[key].description.replace("; repeat for more", "")),
  ],
)

const Request = Schema.Struct({
  goal: described(Schema.String, "The whole task, for somebody who has seen nothing of your conversation"),
  repo: described(MissionRequest.fields.repo, "The absolute path of the repository, or of a folder in it"),
  idempotency_key: optional(
    Schema.NonEmptyString,
    "Any unique text. A retry with the same key returns the same mission",
  ),
  ...flags,
})

const enqueue = ({ idempotency_key: key, ...input }: typeof Request.Type, hosted: boolean) => {
  const request = Record.mapKeys(input, (name) => name.replaceAll("_", "-"))
  return MissionQueue.use((queue) => queue.submit(request, { key, caller: "model", hosted }))
}

const dispatch = defineTool({
  name: "dispatch",
  description:
    "Hand a coding task to a separate agent, which works in a private clone of the repository. Theseus, not that agent, then runs the checks on its commit and decides whether it is done. Returns at once: follow it with `wait`. For proof, give a `check` that FAILS NOW and passes when the goal is met. Limits can be lowered, never raised.",
  input: Request,
  output: Outcome,
  failure: MissionsError,
  execute: (request) => Effect.map(enqueue(request, false), outcomeOf),
})

/** Below the minute after which a host gives up on a call. */
const afterChecks = ({ id }: MissionView) => MissionQueue.use((queue) => Effect.map(queue.wait(id, 45), outcomeOf))

const open = defineTool({
  name: "open",
  description:
    "Do a coding task yourself, and have Theseus prove it. Freezes the criteria, runs the checks on the repository as it is, and returns a private clone as `workspace`. Work there, never in `repo`, and then call `submit`. For proof, give a `check` that FAILS NOW. It takes no holdout, and needs a model only for `judge`.",
  input: Request,
  output: Outcome,
  failure: MissionsError,
  execute: (request) => Effect.flatMap(enqueue(request, true), afterChecks),
})

const submit = defineTool({
  name: "submit",
  description:
    "Have the files in an opened mission's `workspace` committed and checked in a clean copy. Returns the verdict, or what is still wrong while attempts are left. Only status `done` means proven.",
  input: Schema.Struct({
    id,
    summary: optional(
      Schema.String.check(Schema.isMaxLength(100_000)),
      "What you changed, or the answer if the task was a question",
    ),
  }),
  output: Outcome,
  failure: MissionsError,
  execute: ({ id, summary = "" }) =>
    MissionQueue.use((queue) => Effect.flatMap(queue.handIn(id, summary), afterChecks)),
})

const wait = defineTool({
  name: "wait",
  description:
    "Wait for a mission. Returns it when it ends or needs a person, or else at the timeout; then call again. Only status `done` means proven. Do as `next` says.",
  input: Schema.Struct({
    id,
    timeout_seconds: optional(
      Schema.Finite.check(Schema.isBetween({ minimum: 0, maximum: 50 })),
      "Default 50. 0 just looks",
    ),
  }),
  output: Outcome,
  failure: MissionsError,
  meta: readonly,
  execute: ({ id, timeout_seconds = 50 }) =>
    MissionQueue.use((queue) => Effect.map(queue.wait(id, timeout_seconds), outcomeOf)),
})

const rowFields = ["id", "status", "evidence", "reason", "goal", "repo", "branch", "createdAt"] as const

const list = defineTool({
  name: "list",
  description: "List missions, newest first. For more, pass `next_before` as `before`.",
  input: Schema.Struct({
    repo: optional(MissionRequest.fields.repo, "Only those in this absolute path"),
    status: Schema.optionalKey(Status),
    before: optional(Schema.String, "Only those older than this mission"),
    limit: optional(from(1, 100), "Default 20"),
  }),
  output: Schema.Struct({
    missions: Schema.Array(Schema.Struct(Struct.pick(Mission.fields, rowFields))),
    next_before: Schema.NullOr(Schema.String),
  }),
  failure: MissionsError,
  meta: readonly,
  execute: Effect.fnUntraced(function* (query) {
    const { missions, next } = yield* (yield* MissionQueue).list(query)
    const page = pageOf(missions.map((mission) => fitted(Struct.pick(withoutHoldouts(mission), rowFields), 700)))
    return { missions: page, next_before: page.length < missions.length ? (page.at(-1)?.id ?? null) : next }
  }),
})

const log = defineTool({
  name: "log",
  description: "A mission's events, oldest first, with long texts cut. For more, pass `next_after` as `after`.",
  input: Schema.Struct({ id, after: optional(from(0), "Only events after this seq") }),
  output: Schema.Struct({
    events: Schema.Array(Schema.Struct(Struct.omit(Event.fields, ["missionId", "hash"]))),
    next_after: Schema.NullOr(Schema.Int),
  }),
  failure: MissionsError,
  meta: readonly,
  execute: Effect.fnUntraced(function* ({ id, after }) {
    const missions = yield* Missions
    const rest = yield* missions.log(id, after)
    // Where there is a holdout, only the conversation is shown, since the agent itself has seen that much.
    const discreet = (yield* missions.show(id)).criteria.some(({ kind }) => kind === "holdout")
    const shown = (type: string, data: unknown) =>
      discreet && !/^(message|model|tool)\./.test(type) ? null : excerpt(data)
    const events = pageOf(
      rest.slice(0, 200).map(({ seq, at, thread, type, data }) => ({ seq, at, thread, type, data: shown(type, data) })),
    )
    return { events, next_after: events.length < rest.length ? (events.at(-1)?.seq ?? null) : null }
  }),
})

/** Data can be too wide for `fitted`, with any number of keys. */
const excerpt = (data: unknown): unknown => {
  const cut = fitted(data, 2000)
  return JSON.stringify(cut).length <= 4000 ? cut : fitted(JSON.stringify(data), 2000)
}

const diff = defineTool({
  name: "diff",
  description:
    "A mission's change as a patch; while it runs, the work so far. For more, pass `next_offset` as `offset`.",
  input: Schema.Struct({ id, offset: optional(from(0), "In characters") }),
  output: Schema.Struct({ diff: Schema.String, next_offset: Schema.NullOr(Schema.Int) }),
  failure: MissionsError,
  meta: readonly,
  execute: Effect.fnUntraced(function* ({ id, offset = 0 }) {
    const patch = Buffer.from(yield* (yield* Missions).diff(id)).toString()
    // By whole lines, but for one that is very long. A piece never ends inside a character.
    const pieces = patch.slice(offset, offset + 2 * pageSize).match(/[^\n]{1,1000}\n?|\n/gu) ?? []
    const page = pageOf(pieces).join("")
    return { diff: page, next_offset: offset + page.length < patch.length ? offset + page.length : null }
  }),
})

const control = defineTool({
  name: "control",
  description:
    "Step in on a mission. steer: tell the agent `text` while it works. answer: reply to its question with `text`. pause, resume. cancel: stop it, keeping the work so far. continue: reopen an ended mission with `text` as feedback.",
  input: Schema.Struct({
    id,
    action: Schema.Literals(["steer", "answer", "pause", "resume", "cancel", "continue"]),
    text: optional(Schema.String, "For steer, answer and continue"),
  }),
  output: Outcome,
  failure: MissionsError,
  execute: Effect.fnUntraced(function* ({ id, action: type, text = "" }) {
    if (["steer", "answer", "continue"].includes(type) && text.trim() === "")
      return yield* new MissionsError({ kind: "usage", message: `${type} needs \`text\`.` })
    return outcomeOf(yield* (yield* MissionQueue).send(id, { type, text } as Command))
  }),
})

const apply = defineTool({
  name: "apply",
  description:
    "Merge a `done` mission's work into the user's working tree, uncommitted. Ask the user first. The checks are run on the merged result, and on a conflict or a failure nothing changes.",
  input: Schema.Struct({ id }),
  output: Schema.Struct(Application.fields),
  failure: MissionsError,
  execute: Effect.fnUntraced(function* ({ id }) {
    const application = fitted(yield* (yield* Missions).apply(id))
    const { kind, message } = application.reason ?? {}
    if (kind === undefined) return application
    const forced = kind === "unproven" ? ` Only the user can, with \`theseus apply ${id} --force\`.` : ""
    return yield* new MissionsError({ kind, message: `Nothing was changed. ${message}${forced}` })
  }),
})

export const tools: ReadonlyArray<DaemonTool> = [
  served(dispatch, { title: "Dispatch a mission", _meta: alwaysLoad }),
  served(wait, { title: "Wait for a mission", _meta: alwaysLoad }),
  served(open, { title: "Open a mission, to do it yourself" }),
  served(submit, { title: "Submit your work for the verdict" }),
  served(list, { title: "List missions" }),
  served(log, { title: "Read a mission's log" }),
  served(diff, { title: "Read a mission's change" }),
  served(control, { title: "Step in on a mission" }),
  served(apply, {
    title: "Apply a mission's work",
    annotations: { destructiveHint: true, idempotentHint: true },
    _meta: { "anthropic/requiresUserInteraction": true },
  }),
  served(findRules, { title: "Find the repository's rules" }),
  served(citeRule, { title: "Cite a rule" }),
  served(proposeRule, { title: "Propose a rule" }),
]
