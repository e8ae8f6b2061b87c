// What the harness stores in a mission's events. Whatever format 1 did not always hold is optional.

import { Context, Schema, Struct } from "effect"
import {
  Budget,
  type CapsuleEvent,
  type Criterion,
  CriterionResult,
  type Dispatch,
  dataIn,
  type Journal,
  known,
  type LLMProvider,
  type Mission,
} from "#core"
import { Criteria } from "#proof"
import { Challenge, Description, Findings } from "#schemas"
import {
  Base,
  Commit,
  Ignored,
  Repository,
  Surroundings,
  type System,
  Tree,
  type WorkingCopy,
  type Workspace,
} from "#workspace"

const text = Schema.String
const Texts = Schema.Array(text)

export const MissionId: Schema.brand<Schema.String, "MissionId"> = text.pipe(Schema.brand("MissionId"))
export type MissionId = typeof MissionId.Type

/** Somebody to delegate to. `name` is also that of the tool that hands it a subtask, and with no `model` it has its parent's. */
export class Role extends Schema.Opaque<Role>()(
  Schema.Struct({ name: text, description: text, prompt: text, tools: Texts, model: Schema.NullOr(text) }),
) {}

/** An MCP server's tools as they were when the mission opened. How to reach it may be secret, so that is not stored. */
export class Offer extends Schema.Opaque<Offer>()(
  Schema.Struct({
    server: text,
    /** Why it offers nothing. */
    problem: Schema.optionalKey(text),
    tools: Schema.Array(
      Schema.Struct({ name: text, description: text, inputSchema: Schema.Record(text, Schema.Unknown) }),
    ),
  }),
) {}

/** A request with every default filled in and every input checked. Making one creates nothing. */
export class Plan extends Schema.Opaque<Plan>()(
  Schema.Struct({
    ...Repository.fields,
    ...Ignored.fields,
    ...Surroundings.fields,
    ...Criteria.fields,
    goal: text,
    model: text,
    /** The options that the request itself gave, which a retry keeps whatever the configuration has become. */
    asked: Schema.optionalKey(Schema.Record(text, Schema.Unknown)),
    /** The URL of the issue that it is for. */
    issue: Schema.optionalKey(text),
    /** For a mission of a campaign: the holdouts of all the others, and their files, which are hidden from it too. */
    unseen: Schema.optionalKey(Schema.Struct({ holdout: Texts, files: Texts })),
    /** The mission file, where that is an untracked one in the repository. It may hold holdouts, so no base has it. */
    missionFile: Schema.optionalKey(text),
    /** The commit that `--base` named. */
    start: Schema.optionalKey(Commit),
    /** The challenger's, if it is another. */
    challenger: Schema.optionalKey(text),
    /** Set where the work would have been challenged, had there been a model. */
    unchallenged: Schema.optionalKey(Schema.Literal(true)),
    /** Whether an MCP host does the work itself. The model is then only the reviewers'. */
    hosted: Schema.Boolean,
    roles: Schema.Array(Role),
    offers: Schema.Array(Offer),
    /** Whether `check` is the repository's usual test command, taken because no criteria were given. */
    inferred: Schema.Boolean,
    sandbox: text,
    network: Schema.Boolean,
    askBefore: Schema.Array(Schema.TemplateLiteral([text, ".", text])),
    contextTokens: Schema.NullOr(Schema.Int),
    attempts: Schema.Int,
    budget: Budget,
    checkTimeoutMillis: Schema.Finite,
  }),
) {}

/** The part of a plan that each mission of a campaign has for itself. */
export const ownTerms = [
  ...(["goal", "check", "inferred", "holdout", "holdoutFiles", "judge", "measure", "require"] as const),
  ...(["protect", "allowEdit", "knownFailing", "model", "challenger", "attempts", "budget", "asked"] as const),
]

export class Member extends Schema.Opaque<Member>()(
  Schema.Struct({ name: text, after: Texts, terms: Schema.Struct(Struct.pick(Plan.fields, ownTerms)) }),
) {}

export class Campaign extends Schema.Opaque<Campaign>()(
  Schema.Struct({ members: Schema.Array(Member), parallel: Schema.Int }),
) {}

/** What a retry keeps of the mission that it follows. */
export class Follows extends Schema.Opaque<Follows>()(
  Schema.Struct({
    id: MissionId,
    /** The old work on the new base, as a commit of the vault's own. Nothing, where there was none. */
    work: Schema.optionalKey(Schema.Struct({ commit: Commit, tree: Tree, files: Texts, conflicts: Texts })),
    /** How it ended, and its worker's last words. Both have passed its gate. */
    account: text,
    summary: text,
    /** All that the user has told the missions before this one, and what they say now. */
    said: Texts,
    feedback: Schema.optionalKey(text),
    /** The kind of doubt that a person has accepted. */
    accepted: Schema.optionalKey(text),
    /** What its reviewers found, if the goal is still the same. */
    judged: Schema.Array(CriterionResult),
    challenge: Schema.optionalKey(Challenge),
    description: Schema.optionalKey(Description),
  }),
) {}

/** What `mission.open` stores of a mission on a repository: enough for any process to build it again. */
export class Spec extends Schema.Opaque<Spec>()(
  Schema.Struct({
    ...Plan.fields,
    ...Base.fields,
    kind: Schema.Literal("repository"),
    /** Where a host works. */
    workspace: Schema.NullOr(text),
    /** Work that was there already. Its commit is the vault's own, unless `isCommitted`. */
    given: Schema.optionalKey(
      Schema.Struct({ commit: Commit, tree: Tree, isCommitted: Schema.Boolean, files: Texts, notes: Texts }),
    ),
    follows: Schema.optionalKey(Follows),
    campaign: Schema.optionalKey(Campaign),
    /** The campaign that this is a mission of, and its name there. */
    member: Schema.optionalKey(Schema.Struct({ campaign: MissionId, name: text })),
    /** For the pool, where no disk is the mission's home: the artifacts with the base's bundle, and with its vault's ignore rules and refs. */
    packed: Schema.optionalKey(Schema.Struct({ base: Texts, ignores: text })),
  }),
) {}

export const StoredSpec: Schema.Codec<Spec, unknown> = Schema.Struct(Spec.fields).pipe(
  Schema.encodeKeys({ packed: "luggage" }),
)

export class CurrentSpec extends Context.Service<CurrentSpec, Spec>()("theseus/CurrentSpec") {}

/** What `open` stores. Test names can run to megabytes, so the baseline itself is an artifact. */
export class Opened extends Schema.Opaque<Opened>()(Schema.Struct({ baseline: text, notes: Texts })) {}

/** What `close` stores. A `note` says why the branch is not the usual one, or not the work's. */
export class Closed extends Schema.Opaque<Closed>()(
  Schema.Struct({
    ...Findings.fields,
    challenge: Schema.optionalKey(Challenge),
    mend: Schema.optionalKey(Texts),
    /** For a campaign: all that its tip was held to, and the tests that were let fail. */
    landed: Schema.optionalKey(Schema.Struct({ criteria: Criteria, excusable: Texts })),
    delivery: Schema.NullOr(
      Schema.Struct({ commit: Commit, branch: text, files: Texts, note: Schema.optionalKey(text) }),
    ),
    note: Schema.optionalKey(text),
  }),
) {}

/** Each commit that a mission has put on a branch. */
export const deliveries = (events: ReadonlyArray<CapsuleEvent>): ReadonlyArray<NonNullable<Closed["delivery"]>> =>
  dataIn(events, "mission.close", Schema.Struct({ closed: Schema.NullOr(Closed) })).flatMap(
    ({ closed }) => closed?.delivery ?? [],
  )

/** What a step of a mission on a repository can count on. */
export type InMission = System | CurrentSpec | Workspace | WorkingCopy | LLMProvider | Journal

export type RepositoryMission = Mission<InMission, Criterion, Opened, Dispatch<string, InMission>>

/** What `proof.tree` stores. */
export class CheckedTree extends Schema.Opaque<CheckedTree>()(Schema.Struct({ tree: Tree })) {}

/** All that the user has said since they gave the goal, to this mission and to those that it follows. */
export const userWords = ({ follows }: Spec, events: ReadonlyArray<CapsuleEvent>): ReadonlyArray<string> => [
  ...(follows?.said ?? []),
  ...(follows?.feedback ? [follows.feedback] : []),
  ...events
    .map(known)
    .flatMap((event) =>
      event.type === "mission.command" && "text" in event.data.command ? (event.data.command.text ?? []) : [],
    ),
]

/** Whether a retry's work is as the earlier mission left it, with nothing more asked. Its reviewers' findings then stand. */
export const isUntouched = ({ follows }: Spec, tree: Tree): boolean =>
  follows?.work?.tree === tree && follows.feedback === undefined
