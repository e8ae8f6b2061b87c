import { expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../../../test/scratch.js"
import { until } from "../../../../test/until.js"
import { makeRepo, openMissions, sandbox, shell } from "../../../../test/world.js"
import { tagged } from "../../../workspace/src/tag.js"
import { processesOf } from "../../test/owner.js"
import { preserved } from "../../test/user-repository.js"

const hasProc = existsSync("/proc/self/environ")

test("a new owner clears its mission's locks, checkouts and processes, and nobody else's", async () => {
  const repo = makeRepo({ a: "0" })
  await using missions = openMissions([shell("echo 1 > a; git commit --all --message=Mine")])
  const { id } = await missions.use((m) => m.create({ repo, goal: "Fix it", sandbox, ...preserved }))
  const folder = join(missions.env.THESEUS_HOME, "missions", id)
  const theirs = { ".git/index.lock": "", ".git/refs/heads/theseus/another.lock": "" }
  writeFiles(repo, { ...theirs, [`.git/refs/heads/theseus/${id}.lock`]: "" })
  writeFiles(folder, { "git/packed-refs.lock": "", "checks/old/tree/a": "", "work/tree/half-made": "" })
  const [ours, neighbour] = [folder, `${folder}0`].map((path) =>
    Bun.spawn(["sleep", "60"], { env: tagged(missions.env, path) }),
  )
  await using _ = neighbour

  const mission = await missions.use((m) => m.run(id))

  expect(mission).toMatchObject({ status: "done", files: ["a"] })
  expect(readdirSync(join(folder, "checks"))).toEqual([])
  expect(existsSync(join(folder, "git/packed-refs.lock"))).toBe(false)
  expect(Object.keys(theirs).filter((lock) => !existsSync(join(repo, lock)))).toEqual([])
  if (!hasProc) ours.kill("SIGKILL")
  await ours.exited
  expect([ours.signalCode, neighbour.signalCode]).toEqual(["SIGKILL", null])
})

test.if(hasProc).each([...new Set([sandbox, "off"])])(
  "with the sandbox %s, cancelling ends the running command's whole tree",
  async (sandbox) => {
    const name = crypto.randomUUID()
    const linger = `bash -c 'trap "" TERM HUP; sleep 300; true' ${name}`
    await using missions = openMissions([shell(`touch begun; setsid ${linger} & env -i ${linger} & ${linger}`)])
    const request = { repo: makeRepo({ a: "0" }), goal: "Fix it", sandbox, ...preserved }
    const { id } = await missions.use((m) => m.create(request))
    const running = missions.use((m) => m.run(id))
    await until(() => processesOf(name).length === 3)

    await missions.use((m) => m.send(id, { type: "cancel" }))

    expect(await running).toMatchObject({ status: "cancelled", files: ["begun"] })
    expect(processesOf(name)).toEqual([])
  },
)
