import { Effect } from "effect"
import { HttpServerRequest, HttpServerResponse } from "effect/http"
import { statusOf } from "#api"
import { isAuthorized } from "./token.js"

type Response = HttpServerResponse.HttpServerResponse

/** What needs no token: the two probes, the dashboard's files, and signing in. */
const open = /^\/(?:health|capabilities|assets\/[\w-]+\.\w+|api\/sign-in)?(?:\?|$)/

const loopback = /^(?:127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i

export const refusal = (kind: string, message: string, headers: Record<string, string> = {}): Response =>
  HttpServerResponse.jsonUnsafe({ error: { kind, message } }, { status: statusOf(kind), headers })

/** Stands before every route, known or not. A web page can reach loopback too, but it cannot forge Host or Origin. */
export const guard =
  (home: string) =>
  <E, R>(route: Effect.Effect<Response, E, R>): Effect.Effect<Response, E, R | HttpServerRequest.HttpServerRequest> =>
    Effect.gen(function* () {
      const { url, method, headers } = yield* HttpServerRequest.HttpServerRequest
      const host = loopback.exec(headers.host ?? "")
      if (!host) return refusal("forbidden", "The Host header must name loopback.")
      // The port is the Host's and not our own, so that a forwarded port works.
      const origin = loopback.exec(/^http:\/\/(.*)/.exec(headers.origin ?? `http://${host[0]}`)?.[1] ?? "")
      if (!origin || origin[1] !== host[1]) return refusal("forbidden", "Requests from another origin are refused.")

      if (!open.test(url) && !(yield* isAuthorized(home, headers.authorization))) {
        const message = "Send `Authorization: Bearer` with the token. `theseus token header` prints it."
        return refusal("unauthorized", message, { "www-authenticate": "Bearer" })
      }
      const isJson = /^application\/json\b/i.test(headers["content-type"] ?? "application/json")
      return method !== "POST" || isJson ? yield* route : refusal("usage", "Send `Content-Type: application/json`.")
    })
