import { type CapsuleEvent, dataIn, known } from "#core"
import type { RuleCheck } from "#proof"
import { ruleEvents } from "#schemas"

/** What became of one rule in one mission. */
export interface RuleUse {
  readonly name: string
  readonly loaded: boolean
  /** The agent's own words on how it applied the rule. They are a claim. */
  readonly citations: ReadonlyArray<string>
  /** What its check said at each verdict that it had a part in. */
  readonly outcomes: ReadonlyArray<"pass" | "fail">
}

export const ruleUses = (
  rules: ReadonlyArray<RuleCheck>,
  events: ReadonlyArray<CapsuleEvent>,
): ReadonlyArray<RuleUse> => {
  const loaded = new Set(dataIn(events, "rule.load", ruleEvents["rule.load"]).flatMap(({ names }) => names))
  const citations = dataIn(events, "rule.cite", ruleEvents["rule.cite"])
  const results = events
    .map(known)
    .flatMap(({ type, data }) =>
      type === "criterion.result" && data.kind === "rule" && data.phase === "after" ? [data] : [],
    )
  return rules.map(({ name }) => ({
    name,
    loaded: loaded.has(name),
    citations: [...new Set(citations.filter((citation) => citation.name === name).map(({ how }) => how))],
    outcomes: results
      .filter((result) => result.name === name)
      .map(({ outcome }) => (outcome === "pass" ? "pass" : "fail")),
  }))
}

/** Each figure is a count of missions. */
export interface RuleStats {
  readonly name: string
  /** Whether the repository still has it. */
  readonly standing: boolean
  /** It was in force. */
  readonly missions: number
  readonly loaded: number
  readonly cited: number
  /** Its check was run on the work. */
  readonly enforced: number
  /** Its check failed at least once. */
  readonly broken: number
  /** Its check failed the last time that it was run. */
  readonly leftBroken: number
}

/** The most often broken come first. */
export const tally = (standing: ReadonlyArray<string>, uses: ReadonlyArray<RuleUse>): ReadonlyArray<RuleStats> => {
  const byName = Map.groupBy(uses, ({ name }) => name)
  return [...new Set([...standing, ...byName.keys()])]
    .map((name) => {
      const count = (holds: (use: RuleUse) => boolean) => byName.get(name)?.filter(holds).length ?? 0
      return {
        name,
        standing: standing.includes(name),
        missions: count(() => true),
        loaded: count(({ loaded }) => loaded),
        cited: count(({ citations }) => citations.length > 0),
        enforced: count(({ outcomes }) => outcomes.length > 0),
        broken: count(({ outcomes }) => outcomes.includes("fail")),
        leftBroken: count(({ outcomes }) => outcomes.at(-1) === "fail"),
      }
    })
    .sort((a, b) => b.broken - a.broken || b.loaded - a.loaded)
}
