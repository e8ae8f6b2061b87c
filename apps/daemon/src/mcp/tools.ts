import { Effect, Predicate, Record, Schema, Struct } from "effect"
import { type Command, defineTool, ToolInputError } from "#core"
import { type CreateOptions, MissionsError, refuse } from "#harness"
import type { ServedTool, ToolHints } from "#mcp"
import {
  AbsolutePath,
  Application,
  descriptionFields,
  dispatchOptions,
  jsonFields,
  keysOf,
  LoggedEvent,
  MissionView,
  missionOptions,
  type OptionTable,
  proveOptions,
  retryOptions,
  Status,
} from "#schemas"
import { Access } from "./access.js"
import { fitted, Outcome, outcomeOf, pageOf, pageSize } from "./outcome.js"
import { citeRule, findRules, proposeRule } from "./rule-tools.js"

type DaemonTool = ServedTool<Access>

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
    const message = `${tool.name} has no "${unknown.slice(0, 100)}". It takes: ${fields.join(", ")}.`
    return Effect.fail(new ToolInputError({ tool: tool.name, message }))
  },
})

const alwaysLoad = { "anthropic/alwaysLoad": true }
const readonly = { mutation: "readonly" } as const

/** The options that a model may set, under names that a host can take. */
const requestOf = (table: OptionTable, more: Schema.Struct.Fields = {}) => {
  const fields: Schema.Struct.Fields = Struct.pick(jsonFields(table), keysOf(table, "model"))
  return Schema.Struct({
    ...Record.mapKeys(fields as Record<string, Schema.Codec<unknown>>, (key) => key.replaceAll("-", "_")),
    ...more,
  } as Record<string, Schema.Codec<unknown>>)
}

const common = {
  goal: described(Schema.String, "The whole task, for somebody who has seen nothing of your conversation"),
  idempotency_key: optional(
    Schema.NonEmptyString,
    "Any unique text. A retry with the same key returns the same mission",
  ),
}

const enqueue = ({ idempotency_key, ...input }: Readonly<Record<string, unknown>>, options: CreateOptions = {}) => {
  const key = Predicate.isString(idempotency_key) ? idempotency_key : undefined
  return Access.use((access) =>
    access.submit(
      Record.mapKeys(input, (name) => name.replaceAll("_", "-")),
      { ...options, key },
    ),
  )
}

const dispatch = defineTool({
  name: "dispatch",
  description:
    "Hand a coding task to a separate agent, which works in a private clone of the repository. Theseus, not that agent, then runs the checks on its commit and decides whether it is done. Returns at once: follow it with `wait`. For proof, give a `check` that FAILS NOW and passes when the goal is met. For a list of tasks, give `missions`: each is proven alone, and again as it lands on one branch. Limits can be lowered, never raised.",
  input: requestOf(dispatchOptions, common),
  output: Outcome,
  failure: MissionsError,
  execute: (request) => Effect.map(enqueue(request), outcomeOf),
})

/** Below the minute after which a host gives up on a call. */
const afterChecks = ({ id }: MissionView) => Access.use((access) => Effect.map(access.wait(id, 45), outcomeOf))

const open = defineTool({
  name: "open",
  description:
    "Do a coding task yourself, and have Theseus prove it. Freezes the criteria, runs the checks on the repository as it is, and returns a private clone as `workspace`. Work there, never in `repo`, and then call `submit`. For proof, give a `check` that FAILS NOW. It takes no holdout. If the user has a model configured, a second agent tries to break your work.",
  input: requestOf(missionOptions, common),
  output: Outcome,
  failure: MissionsError,
  execute: (request) => Effect.flatMap(enqueue(request, { hosted: true }), afterChecks),
})

const prove = defineTool({
  name: "prove",
  description:
    "Get Theseus's verdict on work that exists: the repository's working tree, or the commit `ref`. It runs the checks on the base and on the work in clean copies, also with the base's tests put back. If the user has a model configured, a second agent then tries to break it. It changes nothing. Only status `done` means proven.",
  input: requestOf(proveOptions),
  output: Outcome,
  failure: MissionsError,
  execute: (request) => Effect.flatMap(enqueue(request, { proves: true }), afterChecks),
})

const retry = defineTool({
  name: "retry",
  description:
    "Go on from a mission that has ended or waits, as a new mission. Its work is merged onto the repository as it is now and proven again. An agent is called only for a conflict, for `feedback`, or if it is not done. Criteria can be added, never dropped. Returns at once: follow the NEW id with `wait`.",
  input: requestOf(retryOptions, { id }),
  output: Outcome,
  failure: MissionsError,
  execute: ({ id, ...request }) => Effect.map(enqueue(request, { follows: String(id) }), outcomeOf),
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
    subject: Schema.optionalKey(descriptionFields.subject),
    body: descriptionFields.body,
  }),
  output: Outcome,
  failure: MissionsError,
  execute: ({ id, summary = "", subject, body = "" }) =>
    Access.use((access) =>
      Effect.flatMap(access.handIn(id, summary, subject ? { subject, body } : undefined), afterChecks),
    ),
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
    Access.use((access) => Effect.map(access.wait(id, timeout_seconds), outcomeOf)),
})

const rowFields = ["id", "status", "evidence", "reason", "goal", "repo", "branch", "createdAt"] as const

const list = defineTool({
  name: "list",
  description: "List missions, newest first. For more, pass `next_before` as `before`.",
  input: Schema.Struct({
    repo: optional(AbsolutePath, "Only those in this absolute path"),
    status: Schema.optionalKey(Status),
    before: optional(Schema.String, "Only those older than this mission"),
    limit: optional(from(1, 100), "Default 20"),
  }),
  output: Schema.Struct({
    missions: Schema.Array(Schema.Struct(Struct.pick(MissionView.fields, rowFields))),
    next_before: Schema.NullOr(Schema.String),
  }),
  failure: MissionsError,
  meta: readonly,
  execute: Effect.fnUntraced(function* (query) {
    const { missions, next } = yield* (yield* Access).list(query)
    const page = pageOf(missions.map((mission) => fitted(Struct.pick(mission, rowFields), 700)))
    return { missions: page, next_before: page.length < missions.length ? (page.at(-1)?.id ?? null) : next }
  }),
})

const log = defineTool({
  name: "log",
  description: "A mission's events, oldest first, with long texts cut. For more, pass `next_after` as `after`.",
  input: Schema.Struct({ id, after: optional(from(0), "Only events after this seq") }),
  output: Schema.Struct({
    events: Schema.Array(Schema.Struct(Struct.omit(LoggedEvent.fields, ["missionId", "hash"]))),
    next_after: Schema.NullOr(Schema.Int),
  }),
  failure: MissionsError,
  meta: readonly,
  execute: Effect.fnUntraced(function* ({ id, after }) {
    const rest = yield* (yield* Access).log(id, after)
    const events = pageOf(
      rest.slice(0, 200).map(({ seq, at, thread, type, data }) => ({ seq, at, thread, type, data: excerpt(data) })),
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
    const patch = yield* (yield* Access).diff(id)
    // By whole lines, but for one that is very long. A piece never ends inside a character.
    const pieces = patch.slice(offset, offset + 2 * pageSize).match(/[^\n]{1,1000}\n?|\n/gu) ?? []
    const page = pageOf(pieces).join("")
    return { diff: page, next_offset: offset + page.length < patch.length ? offset + page.length : null }
  }),
})

const control = defineTool({
  name: "control",
  description:
    "Step in on a mission. steer: tell the agent `text` while it works. answer: reply to its question with `text`. pause, resume. cancel: stop it, keeping the work so far. continue: reopen an ended mission with `text` as feedback, or a campaign with none.",
  input: Schema.Struct({
    id,
    action: Schema.Literals(["steer", "answer", "pause", "resume", "cancel", "continue"]),
    text: optional(Schema.String, "For steer, answer and continue"),
  }),
  output: Outcome,
  failure: MissionsError,
  execute: Effect.fnUntraced(function* ({ id, action: type, text = "" }) {
    if (["steer", "answer"].includes(type) && text.trim() === "")
      return yield* refuse("usage", `${type} needs \`text\`.`)
    return outcomeOf(yield* (yield* Access).send(id, (text.trim() === "" ? { type } : { type, text }) as Command))
  }),
})

const apply = defineTool({
  name: "apply",
  description:
    "Merge a `done` or accepted mission's work into the user's working tree, uncommitted. Ask the user first. The checks are run on the merged result, and on a conflict or a failure nothing changes.",
  input: Schema.Struct({ id }),
  output: Schema.Struct(Application.fields),
  failure: MissionsError,
  execute: Effect.fnUntraced(function* ({ id }) {
    const application = fitted(yield* (yield* Access).apply(id))
    const { kind, message } = application.reason ?? {}
    if (kind === undefined) return application
    const forced = kind === "unproven" ? ` Only the user can, with \`theseus apply ${id} --force\`.` : ""
    const said = `${application.files.length === 0 ? "Nothing was changed. " : ""}${message}${forced}`
    return yield* refuse(kind, said)
  }),
})

export const tools: ReadonlyArray<DaemonTool> = [
  served(dispatch, { title: "Dispatch a mission", _meta: alwaysLoad }),
  served(wait, { title: "Wait for a mission", _meta: alwaysLoad }),
  served(open, { title: "Open a mission, to do it yourself" }),
  served(submit, { title: "Submit your work for the verdict" }),
  served(prove, { title: "Prove work that exists" }),
  served(retry, { title: "Retry a mission, or bring it up to date" }),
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
