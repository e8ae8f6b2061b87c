import { Clock, Duration, Effect, type Layer, Redacted } from "effect"
import { HttpApiBuilder, type HttpApiGroup } from "effect/http-api"
import { Api, ApiError, type Refusals } from "#api"
import { Missions } from "#harness"
import { ensureToken, freshSecret, passFor } from "./token.js"

const codeLife = Duration.toMillis("5 minutes")

export interface SignInCodes {
  readonly invite: Effect.Effect<{ readonly code: string }, ApiError>
  redeem(code: string): Effect.Effect<{ readonly pass: string }, ApiError>
}

export const makeSignInCodes = (home: string): SignInCodes => {
  // A code keeps the pass that it was made for, so that a rotation also voids the codes that are out.
  const codes = new Map<string, { readonly pass: string; readonly expires: number }>()
  return {
    invite: Effect.gen(function* () {
      const token = yield* Effect.mapError(ensureToken(home), ({ kind, message }) => new ApiError({ kind, message }))
      const code = freshSecret()
      codes.set(code, { pass: passFor(Redacted.value(token)), expires: (yield* Clock.currentTimeMillis) + codeLife })
      return { code }
    }),
    redeem: Effect.fnUntraced(function* (code: string) {
      const found = codes.get(code)
      codes.delete(code)
      if (found && (yield* Clock.currentTimeMillis) < found.expires) return { pass: found.pass }
      const message = "That sign-in link has been used or has expired. Run `theseus dashboard` for a new one."
      return yield* new ApiError({ kind: "unauthorized", message })
    }),
  }
}

export const signIn: Layer.Layer<
  HttpApiGroup.Service<"theseus", "signIn">,
  never,
  Missions | Refusals
> = HttpApiBuilder.group(Api, "signIn", (handlers) =>
  Missions.useSync(({ home }) => {
    const { invite, redeem } = makeSignInCodes(home)
    return handlers.handleAll({ invite: () => invite, redeem: ({ payload }) => redeem(payload.code) })
  }),
)
