import { Effect, Layer } from "effect"
import { LLMProvider } from "#core"
import { anthropic } from "./anthropic.js"
import { compat } from "./compat.js"
import { ModelConfigError, readVariable } from "./endpoint.js"
import { ollama } from "./ollama.js"
import { openai } from "./openai.js"
import type { ModelOptions } from "./provider.js"

const providers = new Map(Object.entries({ anthropic, openai, compat, ollama }))

/** The newest that the price table lists, so that `maxCost` holds on a first run. */
const defaults = [
  { variable: "ANTHROPIC_API_KEY", ref: "anthropic/claude-sonnet-5-5" },
  { variable: "OPENAI_API_KEY", ref: "openai/gpt-6.1-sol" },
] as const

/** The provider for `anthropic/ID`, `openai/ID`, `compat/ID` or `ollama/ID`. An ID may contain slashes. */
export const modelFromRef = (
  ref: string,
  options: Omit<ModelOptions, "model"> = {},
): Layer.Layer<LLMProvider, ModelConfigError> => {
  const [prefix = "", ...id] = ref.split("/")
  const provider = providers.get(prefix)
  if (provider !== undefined) return provider({ ...options, model: id.join("/") })

  const forms = [...providers.keys()].map((name) => `${name}/ID`).join(", ")
  const message = `The model "${ref}" names no known provider. Write one of ${forms}, such as ${defaults[0].ref}.`
  return Layer.effect(LLMProvider, Effect.fail(new ModelConfigError({ message })))
}

/** The default model of the first key that is set: Anthropic's, then OpenAI's. */
export const defaultModelRef: Effect.Effect<string | undefined> = Effect.gen(function* () {
  for (const { variable, ref } of defaults) {
    if (yield* readVariable(variable).pipe(Effect.orElseSucceed(() => undefined))) return ref
  }
  return undefined
})
