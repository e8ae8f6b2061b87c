import { Effect, type PlatformError, Schema } from "effect"

/** Something that the model can put right. The message says how. */
export class ToolFailure extends Schema.TaggedError<ToolFailure>()("ToolFailure", { message: Schema.String }) {}

export const failure = (message: string): ToolFailure => new ToolFailure({ message })

/** The system's own message would name the checkout's real path, which is not the one that the model knows. */
export const explained = <A, R>(
  effect: Effect.Effect<A, { readonly message: string } | PlatformError.PlatformError, R>,
  input: { readonly path?: string },
): Effect.Effect<A, ToolFailure, R> =>
  Effect.mapError(effect, (error) => {
    if (!("reason" in error)) return failure(error.message)
    if (error.reason._tag === "NotFound") return failure(`${input.path} does not exist. Use glob to find files.`)
    const words = /E[A-Z]+: [^,]+/.exec(String(error.reason.cause))?.[0] ?? error.reason._tag
    return failure(`Cannot use ${input.path ?? "that"} (${words}).`)
  })
