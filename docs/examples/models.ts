import { Effect, Layer } from "effect"
import { anthropic, compat, modelFromRef } from "theseus-missions/models"

const hosted = anthropic({ model: "claude-sonnet-5-5" })
const local = compat({ model: "qwen3-coder", baseUrl: "http://127.0.0.1:8080/v1", contextWindow: 32_768 })
const named = modelFromRef("openai/gpt-6.1-sol")

const usable = (layer: typeof hosted) => Effect.runPromise(Effect.isSuccess(Effect.scoped(Layer.build(layer))))

// With no keys set, only the local one can be built.
console.log(await usable(hosted), await usable(local), await usable(named)) // false true false
