import { Effect, Schema, Struct } from "effect"
import { defineTool } from "#core"
import { Citation, Lookup, MissionsError, Proposal } from "#harness"
import type { ServedTool } from "#mcp"
import { AbsolutePath } from "#schemas"
import { Access } from "./access.js"
import { fitted } from "./outcome.js"

const place = {
  id: Schema.optionalKey(Schema.String.annotate({ description: "The mission that you are working on, if any" })),
  repo: Schema.optionalKey(AbsolutePath.annotate({ description: "With no mission: the repository's absolute path" })),
}

const headline = { name: Schema.String, description: Schema.String, paths: Schema.Array(Schema.String) }

export const findRules: ServedTool<Access> = defineTool({
  name: "rules",
  description:
    "Find and read a repository's house rules, by words, by path or by name, before you change its files. The best matches come whole, in `loaded`; `others` can be loaded by name. In a mission, a rule's `check` must pass whenever its paths change.",
  input: Schema.Struct({ ...place, ...Lookup.fields }),
  output: Schema.Struct({
    loaded: Schema.Array(Schema.Struct({ ...headline, check: Schema.NullOr(Schema.String), body: Schema.String })),
    others: Schema.Array(Schema.Struct(headline)),
  }),
  failure: MissionsError,
  meta: { mutation: "readonly" },
  execute: Effect.fnUntraced(function* ({ id, repo, ...lookup }) {
    const { loaded, others } = yield* (yield* Access).find({ id, repo }, lookup)
    return fitted({
      loaded: loaded.map((rule) => Struct.omit(rule, ["folder", "file"])),
      others: others.map((rule) => Struct.pick(rule, ["name", "description", "paths"])),
    })
  }),
})

export const citeRule: ServedTool<Access> = defineTool({
  name: "cite_rule",
  description:
    "Say that you applied a rule, and how. A mission's report shows it as your claim. It is `recorded` only for a mission that is `waiting`.",
  input: Schema.Struct({ ...place, ...Citation.fields }),
  output: Schema.Struct({ name: Schema.String, recorded: Schema.Boolean }),
  failure: MissionsError,
  execute: ({ id, repo, ...citation }) => Access.use((access) => access.cite({ id, repo }, citation)),
})

export const proposeRule: ServedTool<Access> = defineTool({
  name: "propose_rule",
  description:
    "Suggest a lasting rule for a repository, such as a correction that the user keeps having to make. It is kept as a draft and changes no file. Only the user can accept it.",
  input: Schema.Struct({ ...place, ...Proposal.fields }),
  output: Schema.Struct({ next: Schema.String, name: Schema.String }),
  failure: MissionsError,
  execute: Effect.fnUntraced(function* ({ id, repo, ...proposal }) {
    const { name } = yield* (yield* Access).propose({ id, repo }, proposal)
    return {
      next: "It is not in force. Tell the user that `theseus rules drafts` shows it. Never accept it yourself.",
      name,
    }
  }),
})
