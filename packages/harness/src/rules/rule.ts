import { posix } from "node:path"
import { Effect, Schema } from "effect"
import { readFrontMatter } from "../front-matter.js"
import { type MissionsError, refuse } from "../machine.js"
import { isWithin, matcher, userGlobs } from "../paths.js"

/** What it takes to enforce a rule. */
export interface RuleTerms {
  /** Its file's name without `.md`, after its folder if that is not the root. */
  readonly name: string
  /** The folder whose `.theseus` holds it. Its paths start there, and its check runs there. */
  readonly folder: string
  /** None stands for the whole folder. One that starts with `!` is an exception. */
  readonly paths: ReadonlyArray<string>
  readonly check: string | null
}

export interface Rule extends RuleTerms {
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

/** Whether a rule is about a path, which is from the root. */
export const covers = ({ folder, paths }: Pick<RuleTerms, "folder" | "paths">): ((path: string) => boolean) => {
  const anyOf = (globs: ReadonlyArray<string>) => matcher(userGlobs(globs, ""))
  const wanted = paths.filter((glob) => !glob.startsWith("!"))
  const isWanted = anyOf(wanted.length > 0 ? wanted.map((glob) => (/^\.?\/?$/.test(glob) ? "**" : glob)) : ["**"])
  const isExcepted = anyOf(paths.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)))
  return (path) => {
    const local = folder === "" ? path : path.slice(folder.length + 1)
    return isWithin(folder, path) && isWanted(local) && !isExcepted(local)
  }
}
