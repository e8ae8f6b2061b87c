import { Context, Effect, Option, Schema } from "effect"
import type { EventType, Journal } from "#core"
import type { ProofEvents } from "#schemas"
import type { Task, TaskGen } from "#workspace"
/** Where the proof says what it is doing, and keeps what it has found out. */
export class Recorder extends Context.Service<
  Recorder,
  Pick<Journal, "record"> & {
    /** Both take JSON text. A recorder that keeps nothing finds nothing. */
    keep(type: EventType, key: string, json: string): Effect.Effect<void>
    find(type: EventType, key: string): Effect.Effect<string | undefined>
  }
>()("theseus/Recorder") {}

export const record = <T extends keyof ProofEvents>(
  type: T,
  data: ProofEvents[T],
): Effect.Effect<void, never, Recorder> => Recorder.use((recorder) => recorder.record<EventType>(type, data))

export const digestOf = (part: unknown): string => Bun.SHA256.hash(JSON.stringify(part), "hex").slice(0, 32)

/** Finds something out, unless it has been recorded under this key. The key is all that could change the result. */
export const recorded = Effect.fnUntraced(function* <A, R>(
  type: "proof.trial" | "proof.survey",
  key: ReadonlyArray<unknown>,
  schema: Schema.Codec<A, unknown>,
  findOut: Task<A, R>,
): TaskGen<A, R | Recorder> {
  const [recorder, json, hash] = [yield* Recorder, Schema.fromJsonString(schema), key.map(digestOf).join("-")]
  const kept = Schema.decodeUnknownOption(json)(yield* recorder.find(type, hash))
  if (Option.isSome(kept)) return kept.value
  return yield* Effect.tap(findOut, (found) => recorder.keep(type, hash, Schema.encodeSync(json)(found)))
})
