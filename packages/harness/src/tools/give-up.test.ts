import { expect, test } from "bun:test"
import { call, makeRepo, write } from "../../../../test/world.js"
import { play } from "../../test/agent.js"

test("giving up ends the mission as blocked, keeps the work so far, and runs nothing after it", async () => {
  const { mission, told } = await play({ repo: makeRepo({}), check: "test -f before", attempts: 3 }, [
    call("give_up", { reason: "" }),
    write("before", ""),
    call("give_up", { reason: "The data is gone." }),
    write("after", ""),
  ])
  expect(told[0]).toMatch(/^ERROR .*reason/s)
  expect(mission).toMatchObject({
    status: "failed",
    reason: { kind: "blocked", message: "The data is gone." },
    files: ["before"],
    usage: { steps: 1 },
  })
})
