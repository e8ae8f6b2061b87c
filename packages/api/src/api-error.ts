import { Schema, SchemaTransformation } from "effect"
import { HttpApiSchema } from "effect/http-api"

/** What the daemon refused, or why it could not be asked (`unreachable`). `kind` is an open set. */
export class ApiError extends Schema.TaggedError<ApiError>()("ApiError", {
  kind: Schema.String,
  message: Schema.String,
}) {}

/** Any other kind is the caller's mistake: 400. */
const kindsByStatus = {
  401: ["unauthorized"],
  403: ["forbidden"],
  404: ["not-found"],
  409: ["state"],
  429: ["busy"],
  500: ["store", "git", "system", "interrupted", "internal"],
} as const

export const statusOf = (kind: string): number =>
  Number(Object.entries<ReadonlyArray<string>>(kindsByStatus).find(([, kinds]) => kinds.includes(kind))?.[0] ?? 400)

const errorWith = (status: number, kind: Schema.Codec<string>): Schema.Codec<ApiError, unknown> =>
  Schema.Struct({ error: Schema.Struct({ kind, message: Schema.String }) }).pipe(
    Schema.decodeTo(
      Schema.toType(ApiError),
      SchemaTransformation.transform({
        decode: ({ error }) => new ApiError(error),
        encode: ({ kind, message }) => ({ error: { kind, message } }),
      }),
    ),
    HttpApiSchema.status(status),
  )

/** On the wire each is `{ "error": { "kind", "message" } }`, as in the CLI. */
export const apiErrors: ReadonlyArray<Schema.Codec<ApiError, unknown>> = [
  ...Object.entries(kindsByStatus).map(([status, kinds]) => errorWith(Number(status), Schema.Literals(kinds))),
  errorWith(400, Schema.String),
]
