import type { Rule, RuleStats } from "#harness"
import type { Draft } from "#schemas"
import { plain } from "#wording"
import { indented, localTime } from "./describe-mission.js"
import { type Paint, program } from "./terminal.js"

type Terms = Pick<Rule, "name" | "folder" | "description" | "paths" | "check">

/** Nothing is cut, least of all the check, which is a command that will be run. */
const describeTerms = ({ name, folder, description, paths, check }: Terms, paint: Paint): string => {
  const field = (label: string, text: string) =>
    `  ${paint("dim", label.padEnd(5))} ${indented(text, " ".repeat(8)).trimStart()}`
  return [
    `${paint("bold", plain(name))}  ${plain(description)}`,
    field("paths", `${paths.join(", ") || "all"}${folder === "" ? "" : `, in ${folder}`}`),
    field("check", check ?? "none, so it is advice"),
  ].join("\n")
}

export const describeRules = (rules: ReadonlyArray<Rule>, paint: Paint): string =>
  rules.map((rule) => describeTerms(rule, paint)).join("\n\n") ||
  "There are no rules. Each is a Markdown file in .theseus/rules, with a description in its front matter."

const checkWarning = "A model wrote that check. As a rule it is a command that every mission here runs."

/** The body is set off, so that it cannot pass for a field. */
const describeDraft = (draft: Draft, paint: Paint): string =>
  [
    describeTerms(draft, paint),
    ...(draft.check === null ? [] : [`        ${paint("yellow", checkWarning)}`]),
    `  ${paint("dim", "from ")} ${draft.mission ? `mission ${plain(draft.mission)}` : "an MCP client"}, ${localTime(draft.proposedAt)}`,
    ...(draft.body === "" ? [] : [plain(draft.body).replace(/^/gm, "  │ ")]),
  ].join("\n")

export const describeDrafts = (drafts: ReadonlyArray<Draft>, paint: Paint): string =>
  drafts.length === 0
    ? "No drafts are waiting."
    : [
        ...drafts.map((draft) => describeDraft(draft, paint)),
        `Decide with \`${program} rules accept NAME\` or \`${program} rules reject NAME\`.`,
      ].join("\n\n")

export const describeAccepted = (draft: Draft & { readonly file: string }, paint: Paint): string =>
  `${describeDraft(draft, paint)}\n\nWrote ${plain(draft.file)}. It holds for your next mission; commit it to share it.`

const columns = [
  ["MISSIONS", "missions"],
  ["LOADED", "loaded"],
  ["CITED", "cited"],
  ["ENFORCED", "enforced"],
  ["BROKEN", "broken"],
  ["LEFT BROKEN", "leftBroken"],
] as const

export const describeStats = (stats: ReadonlyArray<RuleStats>, paint: Paint): string => {
  if (stats.length === 0) return describeRules([], paint)
  const rows = stats.map((rule) => [
    ...columns.map(([title, key]) => String(rule[key]).padStart(title.length)),
    `${plain(rule.name)}${rule.standing ? "" : " (not in force here)"}`,
  ])
  return [
    paint("dim", [...columns.map(([title]) => title), "RULE"].join("  ")),
    ...rows.map((row) => row.join("  ")),
    paint("dim", "Each figure counts missions. A citation is the agent's claim."),
  ].join("\n")
}
