import { ConfigProvider, Effect, Layer } from "effect"
import { LLMProvider, type Reply } from "theseus-missions"
import type { Message, ModelError, ModelRetry } from "../../core/src/llm-provider.js"
import { anthropic, compat, type ModelConfigError, openai } from "../src/index.js"
import type { ModelOptions } from "../src/provider.js"
import type { ServiceName } from "./serve-model.js"

interface Target {
  readonly ref: string
  readonly env: Readonly<Record<string, string>>
}

/** Builds a provider that sees only `env`. */
export const build = (
  layer: Layer.Layer<LLMProvider, ModelConfigError>,
  env: Target["env"],
): Effect.Effect<LLMProvider, ModelConfigError> =>
  LLMProvider.useSync((provider) => provider).pipe(
    Effect.provide(Layer.provide(layer, ConfigProvider.layer(ConfigProvider.fromEnv({ env })))),
  )

export const user = (text: string): Message => ({ role: "user", text })

/** A reply and a result for each of its calls, after the round trip through JSON that the Capsule gives them. */
export const answered = (reply: Reply, text = "ok"): Array<Message> => [
  { role: "assistant", reply: JSON.parse(JSON.stringify(reply)) },
  ...reply.calls.map(({ id }): Message => ({ role: "tool", callId: id, text, isError: false })),
]

export interface Caller {
  readonly texts: ReadonlyArray<string>
  readonly retries: ReadonlyArray<ModelRetry>
  readonly generate: (messages?: ReadonlyArray<Message>) => Effect.Effect<Reply, ModelError>
  readonly reply: (messages?: ReadonlyArray<Message>) => Promise<Reply>
  readonly failure: (messages?: ReadonlyArray<Message>) => Promise<ModelError>
}

/** Asks a test server through the real provider, with retries that hardly wait. */
export const caller = ({ ref, env }: Target, options: Partial<ModelOptions> = {}): Caller => {
  const [service, ...id] = ref.split("/")
  const layer = { anthropic, openai, compat }[service as ServiceName]({
    model: id.join("/"),
    retryDelay: 1,
    ...options,
  })
  const texts: Array<string> = []
  const retries: Array<ModelRetry> = []
  const tools = [{ name: "read", description: "Read a file", inputSchema: {} }]

  const built = Effect.runSync(Effect.cached(Effect.orDie(build(layer, env))))

  const generate = Effect.fnUntraced(function* (messages: ReadonlyArray<Message> = [user("Go")]) {
    const provider = yield* built
    return yield* provider.generate(
      { system: "You are under test.", messages, tools },
      {
        onText: (text) => Effect.sync(() => texts.push(text)),
        onRetry: (retry) => Effect.sync(() => retries.push(retry)),
      },
    )
  })
  return {
    texts,
    retries,
    generate,
    reply: (messages) => Effect.runPromise(generate(messages)),
    failure: (messages) => Effect.runPromise(Effect.flip(generate(messages))),
  }
}
