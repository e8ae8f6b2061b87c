import { expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { alterLog, endedMission } from "../../../packages/harness/test/ended-mission.js"
import { applyUntilKilled } from "../../../packages/harness/test/killed-apply.js"
import { contentsOf } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { bin, git, hasSandbox, makeRepo } from "../../../test/world.js"

const read = (repo, path) => readFileSync(join(repo, path), "utf8")

const expectDeclined = async (mission, kind, message, options = {}) => {
  const before = contentsOf(mission.repo)
  const reason = { kind, message: expect.stringContaining(message) }
  expect(await mission.apply(options)).toMatchObject({ applied: false, files: [], reason })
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
  await withFiles({ ".gitignore": "new\n", new: "ignored, and precious" }, "conflict", "new is in the way")
  await withFiles({ "z/kept.log": "in the way of the file z" }, "conflict", "z/kept.log is in the way")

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

test("work that stops ignoring the user's files, and cannot be applied, touches none of them", async () => {
  const repo = makeRepo({ ".gitignore": ".env\n*.db\n*.pyc\n", "lib/a.py": "" })
  await using mission = await endedMission("echo '*.pyc' > .gitignore; rm -r lib; ln -s elsewhere lib", { repo })
  writeFiles(repo, { ".env": "KEY=1", "data.db": "rows", "lib/a.pyc": "" })

  await expectDeclined(mission, "conflict", "lib/a.pyc is in the way")
})

test("applies of two missions at once take turns, and both arrive", async () => {
  const repo = makeRepo({ a: "1\n2\n3\n4\n5\n" })
  const check = ["sleep 0.3"]
  await using one = await endedMission("sed -i s/1/one/ a", { repo, check })
  await using two = await endedMission("sed -i s/5/five/ a", { repo, check })

  const results = await Promise.all([one.apply(), two.apply(), one.apply()])

  expect(results.map(({ applied }) => applied)).toEqual([true, true, true])
  expect(read(repo, "a")).toBe("one\n2\n3\n4\nfive\n")
})

test("only the edit changes in a file that is private, has CRLF, or holds what a filter hides, renamed or not", async () => {
  const text = (name) => `first\n${name} 2\n${name} 3\n${name} 4\n${name} 5\n`
  const names = ["private", "crlf", "a.nb", "old.nb", "local"]
  const repo = makeRepo({
    ".gitattributes": "*.nb filter=strip\n",
    ...Object.fromEntries(names.map((n) => [n, text(n)])),
  })
  await using mission = await endedMission("mv old.nb new.nb; sed -i s/first/agent/ *; chmod +x private", { repo })
  git(repo, "config", "core.autocrlf", "input")
  git(repo, "config", "filter.strip.clean", "grep -v OUTPUT")
  git(repo, "update-index", "--skip-worktree", "local")
  const mine = {
    crlf: text("crlf").replaceAll("\n", "\r\n"),
    "a.nb": `${text("a.nb")}OUTPUT\n`,
    "old.nb": `${text("old.nb")}OUTPUT\n`,
    local: `${text("local")}mine\n`,
  }
  writeFiles(repo, mine)
  for (const name of ["private", "old.nb"]) chmodSync(join(repo, name), 0o600)

  expect(await mission.apply()).toMatchObject({ applied: true })

  for (const [name, was] of Object.entries(mine))
    expect(read(repo, name.replace("old", "new"))).toBe(was.replace("first", "agent"))
  expect(["private", "new.nb"].map((name) => statSync(join(repo, name)).mode & 0o777)).toEqual([0o700, 0o600])
})

test.each(["rm a.nb", "echo agent > a.nb"])(
  "`%s` is declined where it would lose what a filter hides",
  async (command) => {
    const repo = makeRepo({ ".gitattributes": "*.nb filter=strip\n", "a.nb": "code\n" })
    await using mission = await endedMission(command, { repo })
    git(writeFiles(repo, { "a.nb": "code\nOUTPUT\n" }), "config", "filter.strip.clean", "grep -v OUTPUT")

    await expectDeclined(mission, "conflict", "a.nb holds more than git sees")
  },
)

test.each([
  ["rm link; echo mine > link", "link"],
  ["ln -sf mine file", "file"],
])("what git was told not to look at is not replaced: %s", async (mine, path) => {
  const repo = scratch({ file: "" })
  symlinkSync("file", join(repo, "link"))
  await using mission = await endedMission("ln -sf other link; echo 1 > file", { repo: makeRepo({}, repo) })
  git(repo, "update-index", "--skip-worktree", path)
  Bun.spawnSync(["sh", "-c", mine], { cwd: repo, env: { PATH: process.env.PATH } })

  await expectDeclined(mission, "conflict", `${path} holds more than git sees`)
})

test.if(hasSandbox)("a folder that is a mount of its own is written too", async () => {
  await using mission = await endedMission("echo 1 | tee a docs/b; ln -s b docs/c", {
    repo: makeRepo({ a: "0", "docs/b": "0" }),
    sandbox: "off",
  })
  const docs = join(mission.repo, "docs")
  chmodSync(join(docs, "b"), 0o640)

  const { exitCode } = Bun.spawnSync(
    ["bwrap", "--dev-bind", "/", "/", "--bind", docs, docs, bin, "apply", mission.id],
    { env: mission.env },
  )

  expect([exitCode, contentsOf(docs)]).toEqual([0, { b: "100640 1\n", c: "120777 b" }])
})

test("a check that lacks an untracked fixture with a secret's name says so", async () => {
  await using mission = await endedMission("touch b", { check: ["test ! -e uses-key || cat signing.key"] })
  writeFiles(mission.repo, { "uses-key": "", "signing.key": "" })

  await expectDeclined(mission, "criteria", "not given signing.key")
  git(mission.repo, "add", "signing.key")
  expect((await mission.apply()).applied).toBe(true)
})

test("in a sparse checkout, work and untracked files outside the cone are applied, verified and built on", async () => {
  const repo = makeRepo({ "in/a": "0", "out/edited": "0", "out/deleted": "0", "out/left": "0" })
  git(repo, "sparse-checkout", "set", "--sparse-index", "in")
  writeFiles(repo, { "notes/mine": "untracked" })
  await using mission = await endedMission("echo 1 > out/edited; rm out/deleted; echo 1 > out/added", { repo })

  expect(await mission.apply()).toMatchObject({ applied: true, files: ["out/added", "out/deleted", "out/edited"] })

  expect(git(repo, "status", "--short")).toBe(" D out/deleted\n M out/edited\n?? notes/\n?? out/added")
  expect((await mission.verify()).holds).toBe(true)
  await using next = await endedMission("touch more", { repo, check: ["cat out/added out/left && ! cat out/deleted"] })
  expect(next.status).toBe("done")
})

const cutShort = async () => {
  const repo = makeRepo({ a: "0", b: "0", c: "0" })
  const mission = await endedMission("echo 1 | tee a b c", { repo })
  await applyUntilKilled(mission.id, repo, 1, mission.env, true).exited
  expect(["a", "b", "c"].map((name) => read(repo, name))).toEqual(["1\n", "0", "0"])
  return mission
}

test("an apply that was killed is finished by the next, of whichever mission", async () => {
  await using killed = await cutShort()
  await using other = await endedMission("touch d", { repo: killed.repo })

  expect(await other.apply()).toEqual({ applied: true, files: ["b", "c", "d"], reason: null })

  expect(read(killed.repo, "c")).toBe("1\n")
  expect(existsSync(join(killed.repo, ".git/theseus/apply"))).toBe(false)
})

test.each([
  ["undone it", { a: "0" }],
  ["worked on", { b: "mine" }],
])("an apply that was killed is not finished for a user who has %s since", async (_, files) => {
  await using killed = await cutShort()
  await using other = await endedMission("touch d", { repo: writeFiles(killed.repo, files) })

  expect(await other.apply()).toEqual({ applied: true, files: ["d"], reason: null })
})

test("an apply that was killed is not finished once its mission is discarded", async () => {
  await using killed = await cutShort()
  await killed.discard()
  await using other = await endedMission("touch d", { repo: killed.repo })

  expect((await other.apply()).files).toEqual(["d"])
})
