import { createHash } from "node:crypto"

export interface ScriptedCall {
  readonly name: string
  readonly input?: unknown
  /** Sent as it is, in place of `input`. */
  readonly arguments?: string
  readonly id?: string
}

export interface ScriptedError {
  readonly message: string
  readonly type?: string
  readonly code?: string | number
}

/** One answer of a scripted service. */
export interface Step {
  readonly text?: string
  readonly calls?: ReadonlyArray<ScriptedCall>
  /** Reasoning, which is signed or encrypted as the service does it. */
  readonly thinking?: string
  readonly stop?: "cut" | "refusal"
  /** `input` counts every prompt token. The default is 100 in and 10 out. */
  readonly usage?: Partial<Counts>
  /** An error in place of the reply. Status 200 sends it as a JSON document all the same. */
  readonly error?: ScriptedError & { readonly status: number; readonly headers?: Record<string, string> }
  /** Breaks the stream after the reply's content: it closes, stalls for good, or carries an error. */
  readonly midway?: "close" | "stall" | ScriptedError
  /** These events in place of the reply's. */
  readonly events?: ReadonlyArray<object>
  /** This response in place of everything. */
  readonly response?: Response
}

export interface Counts {
  readonly input: number
  readonly output: number
  readonly cacheRead: number
  readonly cacheWrite: number
}

/** A step with its defaults filled in. */
export interface Answer extends Pick<Step, "text" | "thinking" | "stop"> {
  readonly calls: ReadonlyArray<Required<Pick<ScriptedCall, "id" | "name" | "arguments">>>
  readonly usage: Counts
}

/** How one service reads requests and writes replies. */
export interface Dialect<Body> {
  readonly model: string
  readonly basePath: string
  readonly path: string
  readonly keyVariable: string
  readonly urlVariable: string
  /** Why the real service would refuse the request, if it would. */
  readonly validate: (body: Body, headers?: Headers) => string | undefined
  readonly turn: (body: Body) => number
  readonly events: (answer: Answer, body: Body) => { content: Array<object>; ending: Array<object> }
  readonly errorBody: (error: ScriptedError) => object
  readonly errorEvent: (error: ScriptedError) => object
}

/** Signatures are digests, so a server that was restarted still knows its own. */
export const sign = (...values: ReadonlyArray<unknown>): string =>
  createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 24)

/** Text and arguments arrive in two deltas, so that a reader has to join them. */
export const halves = (text = ""): Array<string> =>
  [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter((half) => half !== "")

export const toolName: RegExp = /^[\w-]{1,64}$/

export const isJsonObject = (json: unknown): boolean => {
  try {
    const value: unknown = typeof json === "string" && JSON.parse(json)
    return typeof value === "object" && value !== null && !Array.isArray(value)
  } catch {
    return false
  }
}
