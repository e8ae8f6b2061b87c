import { Record, Schema, SchemaTransformation, Struct } from "effect"
import { evidenceLevels } from "#core"
import { parseMeasure } from "./measure.js"

type Codec = Schema.Codec<unknown, unknown>

/** One key of a request. Flags, mission files, configuration, the API and MCP all derive from this description. */
export interface MissionOption<S extends Codec = Codec, J extends Codec = Codec> {
  /** As a person may write it, in a flag or a file. */
  readonly schema: S
  /** As a program must send it. */
  readonly json: J
  readonly form: "one" | "many" | "switch"
  /** Completes "must be". */
  readonly expects: string
  readonly placeholder: string
  readonly description: string
  /** Who may set it besides the user. */
  readonly setBy: ReadonlyArray<Setter>
}

/** A repository is somebody else's text, so it may describe itself. A model may narrow. Neither may reach past the sandbox. */
type Setter = "repository" | "model"

/** Well above real use, and below what one argument of a process may hold. */
const longestText = 100_000
const longestList = 1000

const Text = Schema.Trim.check(Schema.isPattern(/^[^\0]+$/), Schema.isMaxLength(longestText))
const Numeric = Schema.Union([Schema.Finite, Schema.FiniteFromString]).check(Schema.isGreaterThan(0))

const millisIn: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 60e3, h: 3600e3 }
const durationPart = /(\d+(?:\.\d+)?) *(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?) */gi
const Millis = Schema.String.check(Schema.isPattern(new RegExp(`^(?:${durationPart.source})+$`, "i"))).pipe(
  Schema.decodeTo(
    Schema.Finite.check(Schema.isBetween({ minimum: 1, maximum: 500 * 3600e3 })),
    SchemaTransformation.transform({
      decode: (text: string) =>
        [...text.toLowerCase().matchAll(durationPart)].reduce(
          (sum, [, amount, unit = ""]) => sum + Number(amount) * (millisIn[unit] ?? millisIn[unit.charAt(0)] ?? 0),
          0,
        ),
      encode: (millis: number) => `${millis}ms`,
    }),
  ),
)

const kind =
  <S extends Codec, J extends Codec>(schema: S, json: J, expects: string, form: MissionOption["form"] = "one") =>
  (placeholder: string, description: string, ...setBy: Array<Setter>): MissionOption<S, J> => ({
    schema,
    json,
    form,
    expects,
    placeholder,
    description,
    setBy,
  })

const text = kind(Text, Schema.String, `text of 1 to ${longestText} characters`)
const listOf = <S extends Codec, J extends Codec>(item: S, json: J, expects: string) =>
  kind(Schema.ArrayEnsure(item).check(Schema.isMaxLength(longestList)), Schema.Array(json), expects, "many")
const list = listOf(Text, Schema.String, `text that is not empty, or a list of up to ${longestList} such`)
const insideList = listOf(
  Text.check(Schema.isPattern(/^(?![/~]|(.*\/)?\.\.(\/|$))/)),
  Schema.String,
  "a glob inside the repository, from the folder that the checks run in",
)
const count = kind(Numeric.check(Schema.isInt()), Schema.Int, "a whole number above 0")
const amount = kind(Numeric, Schema.Finite, "a number above 0")
const duration = kind(Millis, Schema.String, "a time with its unit, such as 90s, 30m or 2h, up to 500h")
const toggle = kind(Schema.Boolean, Schema.Boolean, "true or false", "switch")
const oneOf = <const L extends ReadonlyArray<string>>(...values: L) =>
  kind(Schema.Literals(values), Schema.Literals(values), `one of ${values.join(", ")}`)

const builtIn = ["fs.read", "fs.write", "shell.exec"] as const
const Guarded = Schema.Union([Schema.Literals(builtIn), Schema.TemplateLiteral(["mcp.", Schema.String])])
const guarded = `${builtIn.join(", ")}, mcp.SERVER`
const capabilities = listOf(Guarded, Guarded, `any of ${guarded}`)

const Port = Numeric.check(Schema.isInt(), Schema.isLessThan(65_536))
const ports = listOf(Port, Schema.Int, "a port from 1 to 65535, or a list of them")
const services = listOf(
  Text.check(Schema.makeFilter((entry) => Schema.is(Schema.toType(Port))(Number(/^(\d+) *:\s*\S/.exec(entry)?.[1])))),
  Schema.String,
  'text of the form "PORT: COMMAND"',
)

const measures = listOf(
  Text.check(Schema.makeFilter((entry) => parseMeasure(entry) !== undefined)),
  Schema.String,
  'text of the form "COMMAND <= N" or "COMMAND >= N", where N is a plain number, or a ratio to the base such as 0.5x',
)

export const missionOptions = {
  goal: text("GOAL", "What the agent should achieve", "model"),
  repo: text("DIR", "The repository, or a folder in it (default: the current folder)", "model"),
  issue: kind(
    Schema.Union([Text, Schema.Int]),
    Schema.String,
    "a number or a URL",
  )("N|URL", "The issue that gives the goal, and that the pull request closes"),
  base: text("REF", "Start from this ref, or from this mission's commit (default: the working tree)", "model"),
  model: text("REF", "anthropic/ID, openai/ID, compat/ID, ollama/ID, claude-code or codex", "model"),
  check: list(
    "CMD",
    "A command that must pass; repeat for more (default: the usual test command)",
    "repository",
    "model",
  ),
  holdout: list("CMD", "A check that the agent never sees", "model"),
  judge: list("TEXT", "A criterion in words, for a separate model to decide", "model"),
  measure: measures(
    '"CMD <= N"',
    "A bound (<= or >=) on the last number that a command prints; Nx is a ratio to the base",
    "model",
  ),
  challenge: toggle("", "Have a second agent try to break the work (default); --no-challenge turns that off"),
  challenger: text("REF", "The challenger's model (default: the mission's)"),
  require: oneOf(...evidenceLevels)("LEVEL", "The least evidence that earns done (default: judged)", "model"),
  protect: list("GLOB", "More files that measure the work, and so are put back for the checks", "repository", "model"),
  "allow-edit": list("GLOB", "Tests or configuration that the agent may change", "model"),
  "known-failing": list("TEST", "A test that fails on the base and is excused", "repository", "model"),
  "test-report": insideList(
    "GLOB",
    "JUnit XML or TAP that the checks write, for a runner that Theseus cannot read",
    "repository",
    "model",
  ),
  setup: text("CMD", "Runs in each checkout before the checks, with the network", "repository"),
  copy: list("GLOB", "Ignored files to carry into each checkout", "repository"),
  service: services("PORT:CMD", "A private service for each checkout, which is waited for on its port", "repository"),
  forward: ports("PORT", "A loopback port of yours that commands may reach"),
  mount: list("DIR", "One more folder for commands to see, read-only"),
  sandbox: oneOf("required", "off")("MODE", "required (default) or off"),
  network: toggle("", "Give the agent's shell and the checks the network"),
  "ask-before": capabilities("CAPABILITY", `Wait for approval of each call that needs it: ${guarded}`, "model"),
  attempts: count("N", "How many verdicts the agent gets (default: 3)", "model"),
  "max-steps": count("N", "Model replies (default: 200)", "model"),
  "max-tokens": count("N", "Input and output tokens (default: 20000000)", "model"),
  "max-cost": amount("USD", "Dollars, for a model whose price is known", "model"),
  timeout: duration("TIME", "Running time (default: 60m)", "model"),
  "check-timeout": duration("TIME", "For each check, setup or shell command (default: 10m)", "model"),
  "context-tokens": count("N", "Keep each prompt within this (default: the model's window, if known)", "model"),
} as const

/** What each mission of a campaign may set for itself. All else is the ground that they share. */
export const memberOptions = Struct.pick(missionOptions, [
  ...(["goal", "check", "holdout", "judge", "measure", "require", "protect", "allow-edit", "known-failing"] as const),
  ...(["model", "attempts", "max-steps", "max-tokens", "max-cost", "timeout"] as const),
])

export const mostMembers = 200

const members = kind(
  Schema.Array(Schema.Record(Schema.String, Schema.Unknown)),
  Schema.Array(
    Schema.Struct({
      ...(Record.map(memberOptions, ({ json }): Schema.Top => Schema.optionalKey(json)) as Schema.Struct.Fields),
      name: Schema.String,
      goal: Schema.String,
      after: Schema.optionalKey(Schema.Array(Schema.String)),
    }),
  ) as Schema.Codec<ReadonlyArray<Readonly<Record<string, unknown>>>>,
  "a list of missions, each with a name and a goal",
  "many",
)

export const dispatchOptions = {
  ...missionOptions,
  missions: members(
    "",
    "Makes it a campaign, which lands these on one branch, each once those that it is `after` have. The other keys are their defaults, and the limits bound the whole",
    "model",
  ),
  parallel: count("N", "How many missions of a campaign run at once (default: 4)"),
} as const

/** `plan` needs only these. */
export const planOptions = Struct.pick(missionOptions, [
  ...(["goal", "repo", "base", "model", "check", "setup", "copy", "sandbox"] as const),
  ...(["max-steps", "max-tokens", "max-cost", "timeout"] as const),
])

/** With the work given there is no worker, and a model only reviews. */
export const proveOptions = {
  ref: text("REF", "The commit to prove (default: the working tree as it is)", "model"),
  ...Struct.omit(missionOptions, ["attempts", "ask-before"]),
  base: text("REF", "What the work is compared with (default: the default branch)", "model"),
  goal: text("TEXT", "What the work is meant to achieve (default: its commits' messages)", "model"),
  "allow-edit": list("GLOB", "Tests or configuration that the work may change", "model"),
  network: toggle("", "Give the checks the network"),
} as const

/** The old mission gives whatever is left out. */
export const retryOptions = {
  feedback: text("FEEDBACK", "What the agent should do now", "model"),
  ...missionOptions,
  goal: text("GOAL", "Another goal"),
  repo: text("DIR", "Where the repository is now, if it has moved"),
  base: text("REF", "Bring the work onto this (default: the old --base, or the working tree)", "model"),
} as const

/** `init` starts from these, and finds the rest. */
export const initOptions = Struct.pick(missionOptions, [
  ...(["repo", "check", "setup", "copy", "service", "test-report"] as const),
  ...(["forward", "mount", "sandbox", "network", "check-timeout"] as const),
])

const Variables = Schema.optionalKey(Schema.Record(Schema.String, Schema.String))

const serverTerms = {
  type: Schema.optionalKey(Schema.Literals(["stdio", "http"])),
  readonly: Schema.optionalKey(Schema.Union([Schema.Boolean, Schema.Array(Text)])),
  timeout: Schema.optionalKey(Millis),
}

const ServerEntry = Schema.Union([
  Schema.Struct({
    command: Text,
    args: Schema.optionalKey(Schema.Array(Schema.String)),
    env: Variables,
    ...serverTerms,
  }),
  Schema.Struct({ url: Text.check(Schema.isPattern(/^(https?:\/\/|\$\{)/)), headers: Variables, ...serverTerms }),
])

export type ServerEntry = typeof ServerEntry.Type

const servers = kind(
  Schema.Record(Schema.String, ServerEntry).check(
    Schema.makeFilter(
      (entries) =>
        Object.keys(entries).every((name) => /^[a-z\d-]{1,24}$/i.test(name)) ||
        "Expected names of up to 24 letters, digits and dashes",
    ),
  ),
  Schema.Never,
  "servers by name, each with a command (and args, env) or a url (and headers)",
)

const headersByAddress = kind(
  Schema.Record(
    Schema.String,
    Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Finite, Schema.Boolean])),
  ).check(
    Schema.makeFilter(
      (entries) =>
        Object.keys(entries).every((address) => /^https?:\/\//.test(address) && URL.canParse(address)) ||
        "Expected addresses such as https://gateway.example.com",
    ),
  ),
  Schema.Never,
  "addresses such as https://gateway.example.com, each with its headers by name",
)

/** For the user's own configuration alone: these are about the machine, and `on-finish` runs outside the sandbox. */
const userOptions = {
  "on-finish": text("CMD", "Runs when a mission ends or waits"),
  "mcp-servers": servers("", "Other MCP servers, whose tools the agent gets"),
  "model-headers": headersByAddress("", "Headers for a gateway, by its address"),
  parallel: count("N", "How many missions the daemon runs at once (default: 4)"),
  backlog: count("N", "How many more it queues (default: 100)"),
} as const

export const allOptions = { ...retryOptions, ...proveOptions, ...dispatchOptions, ...userOptions } as const

export type OptionKey = keyof typeof allOptions

export type OptionTable = Readonly<Record<string, MissionOption>>

export type Options = { readonly [K in OptionKey]?: (typeof allOptions)[K]["schema"]["Type"] }

type Written<T extends OptionTable> = { readonly [K in keyof T]?: T[K]["schema"]["Encoded"] | undefined }

/** The flags' names as keys. `file` names a mission file, whose keys these override. */
export type MissionRequest = Written<typeof dispatchOptions> & { readonly file?: string | undefined }

export type RetryRequest = MissionRequest & Written<typeof retryOptions>

export type PlanRequest = Written<typeof planOptions>

export type InitRequest = Written<typeof initOptions>

export type ProveRequest = Written<typeof proveOptions>

/** The keys of a table, or those of them that somebody other than the user may set. */
export const keysOf = (table: OptionTable, setter?: Setter): ReadonlyArray<OptionKey> =>
  Object.keys(table).filter((key) => !setter || table[key]?.setBy.includes(setter)) as Array<OptionKey>

export const optionKeys: ReadonlyArray<OptionKey> = keysOf(dispatchOptions)

export const userKeys: ReadonlyArray<OptionKey> = [
  ...keysOf(missionOptions).filter((key) => !["goal", "base", "issue"].includes(key)),
  ...keysOf(userOptions),
]

type Fields<T extends OptionTable> = Omit<{ readonly [K in keyof T]: Schema.optionalKey<T[K]["json"]> }, "repo">

/** A request as JSON. Whoever receives it has no current folder, so `repo` must be given, and be absolute. */
export const jsonFields = <T extends OptionTable>(table: T): Fields<T> & { readonly repo: Schema.String } => ({
  ...(Record.map(table as OptionTable, ({ json, description }) =>
    Schema.optionalKey(json.annotate({ description: description.replace("; repeat for more", "") })),
  ) as unknown as Fields<T>),
  repo: AbsolutePath.annotate({ description: "The absolute path of the repository, or of a folder in it" }),
})

export const AbsolutePath: Schema.String = Schema.String.check(
  Schema.isPattern(/^\//, { message: "Expected an absolute path" }),
)

/** The request that would decode to these options. */
export const encodeOptions = (options: Options): MissionRequest =>
  Object.fromEntries(
    optionKeys.flatMap((key) => {
      const { schema, form }: MissionOption = allOptions[key]
      const value = options[key]
      return value === undefined ? [] : [[key, form === "many" ? value : Schema.encodeUnknownSync(schema)(value)]]
    }),
  )
