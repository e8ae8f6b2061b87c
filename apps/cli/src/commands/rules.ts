import { Flag } from "effect/cli"
import { Missions } from "#harness"
import { describeAccepted, describeDrafts, describeRules, describeStats } from "../describe-rules.js"
import { argument, group, print, type Subcommand, subcommand, toggle } from "../root.js"

const repo = Flag.String("repo").pipe(
  Flag.withMetavar("DIR"),
  Flag.withDescription("The repository, or a folder in it (default: the current folder)"),
  Flag.withDefault("."),
)

const name = argument("name", "A draft's name")

const list = subcommand("list", "List the rules that a mission would get now", { repo }, function* ({ repo }) {
  const rules = yield* (yield* Missions).rules.list(repo)
  yield* print({ rules }, (paint) => describeRules(rules, paint))
})

const drafts = subcommand("drafts", "Read the rules that agents have proposed", { repo }, function* ({ repo }) {
  const drafts = yield* (yield* Missions).rules.drafts(repo)
  yield* print({ drafts }, (paint) => describeDrafts(drafts, paint))
})

const accept = subcommand(
  "accept",
  "Write a draft into .theseus/rules, for you to commit",
  { name, repo, force: toggle("force", "Replace a rule of the same name") },
  function* ({ name, repo, force }) {
    const accepted = yield* (yield* Missions).rules.accept(repo, name, { force })
    yield* print(accepted, (paint) => describeAccepted(accepted, paint))
  },
)

const reject = subcommand("reject", "Delete a draft", { name, repo }, function* ({ name, repo }) {
  const rejected = yield* (yield* Missions).rules.reject(repo, name)
  yield* print(rejected, () => `Deleted the draft ${rejected.name}.`)
})

const stats = subcommand("stats", "Count how often each rule was used and broken", { repo }, function* ({ repo }) {
  const rules = yield* (yield* Missions).rules.stats(repo)
  yield* print({ rules }, (paint) => describeStats(rules, paint))
})

export const rules: Subcommand = group(
  "rules",
  "List the repository's rules, and review those that agents propose",
  list,
  drafts,
  accept,
  reject,
  stats,
)
