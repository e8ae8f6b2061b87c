import { Effect, Predicate, Schema } from "effect"
import { allOptions, type MissionOption, type OptionKey, type Options, optionKeys } from "#schemas"
import { listed } from "#wording"
import { type MissionsError, refuse } from "./errors.js"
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
        Predicate.isObject(value) && (key === "mcp-servers" || key === "model-headers")
          ? `. See ${/at (\[.*)/.exec(message)?.[1] ?? message}`
          : `, not ${JSON.stringify(value).slice(0, 80)}`
      return fail(`${file || key === "goal" || key === "ref" ? key : `--${key}`} must be ${expects}${given}.${advice}`)
    })
  }
  return options
})
