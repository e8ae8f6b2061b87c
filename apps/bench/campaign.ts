// A backlog as one campaign, beside the same missions one after another. The model and the suite wait, and do not compute.

import { makeRepo, openMissions, write } from "../../test/world.js"
import { goalIn } from "../e2e/workspace/campaigns.js"
import { goal, race } from "./report.js"

const names = Array.from({ length: 20 }, (_, n) => `m${n}`)
const [replyMillis, suite] = [2000, "sleep 0.5"]

export const campaign = async () => {
  await using missions = openMissions(async (turn, asked) => {
    await Bun.sleep(replyMillis)
    return turn === 0 ? write(goalIn(asked), "") : { text: "Done." }
  })
  const terms = { repo: makeRepo({}), check: suite, require: "preserved" }
  const dispatch = async (request) => {
    const { status, reason } = await missions.dispatch({ ...terms, ...request })
    if (status !== "done") throw new Error(`A mission ended ${status}: ${reason.message}`)
  }
  const { ours, theirs } = await race(1, {
    theirs: async () => {
      for (const name of names) await dispatch({ goal: name })
    },
    ours: () => dispatch({ missions: names.map((name) => ({ name, goal: name })), parallel: 4 }),
  })
  return [goal({ work: "A campaign of 20, four at once", ours, against: "The same, one by one", theirs, limit: 0.4 })]
}
