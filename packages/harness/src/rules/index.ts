import { Effect } from "effect"
import type { Task } from "../machine.js"
import { ignoringNulls } from "../tools/index.js"
import { Workspace } from "../workspace/workspace.js"
import { readHouse } from "./house.js"
import { citeRule, findRule, type HouseTool, loadSkill, proposeRule } from "./tools.js"
import { housePrompt } from "./wording.js"

/** What any worker gets from the repository, whoever runs it. */
export interface Provisions {
  /** To be added to the end of its system prompt, as it is. */
  readonly system: string
  /** All are readonly but `propose_rule`. */
  readonly tools: ReadonlyArray<HouseTool>
}

export const houseProvisions: Task<Provisions, Workspace> = Effect.gen(function* () {
  const house = yield* readHouse
  const { rules, skills } = house
  const tools = [
    ...(rules.length > 0 ? [findRule(rules), citeRule(rules)] : []),
    ...(skills.length > 0 ? [loadSkill(skills)] : []),
    proposeRule,
  ]
  return { system: housePrompt(house, (yield* Workspace).spec.folder), tools: tools.map(ignoringNulls) }
})
