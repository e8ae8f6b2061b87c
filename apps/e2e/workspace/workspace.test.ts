import { expect, test } from "bun:test"
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { filesIn, runOn } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { git, makeRepo, openMissions, sandbox, scratchEnv } from "../../../test/world.js"

const script = (folder, name, body) =>
  chmodSync(join(writeFiles(folder, { [name]: `#!/bin/sh\n${body}\n` }), name), 0o755)

test("the base is the working tree as it is: unpushed, staged, unstaged and untracked, but not ignored", async () => {
  const repo = makeRepo({ ".gitignore": ".env\n", staged: "0", both: "0", deleted: "0", stashed: "0" })
  git(repo, "switch", "--create", "unpushed")
  git(writeFiles(repo, { committed: "1" }), "add", "committed")
  git(repo, "commit", "--message=Local")
  git(writeFiles(repo, { stashed: "in the stash" }), "stash")
  git(writeFiles(repo, { staged: "2", both: "half" }), "add", "--all")
  writeFiles(repo, { both: "3", "new.test.js": "4", ".env": "secret" })
  rmSync(join(repo, "deleted"))

  const mission = await runOn(repo, "cat committed staged both new.test.js | tee seen")

  expect(mission).toMatchObject({ status: "done", files: ["seen"], output: "1234\n[Exit code 0]" })
  expect(filesIn(repo, mission.base)).toEqual([".gitignore", "both", "committed", "new.test.js", "staged", "stashed"])
  expect(git(repo, "rev-parse", `${mission.branch}~1`, `${mission.branch}~2`)).toBe(
    `${mission.base}\n${git(repo, "rev-parse", "HEAD")}`,
  )
})

test("the agent's own git commands and hooks reach neither the user nor the delivery", async () => {
  const repo = makeRepo({ a: "0" })
  git(writeFiles(repo, { a: "in the stash" }), "stash")
  const witness = join(scratch(), "ran")
  const agent = `git stash pop; git config user.name Agent; git reset --hard
    echo 1 > a; git commit --all --message=Mine; git switch --create other; echo 2 > b
    mkdir -p .git/hooks
    for hook in pre-commit post-commit post-index-change reference-transaction; do
      printf '#!/bin/sh\ntouch ${witness}' > .git/hooks/$hook; chmod +x .git/hooks/$hook
    done
    git config core.fsmonitor .git/hooks/pre-commit; git config filter.mine.clean .git/hooks/pre-commit
    echo '* filter=mine' > .gitattributes`

  const mission = await runOn(repo, agent)

  expect(mission).toMatchObject({ status: "done", files: [".gitattributes", "a", "b"] })
  expect(mission.output).toContain("No stash entries found")
  expect(git(repo, "rev-list", "--count", `main..${mission.branch}`)).toBe("1")
  expect(existsSync(witness)).toBe(false)
})

test("a relative folder on PATH cannot make Theseus run a program from the work", async () => {
  const witness = join(scratch(), "ran")
  const agent = `mkdir bin; printf '#!/bin/sh\ntouch ${witness}' > bin/git; chmod +x bin/git`

  const mission = await runOn(makeRepo({ a: "0" }), agent, { env: scratchEnv({ PATH: `./bin:${process.env.PATH}` }) })

  expect(mission).toMatchObject({ status: "done", files: ["bin/git"] })
  expect(existsSync(witness)).toBe(false)
})

test("failing hooks, required signing and no identity do not stop the commit, whose trailer names the verdict", async () => {
  const repo = makeRepo({ a: "0" })
  for (const hook of ["pre-commit", "commit-msg", "reference-transaction"]) script(repo, `.git/hooks/${hook}`, "exit 1")
  const env = scratchEnv()
  writeFiles(env.HOME, { ".gitconfig": "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[user]\nuseConfigOnly\n" })

  const { id, status, base, branch } = await runOn(repo, "echo 1 > a", { env, goal: "# Mend a\n\nIt should be 1." })

  await using missions = openMissions([], env)
  const verdict = (await missions.use((m) => m.log(id))).findLast(({ type }) => type === "mission.verdict")
  expect([status, base, branch]).toEqual(["done", git(repo, "rev-parse", "HEAD"), `theseus/${id}`])
  expect(git(repo, "log", "-1", "--format=%an%n%s%n%(trailers)", branch).split("\n")).toEqual([
    "Theseus",
    "Mend a",
    `Theseus-Mission: ${id}`,
    "Theseus-Status: done (preserved)",
    `Theseus-Tree: ${git(repo, "rev-parse", `${branch}^{tree}`)}`,
    `Theseus-Verdict: ${verdict.hash}`,
  ])
})

test("a repository with no commits works", async () => {
  const repo = scratch({ a: "0" })
  git(repo, "init")

  const mission = await runOn(repo, "cp a b")

  expect(mission).toMatchObject({ status: "done", files: ["b"] })
  expect(filesIn(repo, mission.branch)).toEqual(["a", "b"])
})

test("a subfolder of a detached, linked worktree works, with spaces and accents in its path", async () => {
  const watched = scratch({ "main/païs un/a": "0", "main/top": "0", "main/.gitignore": "built\n" })
  const main = makeRepo({}, join(watched, "main"))
  const linked = join(watched, "déjà vu: 1,2")
  git(main, "worktree", "add", "--detach", linked)
  const repo = join(linked, "païs un")

  const mission = await runOn(repo, "cat a built > é", { watched, setup: "cp a built", check: ["cmp a built"] })

  expect(mission).toMatchObject({ status: "done", repo, files: ["païs un/é"] })
  expect(git(main, "show", `${mission.branch}:païs un/é`)).toBe("00")
})

test("a submodule's files are there for the checks, and stay out of the commit", async () => {
  const repo = makeRepo({ a: "0" })
  git(repo, "-c", "protocol.file.allow=always", "submodule", "add", makeRepo({ lib: "shared" }), "vendor")
  git(repo, "commit", "--message=Vendor")

  const mission = await runOn(repo, "cp vendor/lib a; echo x > vendor/new", { check: ["grep shared vendor/lib"] })

  expect(mission).toMatchObject({ status: "done", files: ["a"] })
  expect(filesIn(repo, mission.branch)).toEqual([".gitmodules", "a", "vendor"])
})

test("files in a repository that the agent starts are part of its work", async () => {
  const agent = "git init -q app; git init -q app/inner; touch app/main app/inner/lib app/x.log; rm -rf .git"

  const mission = await runOn(makeRepo({ ".gitignore": "*.log\n" }), agent)

  expect(mission).toMatchObject({ status: "done", files: ["app/inner/lib", "app/main"] })
})

const unusable = [
  ["is not a git repository", () => scratch({ a: "0" })],
  ["does not exist", () => join(scratch(), "missing")],
  ["is not a git checkout", () => join(makeRepo({ a: "0" }), ".git")],
  ["is empty or ignored", () => join(makeRepo({ ".gitignore": "out\n", "out/a": "0" }), "out")],
  [
    "big.bin is stored with git-crypt",
    () => makeRepo({ ".gitattributes": "*.bin filter=git-crypt\n", "big.bin": "0" }),
  ],
  ["--copy .evn matches nothing", () => makeRepo({ ".gitignore": ".env\n", ".env": "0" }), { copy: [".evn"] }],
  [
    'A branch named "theseus"',
    () => {
      const repo = makeRepo({ a: "0" })
      git(repo, "branch", "theseus")
      return repo
    },
  ],
].map(([cause, make, request = {}]) => ({ cause, make, request }))

test.each(unusable)("refuses, creating nothing: $cause", async ({ cause, make, request }) => {
  await using missions = openMissions()

  await expect(missions.dispatch({ repo: make(), ...request })).rejects.toThrow(cause)

  expect(readdirSync(missions.env.HOME)).toEqual([])
})

test("what the base ignores never enters the commit, however the agent asks", async () => {
  const repo = makeRepo({ ".gitignore": "dist\n", "src/.gitignore": "*.gen\n", "tracked.tmp": "0" })
  writeFiles(repo, { ".git/info/exclude": "local\n" })
  const env = scratchEnv()
  writeFiles(env.HOME, { ".config/git/ignore": "*.tmp\n" })
  const agent = `rm .gitignore src/.gitignore .git/info/exclude; mkdir dist
    touch dist/a src/a.gen local new.tmp kept; echo 1 > tracked.tmp; git add --force --all; git commit --message=All`

  const mission = await runOn(repo, agent, { env })

  expect(filesIn(repo, mission.branch)).toEqual(["kept", "tracked.tmp"])
  expect(git(repo, "show", `${mission.branch}:tracked.tmp`)).toBe("1")
})

test("--copy and --setup furnish every checkout, and add nothing to the commit", async () => {
  const repo = makeRepo({ ".gitignore": ".env\ndata\nother\n", lock: "0" })
  writeFiles(repo, { ".env": "1", "data/a": "2", "data/b": "", other: "" })
  const furnished = 'test "$(cat .env data/a generated)" = 1212 -a ! -e other -a ! -e data/b'

  const mission = await runOn(repo, `${furnished} && touch work; echo spoilt | tee .env data/a`, {
    copy: [".env", "data/a"],
    setup: "cat .env data/a > generated; echo touched > lock",
    check: [furnished],
  })

  expect(mission).toMatchObject({ status: "done", files: ["work"] })
})

test("a setup that fails ends the mission before the model is asked", async () => {
  const mission = await runOn(makeRepo({ a: "0" }), "true", { setup: "echo no compiler; exit 3" })

  expect(mission).toMatchObject({ status: "failed", reason: { kind: "setup" }, commit: null, usage: { steps: 0 } })
  expect(mission.reason.message).toContain("no compiler")
})

test.each([...new Set([sandbox, "off"])])(
  "with the sandbox %s, linked npm workspaces load the commit's code and a patched node_modules is left behind",
  async (sandbox) => {
    const repo = makeRepo({ ".gitignore": "node_modules\n", "packages/lib/index.js": "module.exports = 'old'" })
    writeFiles(repo, { "node_modules/dep/index.js": "module.exports = 'dep'" })
    mkdirSync(join(repo, "node_modules/@app"))
    symlinkSync("../../packages/lib", join(repo, "node_modules/@app/relative"))
    symlinkSync(join(repo, "packages/lib"), join(repo, "node_modules/@app/absolute"))
    const loaded = `node -p "['@app/relative', '@app/absolute', 'dep'].map(require).join()"`
    const agent = `echo "module.exports = 'new'" | tee packages/lib/index.js > node_modules/dep/index.js; ${loaded}`

    const mission = await runOn(repo, agent, { sandbox, check: [`${loaded} | grep -x new,new,dep`] })

    expect(mission).toMatchObject({ status: "done", evidence: "checked", files: ["packages/lib/index.js"] })
    expect(mission.output).toStartWith("new,new,new")
  },
)
