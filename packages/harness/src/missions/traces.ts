import { Cause, ConfigProvider, Effect, Exit, Layer, Predicate, Tracer } from "effect"
import type { Environment } from "#workspace"

/** Sends spans to the collector that the standard `OTEL_*` variables name. With none named, it loads nothing. */
export const traceExport = (env: Environment): Layer.Layer<never> =>
  env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ? Layer.unwrap(exporter(env)) : Layer.empty

const exporter = Effect.fnUntraced(function* (env: Environment) {
  const { FetchHttpClient } = yield* Effect.promise(() => import("effect/http"))
  const { OtlpSerialization, OtlpTracer } = yield* Effect.promise(() => import("effect/observability"))
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || "http/protobuf"
  if (!protocol.startsWith("http/")) {
    return yield* Effect.as(
      notExported(`the protocol must be http/protobuf or http/json, not ${protocol}`),
      Layer.empty,
    )
  }
  const variables = { OTEL_TRACES_EXPORTER: "otlp", OTEL_SERVICE_NAME: "theseus", ...env }
  const otlp = OtlpTracer.layerFromConfig().pipe(
    Layer.provide([
      protocol === "http/json" ? OtlpSerialization.layerJson : OtlpSerialization.layerProtobuf,
      FetchHttpClient.layer,
      ConfigProvider.layer(ConfigProvider.fromEnvRecord(variables)),
    ]),
  )
  return Layer.effect(Tracer.Tracer, Effect.map(Effect.tracer, discreet)).pipe(
    Layer.provide(otlp),
    Layer.catchCause((cause) => Layer.effectDiscard(notExported(String(Cause.squash(cause))))),
  )
})

const notExported = (why: string) => Effect.logWarning(`Traces are not exported: ${why}`)

/** Exports only Theseus's own spans, and of an error only its kind: a message may quote the goal or the model. */
const discreet = (tracer: Tracer.Tracer): Tracer.Tracer =>
  Tracer.make({
    span: (options) => {
      if (!/^(invoke_agent|chat|execute_tool|check)\b/.test(options.name)) return new Tracer.NativeSpan(options)
      const span = tracer.span(options)
      const end = span.end.bind(span)
      span.end = (time, exit) => {
        if (Exit.isSuccess(exit) || Cause.hasInterruptsOnly(exit.cause)) return end(time, exit)
        const error = Cause.squash(exit.cause)
        const kind = Predicate.hasProperty(error, "_tag") ? String(error._tag) : "_OTHER"
        if (kind === "DispatchParked") return end(time, Exit.void)
        span.attribute("error.type", kind)
        end(time, Exit.fail(kind))
      }
      return span
    },
  })
