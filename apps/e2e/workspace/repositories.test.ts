import { expect, test } from "bun:test"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { contentsOf, filesIn, preserved, runOn } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { git, makeRepo, openMissions, scratchEnv, shell } from "../../../test/world.js"

const withHistory = () => {
  const origin = makeRepo({ "app/a": "0", "docs/b": "0" })
  git(origin, "config", "uploadpack.allowFilter", "true")
  git(writeFiles(origin, { "app/a": "1", "docs/b": "2" }), "commit", "--all", "--message=Second")
  git(origin, "tag", "--annotate", "--message=One", "v1")
  return origin
}

const cloneOf = (origin, ...options) => {
  const clone = scratch()
  git(clone, "clone", ...options, `file://${origin}`, ".")
  return clone
}

const after = (repo, ...commands) => {
  for (const command of commands) git(repo, ...command.split(" "))
  return repo
}

const shapes = {
  shallow: () => cloneOf(withHistory(), "--depth=1"),
  "shallow with a staged file": () => after(writeFiles(cloneOf(withHistory(), "--depth=1"), { c: "staged" }), "add c"),
  blobless: () => cloneOf(withHistory(), "--filter=blob:none"),
  sparse: () => after(withHistory(), "sparse-checkout set --sparse-index app"),
  "borrowing its objects": () => {
    const clone = scratch()
    git(clone, "clone", "--shared", withHistory(), ".")
    return after(writeFiles(clone, { c: "staged" }), "add c")
  },
  "packed, with a split index": () => after(withHistory(), "gc", "update-index --split-index"),
  "with an intent to add": () => after(writeFiles(withHistory(), { c: "" }), "add --intent-to-add c"),
  "with a replaced HEAD": () => after(withHistory(), "replace HEAD HEAD~1"),
  "with its index locked": () => writeFiles(withHistory(), { ".git/index.lock": "" }),
  "with an untracked repository inside": () => {
    const repo = writeFiles(withHistory(), { "inner/c": "0" })
    makeRepo({}, join(repo, "inner"))
    return repo
  },
  "in the middle of a conflict": () => {
    const repo = after(withHistory(), "switch --create side HEAD~1")
    git(writeFiles(repo, { "docs/b": "side" }), "commit", "--all", "--message=Side")
    expect(() => git(repo, "merge", "main")).toThrow()
    return repo
  },
  "SHA-256": () => makeRepo({}, after(scratch({ "app/a": "1" }), "init --object-format=sha256")),
}

test.each(Object.keys(shapes))("a repository that is %s is worked on, verified and applied to", async (shape) => {
  const repo = shapes[shape]()

  const { id, env, ...mission } = await runOn(repo, "git status && git log --oneline && cp app/a app/copy")

  expect(mission).toMatchObject({ status: "done", files: ["app/copy"] })
  await using missions = openMissions([], env)
  expect(await missions.use((m) => m.verify(id))).toMatchObject({ holds: true })
  expect(await missions.use((m) => m.apply(id))).toEqual({ applied: true, files: ["app/copy"], reason: null })
  expect(readFileSync(join(repo, "app/copy"), "utf8")).toBe("1")
  git(repo, "fsck")
})

test("a partial clone that lacks files of its HEAD is refused, naming the cause", async () => {
  const repo = after(cloneOf(withHistory(), "--filter=blob:none", "--sparse"), "sparse-checkout set app")

  await expect(runOn(repo, "true")).rejects.toThrow("partial clone")
})

test("a repository with no commits inside the repository is refused, naming it", async () => {
  await expect(runOn(after(withHistory(), "init inner"), "true")).rejects.toThrow(
    "inner/ is a repository with no commits",
  )
})

test("an empty repository can be given its first file", async () => {
  const repo = after(scratch(), "init")

  const { branch } = await runOn(repo, "touch first")

  expect(filesIn(repo, branch)).toEqual(["first"])
})

test("tags are there for a build that takes its version from them", async () => {
  expect((await runOn(withHistory(), "git describe")).output).toStartWith("v1\n")
})

test("names that git or a shell would misread are delivered as they are", async () => {
  const names = ["*", "-rf", ":(top)x", "a\nb", 'quo"te', "sp ace"]
  const repo = makeRepo({ a: "0" })

  const mission = await runOn(repo, `touch -- ${names.map((name) => `'${name}'`).join(" ")} $'latin\\xe9'`)

  expect(mission.files).toEqual([...names, "latin\uFFFD"].sort())
})

test("the variables of a git hook that starts Theseus do not turn it to another repository", async () => {
  const [repo, other] = [makeRepo({ a: "0" }), makeRepo({ b: "0" })]
  const env = scratchEnv({ GIT_DIR: join(other, ".git"), GIT_INDEX_FILE: join(other, ".git/index") })

  const mission = await runOn(repo, "git rm a", { env, watched: other, sandbox: "off" })

  expect(filesIn(repo, mission.branch)).toEqual([])
})

test("a repository and THESEUS_HOME may be reached through links", async () => {
  const [repo, links] = [makeRepo({ a: "0" }), scratch()]
  symlinkSync(repo, join(links, "repo"))
  symlinkSync(scratch(), join(links, "state"))
  const env = scratchEnv({ THESEUS_HOME: join(links, "state") })

  const mission = await runOn(join(links, "repo"), "git log && touch b", { env, watched: repo })

  expect(mission).toMatchObject({ status: "done", repo, files: ["b"] })
})

test("THESEUS_HOME may be inside the repository only if git ignores it", async () => {
  const repo = makeRepo({ a: "0" })
  await using missions = openMissions([shell("touch b")], scratchEnv({ THESEUS_HOME: join(repo, "state") }))

  await expect(missions.dispatch({ repo, ...preserved })).rejects.toThrow("is inside the repository")
  expect(existsSync(join(repo, "state"))).toBe(false)

  writeFiles(repo, { ".gitignore": "state\n" })
  expect(await missions.dispatch({ repo, ...preserved })).toMatchObject({ status: "done", files: ["b"] })
})

test("ten missions on one repository at once each deliver their own work, and only that", async () => {
  const repo = writeFiles(makeRepo({ a: "0" }), { a: "uncommitted" })
  const before = contentsOf(repo)
  await using missions = openMissions((turn, { messages }) =>
    turn === 0 ? shell(`cp a ${/file-\d/.exec(messages[0].text)}`) : { text: "Done." },
  )
  const names = Array.from({ length: 10 }, (_, index) => `file-${index}`)

  const ended = await Promise.all(
    names.map((name) => missions.dispatch({ repo, goal: `Make ${name}`, check: [`grep uncommitted ${name}`] })),
  )

  expect(ended.map(({ status, branch }) => [status, filesIn(repo, branch)])).toEqual(
    names.map((name) => ["done", ["a", name]]),
  )
  expect(contentsOf(repo)).toEqual(before)
  git(repo, "fsck", "--strict")
})
