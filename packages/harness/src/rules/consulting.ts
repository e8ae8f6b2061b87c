import { posix } from "node:path"
import { Effect, Schema } from "effect"
import type { Draft, RuleEvents } from "#schemas"
import { isWithin } from "#toolchains"
import type { Repository } from "#workspace"
import type { Answer, Task, TaskGen } from "../errors.js"
import { type Proposal, stageDraft } from "./drafts.js"
import type { Rule } from "./rule.js"
import { type FoundRules, findRules, ruleNamed } from "./search.js"

/** Where an agent consults the rules: in its own mission, in one that it works on from outside, or in none. */
export interface RuleContext extends Repository {
  readonly rules: ReadonlyArray<Rule>
  readonly mission: string | null
  /** Where a host works. A path in there means the same file of the repository. */
  readonly clone?: string
  /** Says whether the event reached a Capsule. */
  readonly record: <T extends keyof RuleEvents>(type: T, data: RuleEvents[T]) => Answer<boolean>
}

export class Lookup extends Schema.Opaque<Lookup>()(
  Schema.Struct({
    query: Schema.optionalKey(Schema.String.annotate({ description: "Words to look for" })),
    path: Schema.optionalKey(Schema.String.annotate({ description: "A file that you mean to change" })),
    name: Schema.optionalKey(Schema.String.annotate({ description: "One rule's name" })),
  }),
) {}

export class Citation extends Schema.Opaque<Citation>()(
  Schema.Struct({
    name: Schema.String,
    how: Schema.String.annotate({ description: "One sentence on how you applied it" }).check(Schema.isMaxLength(1000)),
  }),
) {}

export const lookUp = Effect.fnUntraced(function* (
  { root, folder, clone, rules, record }: RuleContext,
  { path, ...query }: Lookup,
): TaskGen<FoundRules> {
  const top = path && clone && isWithin(clone, path) ? clone : root
  const fromRoot = path ? posix.relative(top, posix.resolve(top, folder, path)) : undefined
  const found = yield* findRules(rules, { ...query, path: fromRoot })
  if (found.loaded.length > 0) yield* record("rule.load", { names: found.loaded.map(({ name }) => name) })
  return found
})

export const cite = Effect.fnUntraced(function* (
  { rules, record }: RuleContext,
  citation: Citation,
): TaskGen<{ readonly name: string; readonly recorded: boolean }> {
  const { name } = yield* ruleNamed(rules, citation.name)
  return { name, recorded: yield* record("rule.cite", { name, how: citation.how }) }
})

export const propose = (context: RuleContext, proposal: Proposal): Task<Draft> =>
  Effect.tap(stageDraft(context, proposal, context.mission), (draft) => context.record("rule.draft", draft))
