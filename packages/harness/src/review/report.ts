import { withoutHoldouts } from "../holdouts.js"
import type { MissionView } from "../mission-view.js"
import type { RuleUse } from "../rules/usage.js"
import { fenced } from "../text.js"
import { titleOf } from "../workspace/deliver.js"

/** Text on one line, with no markup, mention or link left alive in it. */
const inline = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*_[\]<>|~&#$!]|:(?=\/\/)|^[-+]|(?<=www|^\d+)[.)]/gi, "\\$&")
    // A host finds mentions and issue numbers in the rendered text, where an escape no longer shows.
    .replace(/@|#(?=\d)/g, "$&\u200B")

const section = (title: string, body: string | false | null | undefined) => (body ? [`### ${title}\n\n${body}`] : [])

const bullets = (items: ReadonlyArray<string>) => items.map((item) => `- ${inline(item)}`).join("\n")

/** Only the rules that had a part in the mission. */
const rulesTable = (rules: ReadonlyArray<RuleUse>, criteria: MissionView["criteria"]): string | false => {
  const rows = rules.flatMap(({ name, loaded, citations, outcomes }) => {
    if (!loaded && citations.length + outcomes.length === 0) return []
    const after = criteria.find((criterion) => criterion.kind === "rule" && criterion.name === name)?.after
    const earlier = after !== "fail" && outcomes.includes("fail") ? ", after failing earlier" : ""
    const claims = citations.map((how) => `"${inline(how)}"`).join(" ")
    return `| ${inline(name)} | ${loaded ? "yes" : "no"} | ${claims || "no"} | ${after ?? "not run"}${earlier} |`
  })
  const head = "| Rule | Loaded | Cited (the agent's claim) | Enforced (its check) |\n|---|---|---|---|"
  return rows.length > 0 && [head, ...rows].join("\n")
}

/** Markdown for a pull request. A holdout stays unnamed, so that it can be used again. */
export const reportOf = (
  view: MissionView,
  rules: ReadonlyArray<RuleUse> = [],
  drafts: ReadonlyArray<string> = [],
): string => {
  const mission = withoutHoldouts(view)
  const { goal, status, evidence, reason, criteria, usage, yardstick } = mission
  const title = titleOf(goal, 100)
  const rows = criteria.map(({ name, kind, before, after, detail }) => {
    const result = inline(detail.split("\n")[0] ?? "")
    return `| ${inline(name)} | ${kind} | ${before ?? "not run"} | ${after ?? "not run"} | ${result} |`
  })
  const table = ["| Criterion | Kind | Before | After | Result |", "|---|---|---|---|---|", ...rows].join("\n")
  const unproven = [...(reason ? [reason.message] : []), ...mission.notes]
  const cost = usage.costUsd === null ? "price unknown" : `$${usage.costUsd.toFixed(2)}`
  const tokens = `${usage.inputTokens} input tokens (${usage.cachedTokens} cached), ${usage.outputTokens} output tokens`

  return `${[
    `## ${inline(title)}`,
    `**Verdict: ${status}** (${reason ? reason.kind : `evidence: ${evidence}`})`,
    ...section("Goal", goal.trim() !== title && fenced(goal)),
    ...section("Criteria", rows.length > 0 ? table : "There were none."),
    ...section("Rules", rulesTable(rules, criteria)),
    ...section("Rules that the agent proposed", bullets(drafts)),
    ...section("What was not proven", bullets(unproven)),
    ...section("Changes to the yardstick", yardstick?.diff && fenced(yardstick.diff, "diff")),
    ...section("Tests added", bullets(mission.testsAdded)),
    ...section("Tests removed", bullets(mission.testsRemoved)),
    ...section("Files", bullets(mission.files)),
    ...section("The agent's own account", mission.summary && fenced(mission.summary)),
    ...section("Cost", `${inline(mission.model)}: ${usage.steps} steps, ${tokens}, ${cost}.`),
    `Theseus mission ${mission.id}. Base ${mission.base.slice(0, 12)}, commit ${mission.commit?.slice(0, 12) ?? "none"}, sandbox ${mission.sandbox}.`,
  ].join("\n\n")}\n`
}
