import { posix } from "node:path"
import { Effect, Result, Schema } from "effect"
import type { TaskGen } from "../errors.js"
import { readFrontMatter } from "../front-matter.js"
import { lineage, type TextFiles } from "../text-files.js"
import type { Gathered } from "./instructions.js"

export interface Skill {
  /** Its folder's. */
  readonly name: string
  /** From the root. Its other files are there. */
  readonly folder: string
  readonly description: string
  readonly body: string
}

const places = [".theseus/skills", ".agents/skills", ".claude/skills"]

/** Looser than the standard, which `effect/ai/Skill` holds to, since the hosts themselves take more than it allows. */
const keys = {
  description: { schema: Schema.Trim.check(Schema.isNonEmpty()), expects: "text that says when to use the skill" },
  "disable-model-invocation": { schema: Schema.UndefinedOr(Schema.Boolean), expects: "true or false" },
}

/** Of two skills with one name, the nearer to `folder` is kept. They are written for other programs, so a bad one is only noted. */
export const readSkills = Effect.fnUntraced(function* (tree: TextFiles, folder: string): TaskGen<Gathered<Skill>> {
  const found = new Map<string, Skill | undefined>()
  const notes: Array<string> = []
  for (const place of lineage(folder)
    .toReversed()
    .flatMap((owner) => places.map((place) => posix.join(owner, place)))) {
    const files = yield* Effect.orElseSucceed(tree.list(place), () => [])
    for (const name of new Set(files.map((file) => file.replace(/\/.*/s, "")))) {
      if (found.has(name)) continue
      const skill = yield* Effect.result(readSkill(tree, name, posix.join(place, name)))
      if (Result.isFailure(skill)) notes.push(`The agent was not offered the skill "${name}". ${skill.failure.message}`)
      found.set(name, Result.getOrUndefined(skill))
    }
  }
  return { found: [...found.values()].filter((skill) => skill !== undefined), notes }
})

const readSkill = Effect.fnUntraced(function* (
  tree: TextFiles,
  name: string,
  folder: string,
): TaskGen<Skill | undefined> {
  const file = `${folder}/SKILL.md`
  const markdown = yield* tree.read(file)
  if (markdown === undefined) return undefined
  const read = (text: string) => readFrontMatter(file, text, keys, { otherKeys: "ignore" })
  const { fields, body } = yield* Effect.catch(read(markdown), (strictly) =>
    Effect.mapError(read(withValuesQuoted(markdown)), () => strictly),
  )
  if (fields["disable-model-invocation"]) return undefined
  return { name, folder, description: fields.description.replace(/\s+/g, " ").slice(0, 1024).toWellFormed(), body }
})

/** Hosts take what follows a key for text, whatever YAML would make of the colons and brackets in it. */
const withValuesQuoted = (markdown: string): string =>
  markdown.replace(/^\s*---[\s\S]*?\n---/, (frontMatter) =>
    frontMatter.replace(
      /^([\w-]+):[ \t]+(?![|>][+-]?\s*$|(?:true|false)\s*$)(\S.*(?:\n[ \t]+\S.*)*)/gm,
      (_, key: string, value: string) => `${key}: ${JSON.stringify(value.replace(/^(["'])(.*)\1\s*$/s, "$2"))}`,
    ),
  )
