import { Effect, Schema } from "effect"
import { type Capsule, CapsuleCorrupt, type CapsuleError } from "../capsule.js"
import { type CapsuleEvent, coreEvents } from "../events.js"

const fits = new Map(Object.entries(coreEvents).map(([type, schema]) => [type, Schema.is(schema)]))

/** A mission's stored events, once each of core's is known to fit its schema. Nothing is dropped from them, for the hashes' sake. */
export const readEvents = (
  capsule: Capsule,
  missionId: string,
  after?: number,
): Effect.Effect<ReadonlyArray<CapsuleEvent>, CapsuleError> =>
  Effect.tap(capsule.read(missionId, after), (events) => {
    const odd = events.find(({ type, data }) => fits.get(type)?.(data) === false)
    const message = `The log of mission ${missionId} was altered: event ${odd?.seq} is no valid ${odd?.type}.`
    return odd ? new CapsuleCorrupt({ message }) : Effect.void
  })
