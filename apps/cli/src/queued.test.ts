import { expect, test } from "bun:test"
import { Effect } from "effect"
import { until } from "../../../test/until.js"
import { call, cli } from "../../../test/world.js"
import { openDaemon, task } from "../../daemon/test/daemon.js"

test("an answered or interrupted mission that waits for a slot is queued, as the daemon says, while there is one", async () => {
  let held = 0
  const script = (turn, { messages }) =>
    turn === 0 && messages[0].text.includes("Ask me")
      ? call("ask_user", { question: "Which?" })
      : Effect.andThen(
          Effect.sync(() => held++),
          Effect.never,
        )
  await using first = await openDaemon(script, { config: "parallel: 1" })
  const run = async (...args) => (await cli([...args, "--json"], first.env)).json
  const asking = await first.api("", task({ goal: "Ask me" }))
  const busy = await first.api("", task())
  await until(() => held === 1)
  expect(await run("answer", asking.id, "That.")).toMatchObject({ status: "queued", reason: null })

  await first.stop()
  expect((await run("show", busy.id)).status).toBe("interrupted")

  await using second = await openDaemon(script, { config: "parallel: 1", env: first.env })
  await until(() => held === 2)
  const statuses = ({ missions }) => missions.map(({ status }) => status)
  expect(statuses(await run("list"))).toEqual(["queued", "running"])
  expect(statuses(await second.api(""))).toEqual(["queued", "running"])
  expect((await run("show", busy.id)).status).toBe("queued")
})
