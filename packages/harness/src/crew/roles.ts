import { basename, join, posix } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import { listed } from "#wording"
import type { Repository } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { Extensions } from "../extensions.js"
import { readFrontMatter } from "../front-matter.js"
import { isMeantToBeRead } from "../rules/rulebook.js"
import { citeRule, findRule, loadSkill, proposeRule } from "../rules/tools.js"
import type { Role } from "../spec.js"
import { lineage, workingFiles } from "../text-files.js"
import { askUser } from "../tools/ask-user.js"
import { check } from "../tools/check.js"
import { describeChange } from "../tools/describe-change.js"
import { workingTools } from "../tools/index.js"
import { install } from "../tools/install.js"

const reading = ["read_file", "glob", "grep"]

/** A tool has one name, whatever it is made for. */
const builtIn = [...workingTools, askUser, findRule([]), citeRule([]), proposeRule, loadSkill([])].map(
  ({ name }) => name,
)

/** A role of one of these names takes the tool's place. */
const replaceable = [check, install, describeChange].map(({ name }) => name)

const toolNames = Extensions.useSync(({ tools = [] }) => [...builtIn, ...tools.map(({ name }) => name)])

/** The MCP server that a tool's name says it is from. */
export const serverNamed = (tool: string): string | undefined => /^(?!mcp__)([a-z\d-]+)__/i.exec(tool)?.[1]

const explorer: Role = {
  name: "explorer",
  description: "It only reads: use it for a question that takes many files to answer.",
  prompt:
    "Answer the question about this repository from what its files say. Be brief, give paths and line numbers, and say what you could not find.",
  tools: reading,
  model: null,
}

const crewFolder = ".theseus/crew"

const Text = Schema.Trim.check(Schema.isNonEmpty(), Schema.isMaxLength(1000))

const keys = {
  description: { schema: Schema.UndefinedOr(Text), expects: "text of up to 1000 characters" },
  tools: { schema: Schema.UndefinedOr(Schema.ArrayEnsure(Text)), expects: "a list of tools and roles" },
  model: { schema: Schema.UndefinedOr(Text), expects: "a model, as --model takes it" },
  name: { schema: Schema.UndefinedOr(Text), expects: "text" },
}

const longestPrompt = 32_000

const parseRole = Effect.fnUntraced(function* (file: string, markdown: string): TaskGen<Role> {
  const fail = (problem: string) => refuse("config", `${file}: ${problem}`)
  const { fields, body: prompt } = yield* readFrontMatter(file, markdown, keys)
  const { name = basename(file).slice(0, -3), description = prompt.split("\n")[0]?.slice(0, 200) ?? "" } = fields
  if (!/^(?!.*__)[\w-]{1,48}$/.test(name))
    return yield* fail(`the name "${name}" must be 1 to 48 letters, digits, "-" and single "_", since it is a tool's.`)
  if ((yield* toolNames).includes(name)) return yield* fail(`the name "${name}" is a built-in tool's. Rename the role.`)
  if (prompt === "") return yield* fail("the prompt is missing. Write it below the front matter.")
  if (prompt.length > longestPrompt) return yield* fail(`the prompt is over the limit of ${longestPrompt} characters.`)
  const tools = fields.tools?.flatMap((names) => names.match(/[^\s,]+/g) ?? []) ?? reading
  return { name, description, prompt, tools, model: fields.model ?? null }
})

/**
 * The explorer, then the roles of the root and of each folder down to the mission's. A later name replaces an earlier.
 * `offered` names the tools of the MCP servers that have been asked.
 */
export const readRoles = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  offered: ReadonlyArray<string> = [],
): TaskGen<ReadonlyArray<Role>> {
  const fs = yield* FileSystem.FileSystem
  const crews = lineage(folder).map((owner) => posix.join(owner, crewFolder))
  const found = yield* Effect.filter(crews, (crew) => Effect.orElseSucceed(fs.exists(join(root, crew)), () => false))
  if (found.length === 0) return [explorer]

  const tree = yield* workingFiles(root)
  const roles = new Map([[explorer.name, { role: explorer, file: "" }]])
  for (const crew of found) {
    for (const name of yield* tree.list(crew)) {
      if (!isMeantToBeRead(name)) continue
      const file = posix.join(crew, name)
      if (!/^[^/]+\.md$/i.test(name))
        return yield* refuse("config", `${file} would not be read. A role is a .md file directly in ${crewFolder}.`)
      const role = yield* parseRole(file, (yield* tree.read(file)) ?? "")
      const twin = roles.get(role.name)?.file
      if (twin && posix.dirname(twin) === crew)
        return yield* refuse("config", `${file}: the name "${role.name}" is also ${twin}'s.`)
      roles.set(role.name, { role, file })
    }
  }
  const known = [...(yield* toolNames), ...replaceable, ...roles.keys()]
  for (const { role, file } of roles.values()) {
    for (const tool of role.tools) {
      const server = serverNamed(tool)
      const choice = server === undefined ? known : offered.filter((name) => serverNamed(name) === server)
      // Which MCP servers there are is each user's own affair, so one that is not here is only noted.
      if (choice.length === 0 || choice.includes(tool)) continue
      const instead =
        server === undefined
          ? `It may have ${listed(choice, 50)} and SERVER__TOOL`
          : `That server has ${listed(choice, 50)}`
      return yield* refuse("config", `${file}: tools has "${tool}". ${instead}.`)
    }
  }
  return [...roles.values()].map(({ role }) => role)
})
