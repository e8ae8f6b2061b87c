import { Context, type Effect, type Redacted, type Stream } from "effect"
import type { BusEvent, CapsuleEvent, Command, EventDraft, Halt } from "theseus-missions"
import type { MissionQuery } from "./archive.js"
import type { MissionsError } from "./machine.js"
import type { MissionView } from "./mission-view.js"
import type { Caller } from "./narrow.js"
import type { MissionRequest, Options } from "./options.js"
import type { Forecast } from "./proof/forecast.js"
import type { Application } from "./review/apply.js"
import type { Cleanup } from "./review/cleanup.js"
import type { Claim } from "./review/reverify.js"
import type { Rules } from "./rules/service.js"

type Answer<A> = Effect.Effect<A, MissionsError>

/** For work outside a mission, which has no Capsule to follow. */
export interface Watched {
  readonly onEvent?: (event: EventDraft) => Effect.Effect<void>
}

export interface CreateOptions {
  /** Of letters, digits and dashes, and not yet taken. */
  readonly id?: string | undefined
  /** A model may narrow what the user and the repository have configured, and never widen it. */
  readonly caller?: Caller | undefined
  /** Leaves it to the workers that share the store, with all that they need stored there. */
  readonly pool?: boolean | undefined
  /** No agent is run: the mission waits while the caller works in its `workspace`, and goes on after `submit`. */
  readonly hosted?: boolean | undefined
}

/** Missions on repositories: the one service behind every front end. An id may be a unique prefix. */
export interface Missions {
  /** THESEUS_HOME, as an absolute path. */
  readonly home: string
  /** The user's `config.yaml`, as it is now. */
  readonly config: Answer<Options>
  /** The model and the sandbox that a mission would get by default, or why it would get none. No model is called. */
  readonly model: Answer<string>
  readonly sandbox: Answer<string>
  /** The URL of the PostgreSQL that this machine shares with a pool of workers, if it has one. */
  readonly database: Answer<Redacted.Redacted | undefined>
  /** Checks the request, takes the base, and leaves the mission `queued`. A bad request creates nothing. */
  create(request: MissionRequest, options?: CreateOptions): Answer<MissionView>
  /** The request with its file, this folder and the configuration worked in, so that it means the same anywhere. */
  resolve(request: MissionRequest): Answer<MissionRequest>
  /** Runs a mission from wherever it stands, until it ends or must wait. One with a live owner comes back `running`. */
  run(id: string): Answer<MissionView>
  /** Parks a mission that cannot be run, or ends it with its work so far committed. It asks no model. */
  halt(id: string, halt: Halt): Answer<MissionView>
  /** Ends a turn of work on a hosted mission. `run` then gives the verdict, or waits for another attempt. */
  submit(id: string, summary: string): Answer<MissionView>
  /** `create`, then `run`. */
  dispatch(request: MissionRequest): Answer<MissionView>
  /** Setup and the before-checks, with no model and no mission. */
  dryRun(request: MissionRequest, options?: Watched): Answer<Forecast>

  show(id: string): Answer<MissionView>
  /** Newest first. */
  list(query?: MissionQuery): Answer<ReadonlyArray<MissionView>>
  log(id: string, after?: number): Answer<ReadonlyArray<CapsuleEvent>>
  /** The log and then what follows it, with live text, until the mission closes. */
  events(id: string, after?: number): Stream.Stream<BusEvent, MissionsError>
  /** After `answer`, `approve`, `deny` or `continue`, `run` goes on. `cancel` returns with the work so far committed. */
  send(id: string, command: Command): Answer<MissionView>
  /** The mission, once it has ended, waits for a person or has lost its owner. */
  wait(id: string): Answer<MissionView>

  diff(id: string): Answer<Uint8Array>
  /** Markdown for a pull request. */
  report(id: string): Answer<string>
  /** The whole Capsule: every event, then every artifact in base64. */
  export(id: string): Answer<ReadonlyArray<CapsuleEvent | { readonly artifact: string; readonly base64: string }>>
  /** Looks again at the hash chain, the commit and the criteria. */
  verify(id: string, options?: Watched): Answer<{ readonly holds: boolean; readonly claims: ReadonlyArray<Claim> }>
  /** The only operation that changes the user's working tree. */
  apply(id: string, options?: Watched & { readonly force?: boolean }): Answer<Application>
  /** Removes a mission's folder and branch, and says what went. */
  discard(id: string, options?: { readonly force?: boolean }): Answer<string>
  readonly gc: Answer<Cleanup>

  readonly rules: Rules
}

export const Missions: Context.Service<Missions, Missions> = Context.Service("theseus/Missions")
