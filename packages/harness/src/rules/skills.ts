import { posix } from "node:path"
import { Effect, Result, Schema } from "effect"
import { readFrontMatter } from "../front-matter.js"
import type { Steps } from "../machine.js"
import type { Gathered } from "./instructions.js"
import { lineage, type Tree } from "./tree.js"

export interface Skill {
  /** Its folder's. */
  readonly name: string
  /** From the root. Its other files are there. */
  readonly folder: string
  readonly description: string
  readonly body: string
}

const shelves = [".theseus/skills", ".agents/skills", ".claude/skills"]

/** Looser than the standard, which `effect/ai/Skill` holds to, since the hosts themselves take more than it allows. */
const keys = {
  description: { schema: Schema.Trim.check(Schema.isNonEmpty()), expects: "text that says when to use the skill" },
  "disable-model-invocation": { schema: Schema.UndefinedOr(Schema.Boolean), expects: "true or false" },
}

/** Of two skills with one name, the nearer to `folder` is kept. They are written for other programs, so a bad one is only noted. */
export const readSkills = Effect.fnUntraced(function* (tree: Tree, folder: string): Steps<Gathered<Skill>> {
  const found = new Map<string, Skill | undefined>()
  const notes: Array<string> = []
  for (const shelf of lineage(folder)
    .toReversed()
    .flatMap((owner) => shelves.map((shelf) => posix.join(owner, shelf)))) {
    const files = yield* Effect.orElseSucceed(tree.list(shelf), () => [])
    for (const name of new Set(files.map((file) => file.replace(/\/.*/s, "")))) {
      if (found.has(name)) continue
      const skill = yield* Effect.result(readSkill(tree, name, posix.join(shelf, name)))
      if (Result.isFailure(skill)) notes.push(`The agent was not offered the skill "${name}". ${skill.failure.message}`)
      found.set(name, Result.getOrUndefined(skill))
    }
  }
  return { found: [...found.values()].filter((skill) => skill !== undefined), notes }
})

const readSkill = Effect.fnUntraced(function* (tree: Tree, name: string, folder: string): Steps<Skill | undefined> {
  const file = `${folder}/SKILL.md`
  const markdown = yield* tree.read(file)
  if (markdown === undefined) return undefined
  const { fields, body } = yield* readFrontMatter(file, markdown, keys, { otherKeys: "ignore" })
  if (fields["disable-model-invocation"]) return undefined
  return { name, folder, description: fields.description.replace(/\s+/g, " ").slice(0, 1024).toWellFormed(), body }
})
