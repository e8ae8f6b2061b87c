import { expect, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../../test/scratch.js"
import { until } from "../../../../test/until.js"
import { makeRepo, openMissions, scratchEnv, shell } from "../../../../test/world.js"
import { startOwner } from "../../test/owner.js"

const ledgerOf = () => {
  const path = join(scratch({ ledger: "" }), "ledger")
  return { path, runs: () => readFileSync(path, "utf8").split("\n").slice(0, -1) }
}

test("a resume runs only the trials that are not on record", async () => {
  const [ledger, env] = [ledgerOf(), scratchEnv()]
  // It hangs in the third trial, which confirms the base.
  const check = `cat a >> ${ledger.path}; [ $(wc -l < ${ledger.path}) != 3 ] || sleep 600; grep -q work a`
  await using missions = openMissions([], env)
  const { id } = await missions.use((m) =>
    m.create({ goal: "Go", repo: makeRepo({ a: "base\n" }), check, sandbox: "off" }),
  )
  const owner = startOwner(id, [shell("echo work > a")], env)
  await until(() => ledger.runs().length === 3)
  owner.kill("SIGKILL")
  await owner.exited

  expect(await missions.use((m) => m.run(id))).toMatchObject({ status: "done", evidence: "checked" })
  expect(ledger.runs()).toEqual(["base", "work", "base", "base", "base"])
})

test("work that failed is tried afresh though it is unchanged, and so is all of a mission that is continued", async () => {
  const ledger = ledgerOf()
  const check = `test -e b && echo run >> ${ledger.path} && grep -q mended ${ledger.path}`
  await using missions = openMissions([shell("touch b")])

  const { id, status } = await missions.dispatch({ repo: makeRepo({}), check, attempts: 2, sandbox: "off" })
  expect([status, ledger.runs()]).toEqual(["failed", ["run", "run"]])

  writeFileSync(ledger.path, "mended\n")
  await missions.use((m) => m.send(id, { type: "continue", text: "Again" }))
  expect(await missions.use((m) => m.run(id))).toMatchObject({ status: "done", usage: { steps: 4 } })
})

test("a trial on record is not used once a holdout's file has changed", async () => {
  const [ledger, env, holdout] = [ledgerOf(), scratchEnv(), join(scratch({ "h.sh": "exit 0" }), "h.sh")]
  const check = `cat a >> ${ledger.path}; [ $(wc -l < ${ledger.path}) != 3 ] || sleep 600; grep -q work a`
  await using missions = openMissions([], env)
  const request = {
    goal: "Go",
    repo: makeRepo({ a: "base\n" }),
    check,
    holdout: `sh ${holdout}`,
    attempts: 1,
    sandbox: "off",
  }
  const { id } = await missions.use((m) => m.create(request))
  const owner = startOwner(id, [shell("echo work > a")], env)
  await until(() => ledger.runs().length === 3)
  owner.kill("SIGKILL")
  await owner.exited

  writeFileSync(holdout, "exit 1")

  expect((await missions.use((m) => m.run(id))).status).toBe("failed")
})
