import { Option, Schema } from "effect"
import type { ModelRetry } from "#core"
import type { Environment } from "#workspace"
import type { Task } from "../../errors.js"

/** A coding agent of the user's own, which can be a mission's worker under its own login. */
export interface Host {
  /** As `--model` takes it. */
  readonly name: string
  readonly title: string
  readonly program: string
  readonly login: string
  /** How to run it for one message, which it reads from stdin, with no tools but the server's. */
  launch(options: LaunchOptions): Task<Launch>
  /** What one line of its output says. */
  read(line: string): Report
}

interface Launch {
  readonly args: ReadonlyArray<string>
  readonly env?: Environment
  /** Goes before the message. */
  readonly preface?: string
}

export interface LaunchOptions {
  /** The program's absolute path. */
  readonly path: string
  /** Private, and kept for as long as the process runs. */
  readonly scratch: string
  readonly system: string
  readonly model: string | undefined
  /** The conversation to go on with. */
  readonly session: string | undefined
  readonly server: { readonly url: string; readonly headers: Readonly<Record<string, string>> }
  /** The names of the server's tools. */
  readonly tools: ReadonlyArray<string>
}

export interface Tokens {
  readonly inputTokens: number
  readonly outputTokens: number
  readonly cachedTokens: number
}

export interface Report {
  readonly session?: string
  readonly text?: string
  /** Whether its model is in the middle of a reply, so that more calls may follow. */
  readonly writing?: boolean
  readonly spent?: Tokens
  /** For a host that counts only the whole session. */
  readonly total?: Tokens
  readonly retry?: ModelRetry
  readonly resetsAt?: number
  /** It has ended its turn. The words are here unless they came only as `text`. */
  readonly answer?: string
  readonly failed?: string
}

/** Longer than any tool may run, in seconds. */
export const toolPatience: number = 500 * 3600

/** Hosts add kinds of line with every release, so one that fits no case says nothing. */
export const reading =
  <S extends Schema.Codec<unknown, unknown>>(lines: S, read: (line: S["Type"]) => Report): Host["read"] =>
  (text) =>
    Option.match(Schema.decodeUnknownOption(Schema.fromJsonString(lines))(text), { onSome: read, onNone: () => ({}) })

export const typed = <const T extends string, F extends Schema.Struct.Fields>(
  type: T,
  fields: F,
): Schema.Struct<{ type: Schema.Literal<T> } & F> => Schema.Struct({ type: Schema.Literal(type), ...fields })
