import { Effect } from "effect"
import { Hex } from "effect/encoding"
import type { CapsuleEvent } from "../events.js"

/** An event as a backend keeps it, with its data as JSON text. */
export interface StoredEvent extends Omit<CapsuleEvent, "data"> {
  readonly data: string
}

/** The last event of a Capsule. An empty one has seq 0 and an empty hash. */
export interface Head {
  readonly seq: number
  readonly hash: string
}

export const sha256 = (bytes: Uint8Array): Effect.Effect<string> =>
  Effect.promise(() => crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>)).pipe(
    Effect.map((digest) => Hex.encode(new Uint8Array(digest))),
  )

const utf8 = new TextEncoder()

/** Whether the text is more than `limit` bytes of UTF-8. Most text is too short to need encoding. */
export const exceeds = (text: string, limit: number): boolean =>
  3 * text.length > limit && utf8.encode(text).length > limit

export const hashText = (text: string): Effect.Effect<string> => sha256(utf8.encode(text))

/** What an event's hash is of: the previous hash, then the event as compact JSON with its keys in this order. */
export const link = (previous: string, event: Omit<StoredEvent, "hash">): string => {
  const { missionId, seq, at, thread, type, data } = event
  const header = JSON.stringify({ missionId, seq, at, thread, type }).slice(0, -1)
  return `${previous}${header},"data":${data}}`
}
