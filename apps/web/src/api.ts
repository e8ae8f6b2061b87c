import { type Signal, signal } from "@preact/signals"
import type { Command } from "theseus-missions"
import type { Status } from "../../../packages/core/src/mission-result.js"
import type { BusEvent } from "../../../packages/core/src/runtime-bus.js"
import type {
  Application,
  MissionRequest,
  MissionView,
  Outline,
  Publication,
  RetryRequest,
  Totals,
} from "../../../packages/schemas/src/unlisted.js"
import { plain } from "../../../packages/wording/src/plain.js"

// The daemon's public API, by plain fetch: its typed client would bring Effect to the browser.

/** How the last request fared. */
export const connection: Signal<"live" | "offline" | "signed-out"> = signal("live")

/** The daemon answered, and said no. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly kind = "",
  ) {
    super(message)
  }
}

export class Unanswered extends Error {}

// Unlike a cookie, local storage is not shared with whatever listens on another port of 127.0.0.1.
const passKey = "theseus.pass"

const parse = <A>(json: string): A => JSON.parse(json, (_, value) => (typeof value === "string" ? plain(value) : value))

const request = async (path: string, init: RequestInit = {}): Promise<Response> => {
  const authorization = `Bearer ${localStorage.getItem(passKey)}`
  const headers = { authorization, "content-type": "application/json", ...init.headers }
  const response = await fetch(`/api${path}`, { ...init, headers }).catch((cause) => {
    if (!init.signal?.aborted) connection.value = "offline"
    throw new Unanswered("The daemon did not answer. Try again once it is back.", { cause })
  })
  connection.value = response.status === 401 ? "signed-out" : "live"
  if (response.ok) return response
  const body = await response.text()
  if (!body.startsWith("{")) throw new Refusal(response.statusText)
  const { message, kind } = parse<{ error: Refusal }>(body).error
  throw new Refusal(message, kind)
}

const get = async <A>(path: string): Promise<A> => parse(await (await request(path)).text())

const post = async <A>(path: string, body: object, headers: HeadersInit = {}): Promise<A> =>
  parse((await (await request(path, { method: "POST", body: JSON.stringify(body), headers })).text()) || "null")

const at = (id: string) => `/missions/${encodeURIComponent(id)}`

/** A spent code is no failure: the browser may hold a pass already, and otherwise the page says what to do. */
export const signIn = (code: string): Promise<void> =>
  post<{ pass: string }>("/sign-in", { code }).then(
    ({ pass }) => localStorage.setItem(passKey, pass),
    () => {},
  )

export interface ListQuery {
  readonly repo: string
  readonly search: string
  readonly statuses: ReadonlyArray<Status>
  readonly limit: number
  readonly needsYou?: boolean
}

const largestPage = 500

export const list = async (query: ListQuery, before = ""): Promise<ReadonlyArray<MissionView>> => {
  const { repo, search, statuses, limit } = query
  const given = Object.entries({
    repo,
    search,
    before,
    needs_you: query.needsYou ? "true" : "",
    limit: `${Math.min(limit, largestPage)}`,
  })
  const pairs = [...given.filter(([, value]) => value !== ""), ...statuses.map((status) => ["status", status])]
  const { missions, next } = await get<{ missions: Array<MissionView>; next: string | null }>(
    `/missions?${new URLSearchParams(pairs)}`,
  )
  const rest = limit - missions.length
  return next && rest > 0 ? [...missions, ...(await list({ ...query, limit: rest }, next))] : missions
}

export const show = (id: string): Promise<MissionView> => get(at(id))

export const outline = (id: string): Promise<Outline> => get(`${at(id)}/outline`)

export const log = (id: string, after: number, limit: number): Promise<Pick<Outline, "events">> =>
  get(`${at(id)}/log?after=${after}&limit=${limit}`)

/** As git wrote it. `parsePatch` makes it fit to show, once it has seen the line endings. */
export const diff = async (id: string): Promise<{ readonly diff: string }> => (await request(`${at(id)}/diff`)).json()

/** As it was typed, since it goes back into a form. */
export const requestOf = async (id: string): Promise<Record<string, unknown>> =>
  (await request(`${at(id)}/request`)).json()

export const totals = (): Promise<Totals> => get("/totals")

export const defaultModel = (): Promise<{ readonly model: string }> => get("/model")

export const dispatch = (mission: MissionRequest, key: string): Promise<MissionView> =>
  post("/missions", mission, { "idempotency-key": key })

export const send = (id: string, command: Command): Promise<null> => post(`${at(id)}/commands`, command)

export const accept = (id: string): Promise<MissionView> => post(`${at(id)}/accept`, {})
export const dismiss = (id: string, undo: boolean): Promise<MissionView> => post(`${at(id)}/dismiss?undo=${undo}`, {})

export const apply = (id: string, force: boolean, commit: boolean): Promise<Application> =>
  post(`${at(id)}/apply?force=${force}&commit=${commit}`, {})

export const retry = (id: string, terms: RetryRequest): Promise<MissionView> => post(`${at(id)}/retry`, terms)

export const pullRequest = (id: string): Promise<Publication> => post(`${at(id)}/pr`, {})

/** Batches of events, until the connection ends. `EventSource` cannot send an Authorization header. */
export async function* events(id: string, after: number, signal: AbortSignal): AsyncGenerator<ReadonlyArray<BusEvent>> {
  const { body } = await request(`${at(id)}/events?after=${after}`, { signal })
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
  let unfinished = ""
  for (let chunk = await reader?.read(); chunk?.value !== undefined; chunk = await reader?.read()) {
    const lines = (unfinished + chunk.value).split("\n")
    unfinished = lines.pop() ?? ""
    yield lines.filter((line) => line.startsWith("data: {")).map((line) => parse(line.slice("data: ".length)))
  }
}
