import { type AnthropicBody, anthropicDialect } from "./anthropic-dialect.js"
import { type CompatBody, compatDialect } from "./compat-dialect.js"
import { type OpenAIBody, openaiDialect } from "./openai-dialect.js"
import type { Dialect, ScriptedError, Step } from "./script.js"

export type { Step }

export interface Bodies {
  readonly anthropic: AnthropicBody
  readonly openai: OpenAIBody
  readonly compat: CompatBody
}
export type ServiceName = keyof Bodies
export const services: ReadonlyArray<ServiceName> = ["anthropic", "openai", "compat"]

const dialects: { readonly [S in ServiceName]: Dialect<Bodies[S]> } = {
  anthropic: anthropicDialect,
  openai: openaiDialect,
  compat: compatDialect,
}

/** Why the real service would refuse this request body, or `undefined` if it would take it. */
export const validateRequest = <S extends ServiceName>(service: S, body: object): string | undefined =>
  dialects[service].validate(body as Bodies[S])

/** `turn` counts the assistant turns in the request. `earlier` counts the requests that the script saw before it. */
export type Script<S extends ServiceName> = (turn: number, body: Bodies[S], earlier: number) => Step | Promise<Step>

export interface ServedRequest<S extends ServiceName> {
  readonly body: Bodies[S]
  readonly headers: Headers
  /** Aborted when the client hangs up. */
  readonly signal: AbortSignal
  /** Why it was refused before the script saw it. */
  readonly refused: string | undefined
}

export interface ModelServer<S extends ServiceName> extends Disposable {
  /** The base URL, as the service's variable takes it. */
  readonly url: string
  readonly env: Readonly<Record<string, string>>
  readonly ref: string
  readonly key: string
  readonly requests: ReadonlyArray<ServedRequest<S>>
  readonly stop: () => void
}

export interface ServeOptions {
  /** The id in `ref`. By default the two vendors' models have a price, and the `compat` one has none. */
  readonly model?: string
  /** An empty key lets anyone in, as a local server does. */
  readonly key?: string
}

/** A model service on loopback, which refuses what the real one refuses and otherwise answers from `script`. */
export const serveModel = <S extends ServiceName>(
  service: S,
  script: Script<S>,
  options: ServeOptions = {},
): ModelServer<S> => {
  const dialect = dialects[service]
  const { model = dialect.model, key = `made-up-${service}-key` } = options
  const requests: Array<ServedRequest<S>> = []
  let scripted = 0

  const fail = (status: number, error: ScriptedError, headers: Record<string, string> = {}) =>
    Response.json(dialect.errorBody(error), { status, headers })

  const answer = async (request: Request): Promise<Response> => {
    const { headers, signal } = request
    if (request.method !== "POST" || new URL(request.url).pathname !== dialect.path) {
      return fail(404, { type: "not_found_error", message: "Not found" })
    }
    const json = await request.text()
    const body: Bodies[S] = JSON.parse(json)
    const given = headers.get("x-api-key") ?? headers.get("authorization")?.replace("Bearer ", "")
    // Echoing the key is careless, and some servers do it.
    const denied = key !== "" && given !== key ? `Incorrect API key provided: ${given}` : undefined
    const refused = denied ?? jsonProblem(json) ?? dialect.validate(body, headers)
    requests.push({ body, headers, signal, refused })
    if (denied) return fail(401, { type: "authentication_error", message: denied })
    if (refused) return fail(400, { type: "invalid_request_error", message: refused })

    const turn = dialect.turn(body)
    const step = await script(turn, body, scripted++)
    if (step.response) return step.response
    if (step.error) {
      const { status, headers, ...error } = step.error
      return fail(status, error, headers)
    }

    const calls = (step.calls ?? []).map((call, n) => ({
      id: call.id ?? `call_${turn}_${n}`,
      name: call.name,
      arguments: call.arguments ?? JSON.stringify(call.input ?? {}),
    }))
    const usage = { input: 100, output: 10, cacheRead: 0, cacheWrite: 0, ...step.usage }
    const { content, ending } = dialect.events({ ...step, calls, usage }, body)
    const { midway } = step
    const rest = midway === undefined ? ending : typeof midway === "object" ? [dialect.errorEvent(midway)] : []
    const done = service === "compat" && midway === undefined ? "data: [DONE]\n\n" : ""
    return eventStream((step.events ?? [...content, ...rest]).map(frame).join("") + done, midway === "stall")
  }

  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: answer })
  const url = `${server.url.origin}${dialect.basePath}`
  const stop = () => void server.stop(true)
  return {
    url,
    env: { [dialect.urlVariable]: url, ...(key !== "" && { [dialect.keyVariable]: key }) },
    ref: `${service}/${model}`,
    key,
    requests,
    stop,
    [Symbol.dispose]: stop,
  }
}

const jsonProblem = (json: string): string | undefined => {
  let problem: string | undefined
  JSON.parse(json, (_, value: unknown) => {
    if (typeof value === "string" && !value.isWellFormed())
      problem = "The request body is not valid JSON: no low surrogate"
    return value
  })
  return problem
}

const frame = (event: object): string =>
  `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`

const eventStream = (frames: string, stall: boolean): Response => {
  const stream = new ReadableStream<string>({
    start: (controller) => {
      controller.enqueue(frames)
      if (!stall) controller.close()
    },
  })
  return new Response(stream, { headers: { "content-type": "text/event-stream" } })
}
