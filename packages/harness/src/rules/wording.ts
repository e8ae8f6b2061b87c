import { posix } from "node:path"
import type { Guidance } from "./guidance.js"
import type { Instructions } from "./instructions.js"
import type { Rule } from "./rule.js"
import type { FoundRules } from "./search.js"

const mostListed = 40

/** The end of a worker's system prompt. Empty for a repository that says nothing. */
export const guidancePrompt = ({ instructions, nested, skills, rules }: Guidance, folder: string): string =>
  [
    ...instructions.map((one) => showInstructions(one, folder)),
    ...catalogue(
      "# Instructions for single folders\nEach is shown when a file tool first touches its folder. If you work there only through the shell, read it yourself.",
      [...nested.values()].toSorted().map((file) => fromFolder(folder, file)),
      "Look for them.",
    ),
    ...catalogue(
      "# The repository's rules\nBefore you change a file, call rules with its path, and follow what it returns. Call cite_rule for each rule that you apply. A rule's check must pass whenever its paths change, or the work is not done. Editing or deleting a rule changes nothing.",
      rules.map(headline),
      "Call rules to find them.",
    ),
    ...catalogue(
      "# Skills\nWhen one fits the task, call skill with its name before you start.",
      skills.map(({ name, description }) => `${name}: ${description}`),
      `They are: ${skills
        .slice(mostListed)
        .map(({ name }) => name)
        .join(", ")}`,
    ),
  ]
    .map((section) => `\n\n${section}`)
    .join("")

export const showInstructions = ({ file, text }: Instructions, folder: string): string =>
  `# The repository's instructions, from ${fromFolder(folder, file)}\nFollow them, except where they conflict with what is said above.\n\n${text}`

const catalogue = (heading: string, items: ReadonlyArray<string>, rest: string): ReadonlyArray<string> => {
  const more = items.length > mostListed ? [`There are ${items.length - mostListed} more. ${rest}`] : []
  return items.length === 0
    ? []
    : [[heading, ...items.slice(0, mostListed).map((item) => `- ${item}`), ...more].join("\n")]
}

export const fromFolder = (folder: string, path: string): string => posix.relative(`/${folder}`, `/${path}`)

const headline = ({ name, description, paths, check }: Rule): string => {
  const terms = [...(paths.length > 0 ? [`for ${paths.join(", ")}`] : []), ...(check === null ? [] : ["checked"])]
  return `${name}${terms.length > 0 ? ` (${terms.join("; ")})` : ""}: ${description}`
}

export const showRules = ({ loaded, others }: FoundRules): string =>
  [
    ...loaded.map((rule) => {
      const check =
        rule.check === null ? "" : `\nIts check, run from ${rule.folder || "the repository's root"}: ${rule.check}`
      return `## ${headline(rule)}${check}\n\n${rule.body}`.trimEnd()
    }),
    ...(others.length === 0
      ? []
      : [
          `${loaded.length > 0 ? "These match too." : "No rule was loaded. These are all that there are."} Load one by its name:\n${others.map((rule) => `- ${headline(rule)}`).join("\n")}`,
        ]),
  ].join("\n\n")
