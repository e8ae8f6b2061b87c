import { Effect, identity, Predicate } from "effect"

/** What an author's function may return. */
export type Awaitable<A> = A | PromiseLike<A> | Effect.Effect<A, unknown, unknown>

export type ValueOf<T> = T extends Effect.Effect<infer A, unknown, unknown> ? A : Awaited<T>

/** The services that an Effect, or a function that returns one, asks for. */
export type Needs<T> =
  T extends Effect.Effect<unknown, unknown, infer R>
    ? R
    : T extends (...args: never) => Effect.Effect<unknown, unknown, infer R>
      ? R
      : never

/** Read from every field, so that a spread which adds a service shows in the type of the run. */
export type FieldNeeds<T> = T extends unknown ? { [K in keyof T]-?: Needs<T[K]> }[keyof T] : never

/** Runs an author's function. A throw, a rejection and an Effect's failure all arrive as the error. */
export const lift = <T>(
  run: (context: { readonly signal: AbortSignal }) => T,
): Effect.Effect<ValueOf<T>, unknown, Needs<T>> =>
  Effect.suspend(() => {
    const controller = new AbortController()
    const settled = Effect.flatMap(
      Effect.try({ try: () => run({ signal: controller.signal }), catch: identity }),
      settle,
    )
    return Effect.onInterrupt(settled, () => Effect.sync(() => controller.abort()))
  }) as Effect.Effect<ValueOf<T>, unknown, Needs<T>>

const settle = (value: unknown): Effect.Effect<unknown, unknown, unknown> => {
  if (Effect.isEffect(value)) return value
  if (!Predicate.isPromiseLike(value)) return Effect.succeed(value)
  return Effect.flatMap(Effect.tryPromise({ try: () => value, catch: identity }), settle)
}

export const messageOf = (error: unknown): string =>
  Predicate.hasProperty(error, "message") && Predicate.isString(error.message) && error.message !== ""
    ? error.message
    : String(error)
