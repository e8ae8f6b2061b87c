import { Context, type Effect, type Redacted, type Stream } from "effect"
import type { BusEvent, CapsuleEvent, Command, EventDraft, Halt } from "#core"
import type { Forecast } from "#proof"
import type {
  Application,
  CampaignPlan,
  Description,
  Initialization,
  InitRequest,
  MissionRequest,
  MissionView,
  Options,
  PlanRequest,
  ProveRequest,
  Publication,
  RetryRequest,
} from "#schemas"
import type { MissionQuery } from "../archive.js"
import type { ModelTrial } from "../crew/try-model.js"
import type { Answer, MissionsError } from "../errors.js"
import type { Gate } from "../gate.js"
import type { ApplyOptions } from "../review/apply.js"
import type { Cleanup } from "../review/cleanup.js"
import type { Export } from "../review/export.js"
import type { Verification } from "../review/reverify.js"
import type { RunOptions } from "./control.js"
import type { CreateOptions } from "./create.js"
import type { PullRequestOptions } from "./pull-request.js"
import type { Rules } from "./rules.js"

/** For work outside a mission, which has no Capsule to follow. */
export interface Watched {
  readonly onEvent?: (event: EventDraft) => Effect.Effect<void>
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
  /** Makes one small call of that model, and says what is wrong with its reply. */
  readonly tryModel: Answer<ModelTrial>
  /** The URL of the PostgreSQL that this machine shares with a pool of workers, if it has one. */
  readonly database: Answer<Redacted.Redacted | undefined>
  /** Checks the request, takes the base, and leaves the mission `queued`. A bad request creates nothing. */
  create(request: RetryRequest | ProveRequest, options?: CreateOptions): Answer<MissionView>
  /** The request with its file, this folder and the configuration worked in, so that it means the same anywhere. */
  resolve(request: RetryRequest, options?: Pick<CreateOptions, "follows">): Answer<MissionRequest>
  /** Runs a mission from wherever it stands, until it ends or must wait. One with a live owner comes back `running`. */
  run(id: string, options?: RunOptions): Answer<MissionView>
  /** Parks a mission that cannot be run, or ends it with its work so far committed. It asks no model. */
  halt(id: string, halt: Halt): Answer<MissionView>
  /** Ends a turn of work on a hosted mission. `run` then gives the verdict, or waits for another attempt. */
  submit(id: string, summary: string, description?: Description): Answer<MissionView>
  /** `create`, then `run`. */
  dispatch(request: MissionRequest): Answer<MissionView>
  /** The verdict on work that exists. No worker runs, and nothing in the repository changes. */
  prove(request: ProveRequest): Answer<MissionView>
  /** A new mission that follows an old one, with its terms and its work, on the repository as it is now. */
  retry(id: string, request?: RetryRequest): Answer<MissionView>
  /** For a person alone, who has looked at why a mission is `unverified`. `apply` then takes it. */
  accept(id: string): Answer<MissionView>
  /** An ended mission needs nobody any more. */
  dismiss(id: string, options?: { readonly undo?: boolean | undefined }): Answer<MissionView>
  /** Setup and the before-checks, with no model and no mission. */
  dryRun(request: MissionRequest, options?: Watched & Pick<CreateOptions, "follows">): Answer<Forecast>

  /** Has a model study the repository, and write a campaign for the goal. Nothing is changed or dispatched. */
  plan(request: PlanRequest, options?: Watched): Answer<CampaignPlan>
  /** Finds a repository's settings by trial, and writes its `.theseus/config.yaml` unless `confirm` says no. */
  init(
    request: InitRequest,
    options?: Watched & { readonly confirm?: (found: Initialization) => Effect.Effect<boolean> },
  ): Answer<Initialization>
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
  /** What a mission was dispatched with, holdouts included. */
  request(id: string): Answer<MissionRequest>
  /** Markdown for a pull request. */
  report(id: string): Answer<string>
  /** Takes a mission's holdouts, and this machine's secrets, out of whatever is to be shown to a model or published. */
  gate(id?: string): Answer<Gate>
  /** The whole Capsule: every event, then every artifact in base64. */
  export(id: string): Answer<Export>
  /** Looks again at the hash chain, the commit and the criteria. */
  verify(id: string, options?: Watched): Answer<Verification>
  /** The only operation that changes the user's working tree. */
  apply(id: string, options?: Watched & ApplyOptions): Answer<Application>
  /** For a person alone. Pushes proven or accepted work, and opens or updates its pull request. */
  pr(id: string, options?: PullRequestOptions): Answer<Publication>
  /** Removes a mission's folder and branch, and says what went. */
  discard(id: string, options?: { readonly force?: boolean }): Answer<string>
  readonly gc: Answer<Cleanup>

  readonly rules: Rules
}

export const Missions: Context.Service<Missions, Missions> = Context.Service("theseus/Missions")
