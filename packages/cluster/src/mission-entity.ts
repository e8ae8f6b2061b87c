import { Effect, Option, Random, Schema } from "effect"
import { Entity, type Sharding } from "effect/cluster"
import { Rpc } from "effect/rpc"

/** `busy` is a worker that has this mission in hand already, though it does not own it: it is arriving or leaving. */
const Answer = Schema.Literals(["taken", "busy", "full"])

/** Not persisted. The Capsule already says which missions want a worker, so an offer that is lost is made again. */
const Offer = Rpc.make("Offer", {
  payload: { missionId: Schema.String },
  success: Schema.Struct({ worker: Schema.String, answer: Answer }),
})

export const MissionEntity: Entity.Entity<"Mission", typeof Offer> = Entity.make("Mission", [Offer])

/**
 * Offers a mission to the worker that Cluster places it on. A hash knows nothing of load, so when that worker is full
 * the mission is offered under other names. They are random, so that a worker missed now is not missed next time too.
 */
export const place = Effect.fnUntraced(function* (
  missionId: string,
  workers: number,
): Effect.fn.Return<"taken" | "busy" | "full", never, Sharding.Sharding> {
  const entity = yield* MissionEntity.client
  const full = new Set<string>()
  for (let n = 0; n < 10 * workers && full.size < workers; n++) {
    // A worker that has just died is still given its share. If this one is only slow, the Capsule admits one owner.
    const reply = yield* entity(`${missionId}/${yield* Random.nextInt}`)
      .Offer({ missionId })
      .pipe(Effect.timeout("1 second"), Effect.option)
    if (Option.isNone(reply)) continue
    if (reply.value.answer !== "full") return reply.value.answer
    full.add(reply.value.worker)
  }
  return "full"
})
