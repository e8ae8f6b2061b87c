import type { CapsuleEvent } from "theseus-missions"
import type { Spec } from "../spec.js"
import type { Bundle } from "./bundle.js"

/** The spec of a mission for the pool. No disk is its home: all that it needs is among its artifacts. */
export interface TravellingSpec extends Spec {
  readonly luggage: {
    readonly base: Bundle
    /** An artifact with the files that say what the base ignores, by their paths in the vault. */
    readonly ignores: string
  }
}

export const travels = (spec: Spec): spec is TravellingSpec => "luggage" in spec

/** `travel.work` follows a write, and builds on the one before it. `travel.result` is a delivered commit. */
export type Leg = "travel.work" | "travel.result"

export interface Shipment {
  readonly commit: string
  readonly tree: string
  readonly bundle: Bundle
}

export const shipments = (events: ReadonlyArray<CapsuleEvent>, leg: Leg): ReadonlyArray<Shipment> =>
  events.flatMap(({ type, data }) => (type === leg ? [data as Shipment] : []))

/** The ids of all the artifacts that a mission has travelled by. */
export const travelArtifacts = (spec: Spec, events: ReadonlyArray<CapsuleEvent>): ReadonlyArray<string> => {
  if (!travels(spec)) return []
  const shipped = [...shipments(events, "travel.work"), ...shipments(events, "travel.result")]
  return [spec.luggage.ignores, ...spec.luggage.base, ...shipped.flatMap(({ bundle }) => bundle)]
}
