import { Effect, Tracer } from "effect"
import type { Reply, ToolCall } from "../llm-provider.js"

// Spans as the OpenTelemetry conventions for generative AI name them. No prompt, reply, input or output goes in one.

type Traced = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

const span =
  (operation: string, name: string, attributes: Record<string, string>, kind: Tracer.SpanKind = "internal"): Traced =>
  (effect) =>
    // Effect's own tracer sends its spans nowhere.
    Effect.flatMap(Effect.tracer, (tracer) =>
      tracer === Tracer.nativeTracer
        ? effect
        : Effect.withSpan(effect, `${operation} ${name}`, {
            kind,
            attributes: { "gen_ai.operation.name": operation, ...attributes },
            captureStackTrace: false,
          }),
    )

export const agentSpan = (missionId: string): Traced =>
  span("invoke_agent", "theseus", { "gen_ai.agent.name": "theseus", "gen_ai.conversation.id": missionId })

export const toolSpan = ({ id, name }: ToolCall): Traced =>
  span("execute_tool", name, { "gen_ai.tool.name": name, "gen_ai.tool.call.id": id })

export const chatSpan = <E>(ref: string, generate: Effect.Effect<Reply, E>): Effect.Effect<Reply, E> => {
  const [provider = ref] = ref.split("/")
  const model = ref.slice(ref.indexOf("/") + 1)
  return generate.pipe(
    Effect.tap(({ stop, usage }) =>
      Effect.annotateCurrentSpan({
        "gen_ai.response.finish_reasons": [stop],
        "gen_ai.usage.input_tokens": usage.inputTokens,
        "gen_ai.usage.output_tokens": usage.outputTokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cachedTokens,
      }),
    ),
    span("chat", model, { "gen_ai.provider.name": provider, "gen_ai.request.model": model }, "client"),
  )
}
