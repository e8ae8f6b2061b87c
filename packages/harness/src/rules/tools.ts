import { Effect, Schema } from "effect"
import { defineTool, Journal, type Tool } from "#core"
import { listed } from "#wording"
import type { System } from "#workspace"
import { CurrentSpec } from "../spec.js"
import { explained, failure, ToolFailure } from "../tools/tool-failure.js"
import { Citation, cite, Lookup, lookUp, propose, type RuleContext } from "./consulting.js"
import { Proposal } from "./drafts.js"
import type { Rule } from "./rule.js"
import type { Skill } from "./skills.js"
import { fromFolder, showRules } from "./wording.js"

export type RuleTool = Tool<unknown, unknown, unknown, System | CurrentSpec | Journal>

const readonly = { mutation: "readonly" } as const

const inMission = Effect.fnUntraced(function* (rules: ReadonlyArray<Rule>) {
  const { root, folder } = yield* CurrentSpec
  const journal = yield* Journal
  const context: RuleContext = {
    root,
    folder,
    rules,
    mission: journal.missionId,
    record: (type, data) => Effect.as(journal.record<`${string}.${string}`>(type, data), true),
  }
  return context
})

export const findRule = (rules: ReadonlyArray<Rule>): RuleTool =>
  defineTool({
    name: "rules",
    description: "Find and read the repository's rules, by words, by path or by name. With no input, list them all.",
    input: Schema.Struct(Lookup.fields),
    failure: ToolFailure,
    meta: readonly,
    execute: Effect.fnUntraced(function* (lookup) {
      return showRules(yield* explained(lookUp(yield* inMission(rules), lookup), {}))
    }),
  })

export const citeRule = (rules: ReadonlyArray<Rule>): RuleTool =>
  defineTool({
    name: "cite_rule",
    description: "Say that you applied one of the repository's rules, and how. The user sees it in the report.",
    input: Schema.Struct(Citation.fields),
    failure: ToolFailure,
    meta: readonly,
    execute: Effect.fnUntraced(function* (citation) {
      const { name } = yield* explained(cite(yield* inMission(rules), citation), {})
      return `Your citation of ${name} is recorded.`
    }),
  })

export const proposeRule: RuleTool = defineTool({
  name: "propose_rule",
  description: "Rarely needed: suggest a lasting rule for this repository, for the user to review. It changes no file.",
  input: Schema.Struct(Proposal.fields),
  failure: ToolFailure,
  execute: Effect.fnUntraced(function* (proposal) {
    const { name } = yield* explained(propose(yield* inMission([]), proposal), {})
    return `The draft ${name} waits for the user. It is not in force. Go on with the goal.`
  }),
})

export const loadSkill = (skills: ReadonlyArray<Skill>): RuleTool =>
  defineTool({
    name: "skill",
    description: "Read one of the repository's skills.",
    input: Schema.Struct({ name: Schema.String }),
    failure: ToolFailure,
    meta: readonly,
    execute: Effect.fnUntraced(function* ({ name }) {
      const skill = skills.find((skill) => skill.name === name)
      if (!skill)
        return yield* failure(
          `There is no skill "${name}". The skills are: ${listed(
            skills.map((skill) => skill.name),
            100,
          )}.`,
        )
      return `This skill's files are in ${fromFolder((yield* CurrentSpec).folder, skill.folder)}.\n\n${skill.body}`
    }),
  })
