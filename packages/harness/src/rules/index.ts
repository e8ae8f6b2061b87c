import { Effect } from "effect"
import type { System } from "../machine.js"
import { ignoringNulls } from "../tools/index.js"
import { Workspace } from "../workspace/workspace.js"
import { type House, readHouse } from "./house.js"
import { citeRule, findRule, type HouseTool, loadSkill, proposeRule } from "./tools.js"
import { housePrompt } from "./wording.js"

/** What any worker gets from the repository, whoever runs it. */
export interface Provisions {
  /** To be added to the end of its system prompt, as it is. */
  readonly system: string
  /** All are readonly but `propose_rule`. */
  readonly tools: ReadonlyArray<HouseTool>
}

const bare: House = { instructions: [], skills: [], rules: [], notes: [] }

export const houseProvisions: Effect.Effect<Provisions, never, System | Workspace> = Effect.gen(function* () {
  // A mission whose base cannot be read must still be able to end. Its `open` or `verify` then says what is wrong.
  const house = yield* Effect.orElseSucceed(readHouse, () => bare)
  const { rules, skills } = house
  const tools = [
    ...(rules.length > 0 ? [findRule(rules), citeRule(rules)] : []),
    ...(skills.length > 0 ? [loadSkill(skills)] : []),
    proposeRule,
  ]
  return { system: housePrompt(house, (yield* Workspace).spec.folder), tools: tools.map(ignoringNulls) }
})
