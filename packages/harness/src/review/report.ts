import type { MissionView } from "../mission-view.js"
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

/** Markdown for a pull request. A holdout stays unnamed, so that it can be used again. */
export const reportOf = (mission: MissionView): string => {
  const { goal, status, evidence, reason, criteria, usage, yardstick } = mission
  const holdouts = criteria.filter(({ kind }) => kind === "holdout").map(({ name }) => name)
  const veiled = (text: string) =>
    holdouts.reduce((rest, name, index) => rest.replaceAll(name, `holdout ${index + 1}`), text)

  const title = titleOf(goal, 100)
  const rows = criteria.map(({ name, kind, before, after, detail }) => {
    const result = kind === "holdout" ? "" : inline(detail.split("\n")[0] ?? "")
    return `| ${inline(veiled(name))} | ${kind} | ${before ?? "not run"} | ${after ?? "not run"} | ${result} |`
  })
  const table = ["| Criterion | Kind | Before | After | Result |", "|---|---|---|---|---|", ...rows].join("\n")
  const unproven = [...(reason ? [reason.message] : []), ...mission.notes].map(veiled)
  const cost = usage.costUsd === null ? "price unknown" : `$${usage.costUsd.toFixed(2)}`
  const tokens = `${usage.inputTokens} input tokens (${usage.cachedTokens} cached), ${usage.outputTokens} output tokens`

  return `${[
    `## ${inline(title)}`,
    `**Verdict: ${status}** (${reason ? reason.kind : `evidence: ${evidence}`})`,
    ...section("Goal", goal.trim() !== title && fenced(goal)),
    ...section("Criteria", rows.length > 0 ? table : "There were none."),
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
