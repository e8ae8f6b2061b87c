import { Schema } from "effect"
import { type CapsuleEvent, dataIn } from "#core"
import { Commit, Tree } from "#workspace"
import type { Spec } from "../spec.js"
/** The spec of a mission for the pool. */
export type PooledSpec = Spec & Required<Pick<Spec, "packed">>

export const isPooled = (spec: Spec): spec is PooledSpec => spec.packed !== undefined

/** `travel.work` follows a write, and builds on the one before it. `travel.result` is a delivered commit. */
export type ShipmentType = "travel.work" | "travel.result"

/** `bundle` is a git bundle, as the ids of the artifacts that hold its parts. */
export class Shipment extends Schema.Opaque<Shipment>()(
  Schema.Struct({ commit: Commit, tree: Tree, bundle: Schema.Array(Schema.String) }),
) {}

export const shipments = (events: ReadonlyArray<CapsuleEvent>, type: ShipmentType): ReadonlyArray<Shipment> =>
  dataIn(events, type, Shipment)

/** The ids of all the artifacts that a mission has moved by. */
export const shippedArtifacts = ({ packed }: Spec, events: ReadonlyArray<CapsuleEvent>): ReadonlyArray<string> => {
  const shipped = [...shipments(events, "travel.work"), ...shipments(events, "travel.result")]
  return packed ? [packed.ignores, ...packed.base, ...shipped.flatMap(({ bundle }) => bundle)] : []
}
