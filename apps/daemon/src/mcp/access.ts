import { Context, Effect, Layer } from "effect"
import type { CapsuleEvent } from "#core"
import { type Answer, type Gate, Missions, type MissionsError, refuse } from "#harness"
import type { MissionView } from "#schemas"
import { MissionQueue } from "../queue.js"

/**
 * All that an MCP host can reach. Its model can steer the agent, and in good faith would pass on what a holdout
 * expects. So every result and every error has passed the gate, and the tools are given no other service.
 */
export class Access extends Context.Service<
  Access,
  MissionQueue["Service"] &
    Pick<Missions, "log" | "report" | "apply"> &
    Pick<Missions["rules"], "find" | "cite" | "propose"> & { diff(id: string): Answer<string> }
>()("theseus/Access") {
  static readonly layer: Layer.Layer<Access, never, Missions | MissionQueue> = Layer.effect(
    Access,
    Effect.zipWith(Missions, MissionQueue, (missions, queue) => gated(missions, queue)),
  )
}

const gated = (missions: Missions, queue: MissionQueue["Service"]): Access["Service"] => {
  const refused = (gate: Gate) => (error: MissionsError) => refuse(error.kind, gate(error.message))
  const about = <A>(id: string | undefined, answer: Answer<A>): Answer<A> =>
    Effect.flatMap(missions.gate(id), (gate) => Effect.mapBoth(answer, { onSuccess: gate, onFailure: refused(gate) }))
  const view = (mission: MissionView) => about(mission.id, Effect.succeed(mission))

  // Where there is a holdout, only the conversation is shown, since the agent itself has seen that much.
  const log = Effect.fnUntraced(function* (id: string, after?: number) {
    const hasHoldout = (yield* missions.show(id)).criteria.some(({ kind }) => kind === "holdout")
    const shown = (event: CapsuleEvent) =>
      hasHoldout && !/^(message|model|tool)\./.test(event.type) ? { ...event, data: null } : event
    return (yield* missions.log(id, after)).map(shown)
  })

  return {
    submit: (request, options) =>
      Effect.flatMap(about(options?.follows, queue.submit(request, { ...options, caller: "model" })), view),
    list: (query) =>
      Effect.flatMap(about(undefined, queue.list(query)), (page) =>
        Effect.map(Effect.forEach(page.missions, view), (missions) => ({ ...page, missions })),
      ),
    handIn: (id, ...rest) => about(id, queue.handIn(id, ...rest)),
    send: (id, command) => about(id, queue.send(id, command)),
    wait: (id, seconds) => about(id, queue.wait(id, seconds)),
    log: (id, after) => about(id, log(id, after)),
    diff: (id) =>
      about(
        id,
        Effect.map(missions.diff(id), (patch) => Buffer.from(patch).toString()),
      ),
    report: (id) => about(id, missions.report(id)),
    apply: (id) => about(id, missions.apply(id)),
    find: (place, lookup) => about(place.id, missions.rules.find(place, lookup)),
    cite: (place, citation) => about(place.id, missions.rules.cite(place, citation)),
    propose: (place, proposal) => about(place.id, missions.rules.propose(place, proposal)),
  }
}
