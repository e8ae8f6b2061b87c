import { Effect } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import { Missions } from "theseus-missions/harness"
import { describeAccepted, describeDrafts, describeRules, describeStats } from "../describe-rules.js"
import { print, type Subcommand, toggle } from "../root.js"

const repo = Flag.String("repo").pipe(
  Flag.withMetavar("DIR"),
  Flag.withDescription("The repository, or a folder in it (default: the current folder)"),
  Flag.withDefault("."),
)

const name = Argument.String("name").pipe(Argument.withDescription("A draft's name"))

const list = Command.make(
  "list",
  { repo },
  Effect.fnUntraced(function* ({ repo }) {
    const rules = yield* (yield* Missions).rules.list(repo)
    yield* print({ rules }, (paint) => describeRules(rules, paint))
  }),
).pipe(Command.withDescription("List the rules that a mission would get now"))

const drafts = Command.make(
  "drafts",
  { repo },
  Effect.fnUntraced(function* ({ repo }) {
    const drafts = yield* (yield* Missions).rules.drafts(repo)
    yield* print({ drafts }, (paint) => describeDrafts(drafts, paint))
  }),
).pipe(Command.withDescription("Read the rules that agents have proposed"))

const accept = Command.make(
  "accept",
  { name, repo, force: toggle("force", "Replace a rule of the same name") },
  Effect.fnUntraced(function* ({ name, repo, force }) {
    const accepted = yield* (yield* Missions).rules.accept(repo, name, { force })
    yield* print(accepted, (paint) => describeAccepted(accepted, paint))
  }),
).pipe(Command.withDescription("Write a draft into .theseus/rules, for you to commit"))

const reject = Command.make(
  "reject",
  { name, repo },
  Effect.fnUntraced(function* ({ name, repo }) {
    const rejected = yield* (yield* Missions).rules.reject(repo, name)
    yield* print(rejected, () => `Deleted the draft ${rejected.name}.`)
  }),
).pipe(Command.withDescription("Delete a draft"))

const stats = Command.make(
  "stats",
  { repo },
  Effect.fnUntraced(function* ({ repo }) {
    const rules = yield* (yield* Missions).rules.stats(repo)
    yield* print({ rules }, (paint) => describeStats(rules, paint))
  }),
).pipe(Command.withDescription("Count how often each rule was used and broken"))

export const rules: Subcommand<"rules"> = Command.make("rules").pipe(
  Command.withDescription("List the repository's rules, and review those that agents propose"),
  Command.withSubcommands([list, drafts, accept, reject, stats]),
)
