import { posix } from "node:path"
import { Effect, Schema } from "effect"
import type { RuleCheck } from "#proof"
import { type MissionsError, refuse } from "../errors.js"
import { readFrontMatter } from "../front-matter.js"

export interface Rule extends RuleCheck {
  /** From the root. */
  readonly file: string
  readonly description: string
  readonly body: string
}

export const rulesFolder = ".theseus/rules"

const text = (longest: number) => Schema.Trim.check(Schema.isPattern(/^[^\0]+$/), Schema.isMaxLength(longest))

const keys = {
  description: { schema: text(1000), expects: "text of up to 1000 characters that says what the rule asks" },
  paths: {
    schema: Schema.UndefinedOr(Schema.ArrayEnsure(text(1000)).check(Schema.isMinLength(1))),
    expects: 'a glob or a list of globs, such as ["src/**"]',
  },
  check: { schema: Schema.UndefinedOr(text(10_000)), expects: "one shell command, in quotes if YAML needs them" },
}

export const parseRule = Effect.fnUntraced(function* (
  folder: string,
  fileName: string,
  markdown: string,
): Effect.fn.Return<Rule, MissionsError> {
  const file = posix.join(folder, rulesFolder, fileName)
  const { fields, body } = yield* readFrontMatter(file, markdown, keys)
  const stray = /^(check|paths):/.exec(body)?.[1]
  if (stray)
    return yield* refuse("config", `${file}: ${stray} is below the closing ---, where it would do nothing. Move it up.`)
  // Other tools take "a/**, b/**" for two globs. As one it would match nothing, and the rule would never apply.
  const paths = (fields.paths ?? []).flatMap((globs) => globs.split(/\s*,\s*(?![^{]*\})/)).filter((glob) => glob !== "")
  const astray = paths.find((glob) => /(^!?|\/)\.\.(\/|$)|\\[\w*]/.test(glob))
  if (astray !== undefined)
    return yield* refuse("config", `${file}: paths must stay in the rule's folder and use /, not "${astray}".`)
  const name = posix.join(folder, fileName.replace(/\.md$/i, ""))
  return {
    name,
    folder,
    file,
    description: fields.description.replace(/\s+/g, " "),
    paths,
    check: fields.check ?? null,
    body,
  }
})

/** The file that reads as this rule. A JSON string is a YAML string, whatever is in it. */
export const formatRule = ({ description, paths, check, body }: Omit<Rule, "name" | "folder" | "file">): string =>
  [
    "---",
    `description: ${JSON.stringify(description)}`,
    ...(paths.length > 0 ? [`paths: [${paths.map((glob) => JSON.stringify(glob)).join(", ")}]`] : []),
    ...(check === null ? [] : [`check: ${JSON.stringify(check)}`]),
    "---",
    ...(body === "" ? [] : ["", body]),
    "",
  ].join("\n")
