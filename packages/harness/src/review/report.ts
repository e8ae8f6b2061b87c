import { Effect } from "effect"
import { type Capsule, dataIn } from "#core"
import { type Challenge, Draft, type MissionView, type TriedProbe } from "#schemas"
import { clip, fenced, firstLine, plain, titleOf } from "#wording"
import { logOf } from "../archive.js"
import type { TaskGen } from "../errors.js"
import { gateFor } from "../gate.js"
import { showMission } from "../members.js"
import type { StoredMission } from "../mission-view.js"
import { type RuleUse, ruleUses } from "../rules/usage.js"

/** Text on one line, with no markup, mention or link left alive in it. */
const inline = (text: string): string =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*_[\]<>|~&#$!]|:(?=\/\/)|^[-+]|(?<=www|^\d+)[.)]/gi, "\\$&")
    // A host finds mentions and issue numbers in the rendered text, where an escape no longer shows.
    .replace(/@|#(?=\d)/g, "$&\u200B")

const section = (title: string, body: string | false | null | undefined) => (body ? [`### ${title}\n\n${body}`] : [])

const bullets = (items: ReadonlyArray<string>) =>
  [
    ...items.slice(0, 200).map((item) => `- ${inline(clip(item, 4000))}`),
    ...(items.length > 200 ? [`- and ${items.length - 200} more`] : []),
  ].join("\n")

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

const challengeSection = ({ reason, counterTests, witnesses }: Challenge): string => {
  const shown = (what: string) => (probe: TriedProbe) => [
    `**${what}** (${probe.base} on the base, ${probe.work} on the work): ${inline(probe.claim)}`,
    fenced(probe.command, "sh"),
    ...probe.files.flatMap(({ path, text }) => [`${inline(path)}:`, fenced(clip(text, 4000))]),
    ...(probe.work === "fail" ? [fenced(clip(probe.detail, 2000))] : []),
  ]
  return [inline(reason), ...counterTests.flatMap(shown("Counter-test")), ...witnesses.flatMap(shown("Witness"))].join(
    "\n\n",
  )
}

/** GitHub takes 65,536 characters for a pull request's body. */
const longest = 64_000

/** The largest sections give way, each whole, so that no fence is left open. */
const withinLimit = (parts: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (parts.join("\n\n").length <= longest) return parts
  const largest = parts.reduce((a, b) => (b.length > a.length ? b : a))
  return withinLimit(
    parts.map((part) =>
      part === largest ? `${firstLine(part)}\n\nLeft out for its size. \`theseus show --json\` has it.` : part,
    ),
  )
}

/** Markdown for a pull request, of what has passed the gate. */
export const reportOf = (
  mission: MissionView,
  rules: ReadonlyArray<RuleUse> = [],
  drafts: ReadonlyArray<string> = [],
): string => {
  const { goal, status, evidence, reason, criteria, usage, yardstick } = mission
  const held = mission.missions?.filter(({ detail }) => detail !== "") ?? []
  const title = titleOf(goal, 100)
  const rows = criteria.map(({ name, kind, before, after, detail }) => {
    const result = inline(detail.split("\n")[0] ?? "")
    return `| ${inline(name)} | ${kind} | ${before ?? "not run"} | ${after ?? "not run"} | ${result} |`
  })
  const table = ["| Criterion | Kind | Before | After | Result |", "|---|---|---|---|---|", ...rows].join("\n")
  const accepted = mission.review === "accepted" ? ["A person has looked at this, and accepted the work."] : []
  const unproven = [...(reason ? [reason.message] : []), ...accepted, ...mission.notes]
  const cost = usage.costUsd === null ? "price unknown" : `$${usage.costUsd.toFixed(2)}`
  const tokens = `${usage.inputTokens} input tokens (${usage.cachedTokens} cached), ${usage.outputTokens} output tokens`

  const report = [
    `## ${inline(title)}`,
    `**Verdict: ${status}** (${reason ? reason.kind : `evidence: ${evidence}`})`,
    ...section(
      "What a person must look at",
      bullets(
        held.map(({ name, id, status, detail }) => `${name} (${[status, id].filter(Boolean).join(", ")}): ${detail}`),
      ),
    ),
    ...section("What was not proven", bullets(unproven)),
    ...section("Goal", goal.trim() !== title && fenced(clip(goal, 8000))),
    ...section("Criteria", rows.length > 0 ? table : "There were none."),
    ...section("Rules", rulesTable(rules, criteria)),
    ...section("Rules that the agent proposed", bullets(drafts)),
    ...section("The challenge", mission.challenge && challengeSection(mission.challenge)),
    ...section("Changes to the yardstick", yardstick?.diff && fenced(yardstick.diff, "diff")),
    ...section("Tests added", bullets(mission.testsAdded)),
    ...section("Tests removed", bullets(mission.testsRemoved)),
    ...section("Files", bullets(mission.files)),
    ...section("Uncommitted files that the branch also holds", bullets(mission.commit ? mission.uncommitted : [])),
    ...section("The agent's own account", mission.summary && fenced(clip(mission.summary, 8000))),
    ...section("Cost", usage.steps > 0 && `${inline(mission.model)}: ${usage.steps} steps, ${tokens}, ${cost}.`),
    `Theseus mission ${mission.id}. Base ${mission.base.slice(0, 12)}, commit ${mission.commit?.slice(0, 12) ?? "none"}, sandbox ${mission.sandbox}.`,
  ]
  return `${withinLimit(report.map(plain)).join("\n\n")}\n`
}

export const reportMission = Effect.fnUntraced(function* (mission: StoredMission): TaskGen<string, Capsule> {
  const [events, gate] = [yield* logOf(mission.id), yield* gateFor(mission.spec)]
  const drafts = new Set(dataIn(events, "rule.draft", Draft).map(({ name, description }) => `${name}: ${description}`))
  return reportOf(gate(yield* showMission(mission)), gate(ruleUses(mission.spec.rules, events)), gate([...drafts]))
})
