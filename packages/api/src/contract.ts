import { Effect, type Layer, Schema } from "effect"
import { HttpApi, HttpApiEndpoint, HttpApiGroup, HttpApiMiddleware, HttpApiSchema, OpenApi } from "effect/http-api"
import { Command } from "#core"
import {
  AbsolutePath,
  Application,
  CampaignPlan,
  dispatchOptions,
  Initialization,
  initOptions,
  jsonFields,
  LoggedEvent,
  MissionView,
  Outline,
  Publication,
  planOptions,
  proveOptions,
  retryOptions,
  Status,
  Totals,
} from "#schemas"
import { ApiError, apiErrors } from "./api-error.js"

/** Rises only if a client of the number before could no longer work. */
export const protocol = 1

/** Gives every route its errors, and says what was wrong with a request that does not fit its schema. */
export class Refusals extends HttpApiMiddleware.Service<Refusals>()("theseus/Refusals", { error: apiErrors }) {
  static readonly layer: Layer.Layer<Refusals> = HttpApiMiddleware.layerSchemaErrorTransform(
    Refusals,
    ({ kind, cause }) => {
      const problem = cause.message.replaceAll("\n  at ", " at ").slice(0, 2000).toWellFormed()
      return kind === "Body"
        ? Effect.fail(new ApiError({ kind: "internal", message: `The reply does not fit its schema: ${problem}` }))
        : Effect.fail(new ApiError({ kind: "usage", message: `Invalid ${kind.toLowerCase()}: ${problem}` }))
    },
  )
}

const between = (minimum: number, maximum: number) =>
  Schema.optional(Schema.Int.check(Schema.isBetween({ minimum, maximum })))
const seq = between(0, Number.MAX_SAFE_INTEGER)
const params = { id: Schema.String }
const summary = (text: string) => OpenApi.annotations({ summary: text })

/** The daemon checks the token before any route is chosen, so it is no middleware of this contract. */
const guarded = { security: [{ token: [] }] }

const Health = Schema.Struct({
  status: Schema.Literal("ok"),
  version: Schema.String,
  protocol: Schema.Int,
  pid: Schema.Int,
})

export class DispatchBody extends Schema.Opaque<DispatchBody>()(
  Schema.Struct({ ...jsonFields(dispatchOptions), goal: Schema.String }).annotate({ identifier: "MissionRequest" }),
) {}

const ProveBody = Schema.Struct(jsonFields(proveOptions)).annotate({ identifier: "ProveRequest" })

export class RetryBody extends Schema.Opaque<RetryBody>()(
  Schema.Struct({ ...jsonFields(retryOptions), repo: Schema.optionalKey(AbsolutePath) }).annotate({
    identifier: "RetryRequest",
  }),
) {}

const TextDelta = Schema.Struct({
  type: Schema.Literal("model.delta"),
  missionId: Schema.String,
  thread: Schema.String,
  text: Schema.String,
}).annotate({ identifier: "TextDelta" })

class Daemon extends HttpApiGroup.make("daemon").add(
  HttpApiEndpoint.get("health", "/health", { success: Health }),
  HttpApiEndpoint.get("capabilities", "/capabilities", {
    success: Schema.Struct({ version: Schema.String, protocol: Schema.Int, features: Schema.Array(Schema.String) }),
  }),
) {}

class Missions extends HttpApiGroup.make("missions")
  .add(
    HttpApiEndpoint.post("dispatch", "/", {
      headers: { "idempotency-key": Schema.optional(Schema.NonEmptyString) },
      payload: DispatchBody,
      success: MissionView.pipe(HttpApiSchema.status(202)),
    }).annotateMerge(summary("Queue a mission. One key, for one repository, makes one mission")),
    HttpApiEndpoint.post("prove", "/prove", {
      headers: { "idempotency-key": Schema.optional(Schema.NonEmptyString) },
      payload: ProveBody,
      success: MissionView.pipe(HttpApiSchema.status(202)),
    }).annotateMerge(summary("Queue a mission that proves work which exists")),
    HttpApiEndpoint.get("list", "/", {
      query: {
        repo: Schema.optional(AbsolutePath),
        status: Schema.optional(Schema.Union([Status, Schema.Array(Status)])),
        search: Schema.optional(Schema.String),
        needs_you: Schema.optional(Schema.Boolean),
        before: Schema.optional(Schema.String),
        limit: between(1, 500),
      },
      success: Schema.Struct({ missions: Schema.Array(MissionView), next: Schema.NullOr(Schema.String) }),
    }).annotateMerge(summary("Newest first, 20 by default. Pass `next` as `before` for more")),
    HttpApiEndpoint.get("show", "/:id", { params, success: MissionView }),
    HttpApiEndpoint.get("wait", "/:id/wait", {
      params,
      query: { timeout_seconds: between(0, 3600) },
      success: MissionView,
    }).annotateMerge(summary("The mission when it ends or needs a person, or after the timeout (default 50)")),
    HttpApiEndpoint.get("log", "/:id/log", {
      params,
      query: { after: seq, limit: between(1, 10_000) },
      success: Schema.Struct({ events: Schema.Array(LoggedEvent) }),
    }).annotateMerge(summary("The events after a seq, 1,000 by default")),
    HttpApiEndpoint.get("outline", "/:id/outline", {
      params,
      query: { last: between(1, 10_000) },
      success: Outline,
    }).annotateMerge(summary("The last events, 200 by default, and what was spent up to them")),
    HttpApiEndpoint.get("diff", "/:id/diff", { params, success: Schema.Struct({ diff: Schema.String }) }),
    HttpApiEndpoint.get("report", "/:id/report", { params, success: Schema.Struct({ markdown: Schema.String }) }),
    HttpApiEndpoint.get("request", "/:id/request", {
      params,
      success: Schema.Record(Schema.String, Schema.Unknown),
    }).annotateMerge(summary("What it was dispatched with, holdouts included, to edit and dispatch again")),
    HttpApiEndpoint.post("retry", "/:id/retry", {
      params,
      payload: RetryBody,
      success: MissionView.pipe(HttpApiSchema.status(202)),
    }).annotateMerge(summary("Queue a mission that follows this one, with its work on the repository as it is now")),
    HttpApiEndpoint.post("accept", "/:id/accept", { params, success: MissionView }).annotateMerge(
      summary("A person has looked at why it is unverified, and takes the work"),
    ),
    HttpApiEndpoint.post("dismiss", "/:id/dismiss", {
      params,
      query: { undo: Schema.optional(Schema.Boolean) },
      success: MissionView,
    }),
    HttpApiEndpoint.post("pr", "/:id/pr", {
      params,
      query: {
        branch: Schema.optional(Schema.String),
        draft: Schema.optional(Schema.Boolean),
        address: Schema.optional(Schema.Boolean),
      },
      success: Publication,
    }).annotateMerge(summary("Push proven or accepted work, and open or update its pull request")),
    HttpApiEndpoint.post("apply", "/:id/apply", {
      params,
      query: { force: Schema.optional(Schema.Boolean), commit: Schema.optional(Schema.Boolean) },
      success: Application,
    }).annotateMerge(summary("Merge the work into the repository's working tree, if the checks pass on the result")),
  )
  .prefix("/api/missions")
  .middleware(Refusals)
  .annotateEndpoints(OpenApi.Override, guarded) {}

class Machine extends HttpApiGroup.make("machine")
  .add(
    HttpApiEndpoint.get("model", "/api/model", { success: Schema.Struct({ model: Schema.String }) }).annotateMerge(
      summary("The model that a mission gets when it names none, or why it would get none"),
    ),
    HttpApiEndpoint.get("totals", "/api/totals", { success: Totals }).annotateMerge(
      summary("Of every mission in the store"),
    ),
    HttpApiEndpoint.post("tryModel", "/api/model/try", {
      success: Schema.Struct({ model: Schema.String, called: Schema.Boolean, problems: Schema.Array(Schema.String) }),
    }).annotateMerge(summary("Make one small call of that model, and say what is wrong with its reply")),
    HttpApiEndpoint.post("plan", "/api/plan", {
      payload: Schema.Struct({ ...jsonFields(planOptions), goal: Schema.String }).annotate({
        identifier: "PlanRequest",
      }),
      success: CampaignPlan,
    }).annotateMerge(summary("Have a model write a campaign for a goal. Nothing is changed or dispatched")),
    HttpApiEndpoint.post("init", "/api/init", {
      query: { dry_run: Schema.optional(Schema.Boolean) },
      payload: Schema.Struct(jsonFields(initOptions)).annotate({ identifier: "InitRequest" }),
      success: Initialization,
    }).annotateMerge(summary("Find a repository's settings by trial, and write its .theseus/config.yaml")),
  )
  .middleware(Refusals)
  .annotateEndpoints(OpenApi.Override, guarded) {}

/** A browser is let in by a code that works once, so that the token is never in a URL. */
class SignIn extends HttpApiGroup.make("signIn")
  .add(
    HttpApiEndpoint.post("invite", "/api/sign-in-codes", { success: Schema.Struct({ code: Schema.String }) })
      .annotateMerge(summary("A code that signs one browser in, within five minutes"))
      .annotate(OpenApi.Override, guarded),
    HttpApiEndpoint.post("redeem", "/api/sign-in", {
      payload: Schema.Struct({ code: Schema.String }),
      success: Schema.Struct({ pass: Schema.String }),
    }).annotateMerge(summary("Trade a code for a pass, which stands for the token until that is rotated")),
  )
  .middleware(Refusals) {}

/** A stored event has its seq for an id. `end` tells a mission that has closed from a connection that has. */
const Frame = Schema.Union([
  Schema.Struct({ event: Schema.Literal("message"), id: Schema.String, data: Schema.fromJsonString(LoggedEvent) }),
  Schema.Struct({ event: Schema.Literal("delta"), data: Schema.fromJsonString(TextDelta) }),
  Schema.Struct({ event: Schema.Literal("end"), data: Schema.String }),
])

export type Frame = typeof Frame.Type

class Bus extends HttpApiGroup.make("bus")
  .add(
    HttpApiEndpoint.get("events", "/:id/events", {
      params,
      query: { after: seq },
      headers: { "last-event-id": seq },
      success: HttpApiSchema.StreamSse({ events: Frame, keepAlive: "15 seconds" }),
    }).annotateMerge(summary("Every event after Last-Event-ID, once and in order, until the mission closes")),
    HttpApiEndpoint.post("send", "/:id/commands", {
      params,
      payload: Command,
      success: HttpApiSchema.NoContent,
    }).annotateMerge(summary("Returns once the command is stored")),
  )
  .prefix("/api/missions")
  .middleware(Refusals)
  .annotateEndpoints(OpenApi.Override, guarded) {}

/** The daemon's HTTP API. */
export class Api extends HttpApi.make("theseus")
  .add(Daemon, Missions, Bus, Machine, SignIn)
  .annotate(HttpApi.QueryParseOptions, { onExcessProperty: "error" })
  .annotate(HttpApi.PayloadParseOptions, { onExcessProperty: "error" })
  .annotateMerge(
    OpenApi.annotations({
      title: "Theseus",
      version: String(protocol),
      transform: (document) => ({
        ...document,
        components: { ...document.components, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      }),
    }),
  ) {}
