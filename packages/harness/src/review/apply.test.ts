import { expect, test } from "bun:test"
import { chmodSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo } from "../../../../test/world.js"
import { alterLog, endedMission } from "../../test/ended-mission.js"
import { contentsOf } from "../../test/user-repository.js"

const read = (repo, path) => readFileSync(join(repo, path), "utf8")

const expectDeclined = async (mission, kind, message, options = {}) => {
  const before = contentsOf(mission.repo)
  const reason = { kind, message: expect.stringContaining(message) }
  expect(await mission.apply(options)).toEqual({ applied: false, files: [], reason })
  expect(contentsOf(mission.repo)).toEqual(before)
}

test("merges with new commits and uncommitted edits, stages nothing, and is harmless a second time", async () => {
  const repo = writeFiles(makeRepo({ list: "1\n2\n3\n4\n5\n", old: "renamed later\n" }), { draft: "dropped later" })
  await using mission = await endedMission("printf '1\\n2\\n3\\n4\\nagent\\n' > list; echo agent >> old", { repo })
  rmSync(join(repo, "draft"))
  git(repo, "mv", "old", "new")
  git(writeFiles(repo, { list: "committed\n2\n3\n4\n5\n" }), "commit", "--all", "--message=Later")
  git(writeFiles(repo, { list: "committed\n2\nstaged\n4\n5\n" }), "add", "list")
  const before = contentsOf(repo)

  expect(await mission.apply()).toEqual({ applied: true, files: ["list", "new"], reason: null })

  expect(contentsOf(repo)).toEqual({
    ...before,
    list: expect.stringMatching(/ committed\n2\nstaged\n4\nagent\n$/),
    new: expect.stringMatching(/ renamed later\nagent\n$/),
  })
  expect(await mission.apply()).toEqual({ applied: true, files: [], reason: null })
})

test("binary, renamed, executable, linked and deleted files arrive as they were made, by apply or by diff", async () => {
  const files = {
    image: "\0\x01",
    "old name": "long enough\n",
    run: "",
    gone: "",
    "was/folder": "",
    file: "",
    latin: "",
  }
  const [repo, expected, patched] = [makeRepo(files), scratch(files), scratch(files)]
  for (const folder of [repo, expected, patched]) symlinkSync("image", join(folder, "link"))
  const change = `printf '\\0\\377' > image; mv 'old name' 'new é'; chmod +x run; ln -sf run link; rm -r gone was file
    printf 'caf\\351 \\r\\n' > latin; ln -s nowhere was; mkdir file; touch file/empty`
  Bun.spawnSync(["bash", "-c", change], { cwd: expected, env: { PATH: process.env.PATH } })
  await using mission = await endedMission(change, { repo })

  expect(await mission.apply()).toMatchObject({ applied: true })
  git(patched, "apply", join(scratch({ patch: await mission.use((m) => m.diff(mission.id)) }), "patch"))

  rmSync(join(repo, ".git"), { recursive: true })
  expect(Object.keys(contentsOf(expected))).toContain("new é")
  expect([contentsOf(repo), contentsOf(patched)]).toEqual([contentsOf(expected), contentsOf(expected)])
})

test("changes nothing when the merge conflicts, fails a check, or cannot be written", async () => {
  const repo = makeRepo({ a: "0", ".gitignore": "*.log\n", "z/last": "0" })
  await using mission = await endedMission("echo 1 > a; touch new; rm -r z; touch z", {
    repo,
    check: ["test ! -e new -o ! -e rival"],
  })
  const withFiles = async (files, ...declined) => {
    writeFiles(repo, files)
    await expectDeclined(mission, ...declined)
    git(repo, "reset", "--hard")
    git(repo, "clean", "-fdx")
  }

  await withFiles({ a: "mine" }, "conflict", "conflicts with your tree in a")
  await withFiles({ rival: "" }, "criteria", "fails once the work is merged", { force: true })
  await withFiles({ ".gitignore": "new\n", new: "ignored, and precious" }, "conflict", "new: already exists")
  await withFiles({ "z/kept.log": "in the way of the file z" }, "unwritable", "'z'")

  const editMeanwhile = () => Effect.sync(() => writeFiles(repo, { other: "" }))
  expect(await mission.apply({ onEvent: editMeanwhile })).toMatchObject({ reason: { kind: "changed" } })
  expect(git(repo, "status", "--short")).toBe("?? other")

  renameSync(repo, `${repo}-moved`)
  await expect(mission.apply()).rejects.toThrow(`${repo} no longer exists`)
})

test.skipIf(process.getuid() === 0)("changes nothing when a file cannot be deleted", async () => {
  await using mission = await endedMission("echo 1 > a; rm locked/b", { repo: makeRepo({ a: "0", "locked/b": "0" }) })
  chmodSync(join(mission.repo, "locked"), 0o555)

  await expectDeclined(mission, "unwritable", "locked/b").finally(() => chmodSync(join(mission.repo, "locked"), 0o755))
})

test("a mission that is not done says what is unproven, and needs force", async () => {
  await using mission = await endedMission("echo 1 > a", { check: ["grep 2 a"] })

  await expectDeclined(mission, "unproven", "The mission is failed, not done. Still failing: grep 2 a")

  expect(await mission.apply({ force: true })).toMatchObject({ applied: true })
  expect(read(mission.repo, "a")).toBe("1\n")
  alterLog(mission, "mission.close", '"failed"', '"done"')
  await expectDeclined(mission, "altered", "hash chain breaks", { force: true })
})

test("a checkout with CRLF line endings keeps them", async () => {
  const repo = makeRepo({ a: "1\n2\n" })
  git(repo, "config", "core.autocrlf", "true")
  await using mission = await endedMission("echo 3 >> a", { repo: writeFiles(repo, { a: "1\r\n2\r\n" }) })

  expect(await mission.apply()).toMatchObject({ applied: true })

  expect(read(repo, "a")).toBe("1\r\n2\r\n3\r\n")
})
