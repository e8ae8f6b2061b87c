import { Effect } from "effect"
import { lackingTools } from "../crew/servers.js"
import type { Task } from "../machine.js"
import { Workspace } from "../workspace/workspace.js"
import { type Instructions, instructionsLimit, readInstructions } from "./instructions.js"
import { covers, type Rule } from "./rule.js"
import { readRules } from "./rulebook.js"
import { readSkills, type Skill } from "./skills.js"
import { committedTree, type Tree } from "./tree.js"

/** All that a repository tells those who work in it. */
export interface House {
  readonly instructions: ReadonlyArray<Instructions>
  readonly skills: ReadonlyArray<Skill>
  readonly rules: ReadonlyArray<Rule>
  /** For a person: what was left out or looks mistaken. */
  readonly notes: ReadonlyArray<string>
}

const baseTree: Task<Tree, Workspace> = Workspace.use(({ vault, spec }) => committedTree(vault, spec.base))

/** From the base, never from the work. */
export const readHouse: Task<House, Workspace> = Effect.gen(function* () {
  const { folder, contextTokens, roles, hosted } = (yield* Workspace).spec
  const tree = yield* baseTree
  // A byte for each token leaves most of a small window for the work.
  const instructions = yield* readInstructions(tree, folder, Math.min(instructionsLimit, contextTokens ?? Infinity))
  const skills = yield* readSkills(tree, folder)
  const rules = yield* readRules(tree, folder)
  const notes = [
    ...instructions.notes,
    ...skills.notes,
    ...rules.flatMap((rule) => idleGlobs(rule, tree)),
    ...(yield* lackingTools(hosted ? [] : roles)),
  ]
  return { instructions: instructions.found, skills: skills.found, rules, notes }
})

/** A mistyped glob, or a folder that has been renamed, is how a rule stops applying with nobody the wiser. */
const idleGlobs = ({ file, folder, paths, check }: Rule, tree: Tree): ReadonlyArray<string> =>
  paths
    .filter((glob) => check !== null && !glob.startsWith("!") && !tree.paths.some(covers({ folder, paths: [glob] })))
    .map((glob) => `${file}: "${glob}" in paths matches no file of the base.`)
