import { Effect } from "effect"
import { covers } from "#proof"
import { listed } from "#wording"
import { type MissionsError, refuse } from "../errors.js"
import type { Rule } from "./rule.js"

export interface RuleQuery {
  readonly name?: string | undefined
  /** Any of these words. */
  readonly query?: string | undefined
  /** A file or a folder, from the root. */
  readonly path?: string | undefined
}

export interface FoundRules {
  /** The best matches, to be shown whole. */
  readonly loaded: ReadonlyArray<Rule>
  /** Those that are shown by name and description alone. */
  readonly others: ReadonlyArray<Rule>
}

const mostLoaded = 5

export const ruleNamed = (rules: ReadonlyArray<Rule>, name: string): Effect.Effect<Rule, MissionsError> => {
  const rule = rules.find((rule) => [rule.name, `${rule.name}.md`, rule.file].includes(name.trim()))
  const known =
    rules.length > 0
      ? `The rules are: ${listed(
          rules.map((rule) => rule.name),
          50,
        )}.`
      : "There are no rules."
  return rule ? Effect.succeed(rule) : Effect.fail(refuse("not-found", `There is no rule "${name}". ${known}`))
}

/** A rule is found if the words or the path find it. Where nothing is found, or asked, all are listed. */
export const findRules = (
  rules: ReadonlyArray<Rule>,
  { name, query = "", path }: RuleQuery,
): Effect.Effect<FoundRules, MissionsError> => {
  if (name) return Effect.map(ruleNamed(rules, name), (rule) => ({ loaded: [rule], others: [] }))
  const asked = [...new Set(wordsOf(query))]
  const matches = rules
    .map((rule) => ({ rule, score: relevance(rule, asked) + (path === undefined ? 0 : nearness(rule, path)) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ rule }) => rule)
  return Effect.succeed({
    loaded: matches.slice(0, mostLoaded),
    others: matches.length > 0 ? matches.slice(mostLoaded) : rules,
  })
}

const filler = new Set("a an and are do for how i in is it of on or rule rules the to use what when with".split(" "))

const wordsOf = (text: string): ReadonlyArray<string> =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [])
    .filter((word) => !filler.has(word))
    .map((word) => word.replace(/(?<=...)(ing|ed|es|e|s)$/, "").replace(/(?<=..)(.)\1$/, "$1"))

const relevance = ({ name, description, body }: Rule, words: ReadonlyArray<string>): number => {
  const [head, rest] = [`${name} ${description}`.toLowerCase(), body.toLowerCase()]
  return words.reduce((score, word) => score + (head.includes(word) ? 3 : rest.includes(word) ? 1 : 0), 0)
}

/** A rule for these very paths comes before one for all. */
const nearness = (rule: Rule, path: string): number => {
  const isBelow = rule.paths.some((glob) => `/${rule.folder}/${glob}`.replace("//", "/").startsWith(`/${path}/`))
  if (path !== "" && !isBelow && !covers(rule)(path)) return 0
  return rule.paths.length > 0 ? 4 : 2
}
