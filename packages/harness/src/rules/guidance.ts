import { Effect } from "effect"
import { covers } from "#proof"
import { Workspace } from "#workspace"
import type { Task } from "../errors.js"
import { CurrentSpec } from "../spec.js"
import { committedFiles, lineage, type TextFiles } from "../text-files.js"
import {
  type Gathered,
  type Instructions,
  instructionsLimit,
  nestedInstructions,
  readInstructions,
} from "./instructions.js"
import type { Rule } from "./rule.js"
import { readRules } from "./rulebook.js"
import { readSkills, type Skill } from "./skills.js"

/** All that a repository tells those who work in it. */
export interface Guidance {
  readonly instructions: ReadonlyArray<Instructions>
  /** The files of instructions in folders below the mission's, by folder. */
  readonly nested: ReadonlyMap<string, string>
  readonly instructionsIn: (folders: ReadonlyArray<string>) => Task<Gathered<Instructions>>
  readonly skills: ReadonlyArray<Skill>
  readonly rules: ReadonlyArray<Rule>
  /** For a person: what was left out or looks mistaken. */
  readonly notes: ReadonlyArray<string>
}

/** From the base, never from the work. */
export const readGuidance: Task<Guidance, CurrentSpec | Workspace> = Effect.gen(function* () {
  const { folder, contextTokens, base } = yield* CurrentSpec
  const tree = yield* committedFiles((yield* Workspace).vault.git, base)
  // A byte for each token leaves most of a small window for the work.
  const instructionsIn = (folders: ReadonlyArray<string>) =>
    readInstructions(tree, folders, Math.min(instructionsLimit, contextTokens ?? Infinity))
  const instructions = yield* instructionsIn(lineage(folder))
  const skills = yield* readSkills(tree, folder)
  const rules = yield* readRules(tree, folder)
  const notes = [...instructions.notes, ...skills.notes, ...rules.flatMap((rule) => idleGlobs(rule, tree))]
  return {
    instructions: instructions.found,
    nested: nestedInstructions(tree, folder),
    instructionsIn,
    skills: skills.found,
    rules,
    notes,
  }
})

/** A mistyped glob, or a folder that has been renamed, is how a rule stops applying with nobody the wiser. */
const idleGlobs = ({ file, folder, paths, check }: Rule, tree: TextFiles): ReadonlyArray<string> =>
  paths
    .filter((glob) => check !== null && !glob.startsWith("!") && !tree.paths.some(covers({ folder, paths: [glob] })))
    .map((glob) => `${file}: "${glob}" in paths matches no file of the base.`)
