import { Effect, Predicate, Schema, SchemaTransformation } from "effect"
import { evidenceLevels } from "theseus-missions"
import { type MissionsError, refuse } from "./machine.js"
import { listed } from "./text.js"

/** One key of a mission. Flags, mission files and configuration are all read through this description. */
export interface MissionOption<S extends Schema.Codec<unknown, unknown> = Schema.Codec<unknown, unknown>> {
  readonly schema: S
  readonly form: "one" | "many" | "switch"
  /** Completes "must be". */
  readonly expects: string
  readonly placeholder: string
  readonly description: string
}

/** Well above real use, and below what one argument of a process may hold. */
const longestText = 100_000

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
  <S extends Schema.Codec<unknown, unknown>>(schema: S, expects: string, form: MissionOption["form"] = "one") =>
  (placeholder: string, description: string): MissionOption<S> => ({ schema, form, expects, placeholder, description })

const text = kind(Text, `text of 1 to ${longestText} characters`)
const list = kind(Schema.ArrayEnsure(Text), "text that is not empty, or a list of such", "many")
const count = kind(Numeric.check(Schema.isInt()), "a whole number above 0")
const amount = kind(Numeric, "a number above 0")
const duration = kind(Millis, "a time with its unit, such as 90s, 30m or 2h, up to 500h")
const toggle = kind(Schema.Boolean, "true or false", "switch")
const oneOf = <const L extends ReadonlyArray<string>>(...values: L) =>
  kind(Schema.Literals(values), `one of ${values.join(", ")}`)

const capabilities = ["fs.read", "fs.write", "shell.exec"] as const

export const missionOptions = {
  goal: text("GOAL", "What the agent should achieve"),
  repo: text("DIR", "The repository, or a folder in it (default: the current folder)"),
  model: text("REF", "anthropic/ID, openai/ID, compat/ID, ollama/ID, claude-code or codex"),
  check: list("CMD", "A command that must pass; repeat for more (default: the usual test command)"),
  holdout: list("CMD", "A check that the agent never sees"),
  judge: list("TEXT", "A criterion in words, for a separate model to decide"),
  require: oneOf(...evidenceLevels)("LEVEL", "The least evidence that earns done (default: judged)"),
  protect: list("GLOB", "More files that measure the work, and so are put back for the checks"),
  "allow-edit": list("GLOB", "Tests or configuration that the agent may change"),
  "known-failing": list("TEST", "A test that fails on the base and is excused"),
  setup: text("CMD", "Runs in each checkout before the checks, with the network"),
  copy: list("GLOB", "Ignored files to carry into each checkout"),
  sandbox: oneOf("required", "off")("MODE", "required (default) or off"),
  network: toggle("", "Give the agent's shell and the checks the network"),
  "ask-before": kind(
    Schema.ArrayEnsure(Schema.Union([Schema.Literals(capabilities), Schema.TemplateLiteral(["mcp.", Schema.String])])),
    `any of ${capabilities.join(", ")}, mcp.SERVER`,
    "many",
  )("CAPABILITY", `Wait for approval of each call that needs it: ${capabilities.join(", ")}, mcp.SERVER`),
  attempts: count("N", "How many verdicts the agent gets (default: 3)"),
  "max-steps": count("N", "Model replies (default: 200)"),
  "max-tokens": count("N", "Input and output tokens (default: 20000000)"),
  "max-cost": amount("USD", "Dollars, for a model whose price is known"),
  timeout: duration("TIME", "Running time (default: 60m)"),
  "check-timeout": duration("TIME", "For each check, setup or shell command (default: 10m)"),
  "context-tokens": count("N", "Keep each prompt within this (default: the model's window, if known)"),
} as const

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
  "servers by name, each with a command (and args, env) or a url (and headers)",
)

/** For the user's own configuration alone: these are about the machine, and `on-finish` runs outside the sandbox. */
const userOptions = {
  "on-finish": text("CMD", "Runs when a mission ends or waits"),
  "mcp-servers": servers("", "Other MCP servers, whose tools the agent gets"),
  parallel: count("N", "How many missions the daemon runs at once (default: 4)"),
  backlog: count("N", "How many more it queues (default: 100)"),
} as const

const allOptions = { ...missionOptions, ...userOptions } as const

type Schemas = { [K in keyof typeof allOptions]: (typeof allOptions)[K]["schema"] }

export type OptionKey = keyof Schemas

export type Options = { readonly [K in OptionKey]?: Schemas[K]["Type"] }

/** The flags' names as keys. `file` names a mission file, whose keys these override. */
export type MissionRequest = { readonly [K in keyof typeof missionOptions]?: Schemas[K]["Encoded"] | undefined } & {
  readonly file?: string | undefined
}

export const optionKeys: ReadonlyArray<OptionKey> = Object.keys(missionOptions) as Array<OptionKey>

export const userKeys: ReadonlyArray<OptionKey> = (Object.keys(allOptions) as Array<OptionKey>).filter(
  (key) => key !== "goal",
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

/** `file` is where the keys were written, or nothing for flags. A key with no value counts as not given. */
export const decodeOptions = Effect.fnUntraced(function* (
  raw: unknown,
  file?: string,
  allowed: ReadonlyArray<OptionKey> = optionKeys,
): Effect.fn.Return<Options, MissionsError> {
  const fail = (message: string) => (file ? refuse("config", `${file}: ${message}`) : refuse("usage", message))
  if (raw === null) return {}
  if (!Predicate.isObject(raw)) return yield* fail("expected keys with values, such as `check: npm test`.")

  const options: Record<string, unknown> = {}
  for (const [name, value] of Object.entries(raw)) {
    const key = allowed.find((key) => key === name)
    if (key === undefined) {
      const problem = Object.hasOwn(allOptions, name) ? `"${name}" may not be set here` : `"${name}" is not a key`
      return yield* fail(`${problem}. The keys are ${listed(allowed, 50)}.`)
    }
    if (value === undefined || value === null) continue
    const { schema, expects }: MissionOption = allOptions[key]
    const advice = file && expects.startsWith("text") && !Predicate.isString(value) ? " Put text in quotes." : ""
    const decoded = Schema.decodeUnknownEffect(schema)(value, { onExcessProperty: "error" })
    options[key] = yield* Effect.mapError(decoded, ({ message }) => {
      // Nested keys may hold secrets, so only the place of the fault is shown.
      const given =
        Predicate.isObject(value) && key === "mcp-servers"
          ? `. See ${/at (\[.*)/.exec(message)?.[1] ?? message}`
          : `, not ${JSON.stringify(value).slice(0, 80)}`
      return fail(`${file || key === "goal" ? key : `--${key}`} must be ${expects}${given}.${advice}`)
    })
  }
  return options
})
