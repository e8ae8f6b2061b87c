import { afterAll, expect, test } from "bun:test"
import { until } from "../../../test/until.js"
import { git, shell, write } from "../../../test/world.js"
import { adding, playingGoals } from "../workspace/campaigns.js"
import { openPool } from "./pool.js"
import { startPostgres } from "./postgres.js"

const postgres = startPostgres()
afterAll(() => postgres[Symbol.dispose]())

test("a campaign outlives its worker on a pool of one slot, mends a conflict, and comes home", async () => {
  const editing = (name) => [shell(`echo ${name} > ${name}; echo ${name} > a.txt`)]
  const mend = [write("a.txt", "both\n")]
  const play = playingGoals({ a: editing("a"), b: editing("b") }, { a: mend, b: mend })
  await using pool = await openPool(postgres, play)
  const id = await pool.queue({ check: [], missions: [adding("a"), adding("b"), adding("c", { after: ["a", "b"] })] })

  const first = await pool.worker(1)
  await until(async () => (await pool.events(id, "campaign.land")).length > 0)
  await first.destroy()
  await pool.worker(1)
  await until(async () => (await pool.show(id)).endedAt)

  const { json } = await pool.run("wait", id)
  expect(json.missions.filter(({ landed }) => !landed)).toEqual([])
  expect(json).toMatchObject({ status: "done", files: ["a", "a.txt", "b", "c"] })
  expect([
    git(pool.repo, "rev-list", "--count", `main..${json.branch}`),
    git(pool.repo, "show", `${json.branch}:a.txt`),
  ]).toEqual(["3", "both"])
  expect([git(pool.repo, "rev-parse", "--is-shallow-repository"), (await pool.run("verify", id)).code]).toEqual([
    "false",
    0,
  ])
})
