import { posix } from "node:path"
import { Effect, Schema } from "effect"
import type { System, SystemError } from "../machine.js"
import { isWithin } from "../paths.js"
import type { Repository } from "../workspace/repository.js"
import { type Draft, type Proposal, stageDraft } from "./drafts.js"
import type { Rule } from "./rule.js"
import { type FoundRules, findRules, ruleNamed } from "./search.js"

/** The events that rules add to a Capsule. */
export interface RuleEvents {
  "rule.load": { readonly names: ReadonlyArray<string> }
  /** The agent's claim, which nothing has checked. */
  "rule.cite": { readonly name: string; readonly how: string }
  "rule.draft": Draft
}

/** Where an agent consults the rules: in its own mission, in one that it works on from outside, or in none. */
export interface Desk<E, R> extends Repository {
  readonly rules: ReadonlyArray<Rule>
  readonly mission: string | null
  /** Where a host works. A path in there means the same file of the repository. */
  readonly clone?: string
  /** Says whether the event reached a Capsule. */
  readonly record: <T extends keyof RuleEvents>(type: T, data: RuleEvents[T]) => Effect.Effect<boolean, E, R>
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

type Consulting<A, E, R> = Effect.fn.Return<A, E | SystemError, R | System>

export const lookUp = Effect.fnUntraced(function* <E, R>(
  { root, folder, clone, rules, record }: Desk<E, R>,
  { path, ...query }: Lookup,
): Consulting<FoundRules, E, R> {
  const top = path && clone && isWithin(clone, path) ? clone : root
  const fromRoot = path ? posix.relative(top, posix.resolve(top, folder, path)) : undefined
  const found = yield* findRules(rules, { ...query, path: fromRoot })
  if (found.loaded.length > 0) yield* record("rule.load", { names: found.loaded.map(({ name }) => name) })
  return found
})

export const cite = Effect.fnUntraced(function* <E, R>(
  { rules, record }: Desk<E, R>,
  citation: Citation,
): Consulting<{ readonly name: string; readonly recorded: boolean }, E, R> {
  const { name } = yield* ruleNamed(rules, citation.name)
  return { name, recorded: yield* record("rule.cite", { name, how: citation.how }) }
})

export const propose = <E, R>(
  desk: Desk<E, R>,
  proposal: Proposal,
): Effect.Effect<Draft, E | SystemError, R | System> =>
  Effect.tap(stageDraft(desk, proposal, desk.mission), (draft) => desk.record("rule.draft", draft))
