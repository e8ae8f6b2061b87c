import { expect, test } from "bun:test"
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { processesOf, startOwner } from "../../../packages/harness/test/owner.js"
import { pathWith } from "../../../packages/harness/test/stand-ins.js"
import { contentsOf, filesIn, preserved } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { git, makeRepo, openMissions, sandbox, shell, write } from "../../../test/world.js"

test("an owner killed after each of the workspace's git commands in turn still delivers the same one commit", async () => {
  const repo = makeRepo({ a: "0", ".gitignore": "node_modules\n.env\n" })
  writeFiles(repo, { draft: "", ".env": "1", "node_modules/dep": "1" })
  const before = contentsOf(repo)
  const script = [write("b", "1")]
  await using missions = openMissions(script)
  const request = { goal: "Fix it", sandbox: "off", copy: [".env"], setup: "cp .env built" }
  const { id } = await missions.use((m) => m.create({ repo, ...request, check: ["cat b built node_modules/dep"] }))
  const seen = scratch()
  // Two commands are the same if they differ only in ids. The first of each kind kills its owner.
  const PATH = pathWith(
    "git",
    `${Bun.which("git")} "$@"; code=$?
    mkdir ${seen}/$(echo "$PWD $*" | sed -E 's/[0-9a-f]{8,}//g' | cksum | tr ' ' -) 2>/dev/null && kill -KILL $PPID
    exit $code`,
  )

  let kills = 0
  while ((await startOwner(id, script, { ...missions.env, PATH }).exited) === 137) kills++

  const { status, branch, commit } = await missions.use((m) => m.show(id))
  expect(kills).toBe(readdirSync(seen).length)
  expect(kills).toBeGreaterThan(20)
  expect([status, filesIn(repo, branch)]).toEqual(["done", [".gitignore", "a", "b", "draft"]])
  expect(git(repo, "reflog", "--format=%H", branch)).toBe(commit)
  expect(contentsOf(repo)).toEqual(before)
  expect(readdirSync(join(missions.env.THESEUS_HOME, "missions", id))).not.toContain("checks")
  expect(await missions.use((m) => m.verify(id))).toMatchObject({ holds: true })
})

const onLinux = test.if(process.platform === "linux")

const lingering = (name) => `bash -c 'trap "" TERM HUP; sleep 300; true' ${name}`

onLinux.each([...new Set([sandbox, "off"])])(
  "with the sandbox %s, no command or lock of a killed owner survives the resume, and nothing is run twice",
  async (sandbox) => {
    const name = crypto.randomUUID()
    const linger = lingering(name)
    const script = [
      shell(`echo once >> ran; touch .git/index.lock; setsid ${linger} & env -i ${linger} & ${linger}`),
      shell("git add ran && echo unlocked >> ran"),
    ]
    await using missions = openMissions(script)
    const repo = makeRepo({ a: "0" })
    const { id } = await missions.use((m) => m.create({ repo, goal: "Fix it", sandbox, ...preserved }))
    const owner = startOwner(id, script, missions.env)
    await until(() => processesOf(name).length === 3)

    owner.kill("SIGKILL")
    await owner.exited
    // Only what left the process group has to wait for a new owner.
    await until(() => processesOf(name).length === (sandbox === "off" ? 1 : 0))
    const { status, branch } = await missions.use((m) => m.run(id))

    expect(processesOf(name)).toEqual([])
    expect([status, git(repo, "show", `${branch}:ran`)]).toEqual(["done", "once\nunlocked"])
  },
)

onLinux("a git that a killed owner left running is ended by the resume", async () => {
  const name = crypto.randomUUID()
  await using missions = openMissions([write("b", "1")])
  const { id } = await missions.use((m) => m.create({ repo: makeRepo({}), goal: "Fix it", sandbox, ...preserved }))
  const owner = startOwner(id, [], { ...missions.env, PATH: pathWith("git", lingering(name)) })
  await until(() => processesOf(name).length > 0)
  owner.kill("SIGKILL")
  await owner.exited
  expect(processesOf(name)).not.toEqual([])

  expect(await missions.use((m) => m.run(id))).toMatchObject({ status: "done" })

  expect(processesOf(name)).toEqual([])
})
