import { Effect, Layer } from "effect"
import { HttpApiBuilder } from "effect/http-api"
import { Api, ApiError, protocol, Refusals, serveBus } from "#api"
import { Missions, type MissionsError } from "#harness"
import { outlineOf, tally } from "#wording"
import { features, version } from "./about.js"
import { MissionQueue } from "./queue.js"
import { signIn } from "./sign-in.js"

const answer = Effect.mapError(({ kind, message }: MissionsError) => new ApiError({ kind, message }))

const daemon = HttpApiBuilder.group(Api, "daemon", (handlers) =>
  handlers.handleAll({
    health: () => Effect.succeed({ status: "ok" as const, version, protocol, pid: process.pid }),
    capabilities: () => Effect.succeed({ version, protocol, features }),
  }),
)

const missions = HttpApiBuilder.group(
  Api,
  "missions",
  Effect.fnUntraced(function* (handlers) {
    const missions = yield* Missions
    const queue = yield* MissionQueue
    return handlers.handleAll({
      dispatch: ({ payload, headers }) => answer(queue.submit(payload, { key: headers["idempotency-key"] })),
      prove: ({ payload, headers }) => answer(queue.submit(payload, { proves: true, key: headers["idempotency-key"] })),
      list: ({ query: { needs_you, ...query } }) => answer(queue.list({ ...query, needsYou: needs_you })),
      retry: ({ params, payload }) => answer(queue.submit(payload, { follows: params.id })),
      pr: ({ params, query }) =>
        answer(
          missions.pr(params.id, {
            ...query,
            run: ({ id }) => Effect.andThen(queue.send(id, { type: "resume" }), queue.wait(id, 3600)),
          }),
        ),
      accept: ({ params }) => answer(missions.accept(params.id)),
      dismiss: ({ params, query }) => answer(missions.dismiss(params.id, query)),
      show: ({ params }) => answer(queue.wait(params.id, 0)),
      wait: ({ params, query }) => answer(queue.wait(params.id, query.timeout_seconds ?? 50)),
      log: ({ params, query: { after, limit = 1000 } }) =>
        answer(Effect.map(missions.log(params.id, after), (events) => ({ events: events.slice(0, limit) }))),
      outline: ({ params, query: { last = 200 } }) =>
        answer(Effect.map(missions.log(params.id), (events) => outlineOf(events, last))),
      diff: ({ params }) =>
        answer(Effect.map(missions.diff(params.id), (patch) => ({ diff: Buffer.from(patch).toString() }))),
      report: ({ params }) => answer(Effect.map(missions.report(params.id), (markdown) => ({ markdown }))),
      request: ({ params }) => answer(missions.request(params.id)),
      apply: ({ params, query }) => answer(missions.apply(params.id, query)),
    })
  }),
)

const machine = HttpApiBuilder.group(Api, "machine", (handlers) =>
  Missions.useSync((missions) =>
    handlers.handleAll({
      model: () => answer(Effect.map(missions.model, (model) => ({ model }))),
      totals: () => answer(Effect.map(missions.list(), tally)),
      tryModel: () => answer(missions.tryModel),
      plan: ({ payload }) => answer(missions.plan(payload)),
      init: ({ payload, query }) => answer(missions.init(payload, { confirm: () => Effect.succeed(!query.dry_run) })),
    }),
  ),
)

const bus = Layer.unwrap(
  Effect.zipWith(Missions, MissionQueue, (missions, queue) =>
    serveBus({
      events: (prefix, after) => answer(Effect.map(missions.show(prefix), ({ id }) => missions.events(id, after))),
      send: (id, command) => answer(queue.send(id, command)),
    }),
  ),
)

type Routes = ReturnType<typeof HttpApiBuilder.layer<"theseus", never>>

export const apiRoutes: Layer.Layer<never, never, Layer.Services<Routes> | Missions | MissionQueue> =
  HttpApiBuilder.layer(Api, { openapiPath: "/api/openapi.json" }).pipe(
    Layer.provide([daemon, missions, bus, machine, signIn]),
    Layer.provide(Refusals.layer),
  )
