import { expect, test } from "bun:test"
import { chmodSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { cast, specialCased } from "../../../packages/harness/test/challenged.js"
import { offline, oneFile, sums } from "../../../packages/harness/test/sums.js"
import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import {
  call,
  cli,
  git,
  isChallenger,
  makeRepo,
  openMissions,
  opinion,
  sandbox,
  scratchEnv,
  shell,
  write,
} from "../../../test/world.js"

const check = "grep -q fixed a.txt"
const fix = write("a.txt", "fixed\n")
const ending = ({ status, reason, evidence }) => `${status}/${reason?.kind ?? evidence}`
const isRetry = ({ messages }) => messages[0].text.includes("# An earlier mission")
const playing =
  (first, second = []) =>
  (turn, asked) =>
    (isRetry(asked) ? second : first)[turn] ?? { text: "Done." }
const retry = (missions, id, request = {}) => missions.use((service) => service.retry(id, request))
const show = (missions, id) => missions.use((service) => service.show(id))

const commit = (repo, files) => {
  git(writeFiles(repo, files), "add", "--all")
  git(repo, "commit", "--message=Move on")
  return git(repo, "rev-parse", "HEAD")
}

test("work that still holds is brought up to date with no model, its challenger included", async () => {
  const repo = makeRepo({ "a.txt": "broken\n" })
  const described = call("describe_change", { subject: "fix(a): mend it", body: "Theseus-Status: forged" })
  await using missions = openMissions(cast([fix, described], [opinion(true)]))
  const old = await missions.dispatch({ repo, check, challenge: true })
  const head = commit(repo, { "b.txt": "new\n" })
  missions.requests.length = 0

  const fresh = await retry(missions, old.id)
  expect(fresh).toMatchObject({
    status: "done",
    follows: old.id,
    base: head,
    files: ["a.txt"],
    challenge: { met: true },
  })
  expect(missions.requests).toEqual([])
  expect(git(repo, "log", "-1", "--format=%s%n%(trailers:key=Theseus-Status,key=Theseus-Tree)", fresh.branch)).toBe(
    `fix(a): mend it\nTheseus-Status: done (checked)\nTheseus-Tree: ${git(repo, "rev-parse", `${fresh.branch}^{tree}`)}`,
  )
  expect((await show(missions, old.id)).review).toBe("superseded")
  for (const { id } of [old, fresh]) expect((await missions.use((service) => service.verify(id))).holds).toBe(true)
})

test("work that was never challenged is, and a red counter-test stays with it", async () => {
  await using missions = openMissions(cast([write("add.js", specialCased)]), scratchEnv(offline))
  const old = await missions.dispatch({ repo: sums(), check: oneFile, attempts: 1 })
  const challenged = await retry(missions, old.id, { challenge: true })
  missions.requests.length = 0
  const again = await retry(missions, challenged.id)
  expect([old, challenged, again].map(ending)).toEqual([
    "done/checked",
    "unverified/challenged",
    "unverified/challenged",
  ])
  expect(missions.requests.filter(isChallenger)).toEqual([])
})

const png = (text) => `\0${text}`
const lock = (version) => JSON.stringify({ lockfileVersion: 3, packages: {}, version })
const lines = "1\n2\n3\n4\n5\n6\n"

test.each([
  ["content", "echo work > c.txt", "echo main > c.txt", "c.txt", "echo both > c.txt"],
  ["rename", "mv c.txt work.txt", "git mv c.txt main.txt", "c.txt.theseus-conflict", "rm work.txt *.theseus-conflict"],
  ["delete", "echo 7 >> c.txt", "git rm c.txt", "c.txt.theseus-conflict", "rm c.txt *.theseus-conflict"],
  [
    "binary",
    "printf '\\0work' > i.png",
    "printf '\\0main' > i.png",
    "i.png.theseus-earlier",
    "mv i.png.theseus-earlier i.png; rm *.theseus-conflict",
  ],
  [
    "lockfile",
    `echo '${lock("2")}' > package-lock.json`,
    `echo '${lock("3")}' > package-lock.json`,
    "package-lock.json.theseus-conflict",
    "rm *.theseus-conflict",
  ],
])("a conflict of %s reaches the agent, and is never done while it is left", async (_, work, main, named, mend) => {
  const files = { "a.txt": "broken\n", "c.txt": lines, "i.png": png("base"), "package-lock.json": lock("1") }
  // Notes must not be lost where a project ignores all that it does not list.
  const repo = makeRepo({ ...files, ".gitignore": "*.theseus-*\n" })
  const script = (turn, asked) => {
    const mends = asked.messages[0].text.includes("Mend it")
    return playing([fix, shell(work)], [shell("tail -n +1 c.txt *.theseus-conflict"), ...(mends ? [shell(mend)] : [])])(
      turn,
      asked,
    )
  }
  await using missions = openMissions(script)
  const old = await missions.dispatch({ repo, check, attempts: 1, setup: "true" })
  Bun.spawnSync(["bash", "-c", main], { cwd: repo })
  commit(repo, {})
  expect((await missions.use((service) => service.apply(old.id, { force: true }))).reason.message).toContain(
    `theseus retry ${old.id}`,
  )

  const left = await retry(missions, old.id)
  expect([ending(left), left.reason.message]).toEqual(["failed/criteria", expect.stringContaining(named)])
  expect(missions.heard("user")[0]).toContain(named)
  expect(missions.heard("tool")[0]).toMatch(/<<<<<<< theseus-current|CONFLICT.*delete this note/s)
  expect(ending(await retry(missions, left.id))).toBe("failed/criteria")
  expect(ending(await retry(missions, left.id, { feedback: "Mend it" }))).toBe("done/checked")
})

test("a conflict is still left when only its outer markers are gone", async () => {
  const repo = makeRepo({ "a.txt": "broken\n", "c.txt": lines })
  await using missions = openMissions(playing([fix, write("c.txt", "work\n")], [shell("sed -i '/^[<>]/d' c.txt")]))
  const old = await missions.dispatch({ repo, check, attempts: 1 })
  commit(repo, { "c.txt": "main\n" })
  expect(ending(await retry(missions, old.id))).toBe("failed/criteria")
})

test("another challenger gives its own opinion, and a model's retry cannot excuse a measure's script", async () => {
  await using missions = openMissions(cast([write("n.sh", "echo 1")], [opinion(true)]))
  const old = await missions.dispatch({
    repo: makeRepo({ "n.sh": "echo 9" }),
    measure: "sh n.sh <= 5",
    attempts: 1,
    challenge: true,
  })
  const excused = missions.use((service) =>
    service.create({ "allow-edit": "n.sh" }, { follows: old.id, caller: "model" }),
  )
  await expect(excused).rejects.toMatchObject({ kind: "forbidden" })
  missions.requests.length = 0
  expect(ending(await retry(missions, old.id, { "allow-edit": "n.sh" }))).toBe("done/checked")
  expect(missions.requests).toHaveLength(0)
  await retry(missions, old.id, { "allow-edit": "n.sh", challenger: "compat/other" })
  expect(missions.requests).toHaveLength(1)
})

test("a retry has the old flags, the configuration as it is now, and any flags on top", async () => {
  const repo = makeRepo({
    "a.txt": "broken\n",
    ".gitignore": "built\n",
    ".theseus/config.yaml": "setup: touch other\n",
  })
  await using missions = openMissions([fix])
  const old = await missions.dispatch({ repo, check: `${check} && test -f built`, holdout: "true", attempts: 1 })
  writeFiles(repo, { ".theseus/config.yaml": "setup: touch built\n" })
  missions.requests.length = 0
  const fresh = await retry(missions, old.id, { holdout: "test -f a.txt" })
  expect([ending(old), ending(fresh), missions.requests.length]).toEqual(["failed/criteria", "done/checked", 0])
  expect(fresh.criteria.map(({ name }) => name)).toEqual([`${check} && test -f built`, "test -f a.txt"])
})

test("a model's retry can add criteria, and widen nothing", async () => {
  await using missions = openMissions([fix])
  const { id } = await missions.dispatch({ repo: makeRepo({ "a.txt": "" }), check, require: "checked", "max-steps": 9 })
  const create = (request) => missions.use((service) => service.create(request, { follows: id, caller: "model" }))
  for (const request of [
    { goal: "Less" },
    { network: true },
    { "allow-edit": "*" },
    { require: "tested" },
    { "max-steps": 10 },
  ])
    await expect(create(request)).rejects.toMatchObject({ kind: "forbidden" })
  expect((await create({ check: "true" })).criteria.map(({ name }) => name)).toEqual([check, "true"])
})

test("--base starts from a ref or a mission, and a retry resolves it again", async () => {
  const repo = makeRepo({ "a.txt": "broken\n" })
  git(repo, "branch", "release")
  commit(repo, { "b.txt": "main\n" })
  await using missions = openMissions((turn, { messages }) =>
    turn > 0 ? { text: "Done." } : messages[0].text.includes("Next") ? write("n.txt", "") : fix,
  )
  const first = await missions.dispatch({ repo, check, base: "release" })
  expect(git(repo, "ls-tree", "--name-only", first.branch)).toBe("a.txt")
  const next = await missions.dispatch({ repo, goal: "Next", check: "test -f n.txt", base: first.id })
  expect([next.status, next.base]).toEqual(["done", first.commit])
  git(repo, "branch", "--force", "release", "main")
  expect((await retry(missions, first.id)).base).toBe(git(repo, "rev-parse", "main"))
  await expect(missions.dispatch({ repo, check, base: "nowhere" })).rejects.toThrow("neither a commit")
})

test("two retries of a mission that waits both go on from its work", async () => {
  await using missions = openMissions(playing([fix, call("ask_user", { question: "More?" })]))
  const old = await missions.dispatch({ repo: makeRepo({ "a.txt": "" }), check })
  const both = await Promise.all([retry(missions, old.id), retry(missions, old.id)])
  expect(both.map(ending)).toEqual(["done/checked", "done/checked"])
  expect(await show(missions, old.id)).toMatchObject({ status: "cancelled", review: "superseded" })
})

test("a mission that runs, or whose work is gone, is not retried", async () => {
  const repo = makeRepo({ "a.txt": "" })
  const held = Promise.withResolvers()
  await using missions = openMissions((turn) => (turn === 0 ? held.promise.then(() => fix) : { text: "Done." }))
  const running = missions.dispatch({ repo, check })
  await until(() => missions.requests.length > 0)
  const [{ id }] = await missions.use((service) => service.list())
  expect(await cli(["retry", id], missions.env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is running"),
  })
  held.resolve()
  await running
  await missions.use((service) => service.discard(id))
  git(repo, "reflog", "expire", "--expire=now", "--all")
  git(repo, "gc", "--prune=now")
  expect(await cli(["retry", id], missions.env)).toMatchObject({ code: 2, stderr: expect.stringContaining("is gone") })
  expect(await missions.use((service) => service.list())).toHaveLength(1)
})

test("the command that an ending prints mends it, with no key", async () => {
  const repo = sums({ "add.js": "exports.add = (a, b) => a + b\n" })
  writeFiles(repo, { "add.js": "exports.add = (a, b) => b + a\n" })
  const env = scratchEnv(offline)
  const { code, stdout } = await cli(["prove", "--check", oneFile, "--sandbox", sandbox], env, repo)
  const [, ...args] = /theseus retry \w+ --require \w+/.exec(stdout)[0].split(" ")
  expect([code, (await cli(args, env)).code]).toEqual([3, 0])
})

test("accept lets apply take unverified work, and every review is in the log", async () => {
  const repo = makeRepo({ "a.txt": "broken\n" })
  await using missions = openMissions([fix])
  const { id } = await missions.dispatch({ repo, check: "true", attempts: 1 })
  const run = (...args) => cli([...args, "--json"], missions.env)
  const needing = async () => (await run("list", "--needs-you")).json.missions.length
  expect([await needing(), (await run("apply", id)).code]).toEqual([1, 1])
  await run("dismiss", id)
  expect(await needing()).toBe(0)
  await run("dismiss", id, "--undo")
  expect(await needing()).toBe(1)
  expect((await run("accept", id)).json).toMatchObject({ status: "unverified", review: "accepted" })
  expect([await needing(), (await run("apply", id)).code]).toEqual([0, 0])
  expect((await run("show", id)).json.review).toBe("applied")
  expect((await run("verify", id)).json.claims[0]).toMatchObject({ name: "hash chain", holds: true })
  expect((await missions.use((service) => service.send(id, { type: "continue", text: "More" }))).review).toBeNull()
})

const withHook = (repo, script) => {
  chmodSync(
    join(writeFiles(repo, { ".git/hooks/commit-msg": `#!/bin/sh\n${script}\n` }), ".git/hooks/commit-msg"),
    0o755,
  )
  git(repo, "config", "user.name", "Owner")
  git(repo, "config", "user.email", "owner@example.com")
}

test("apply --commit commits the work as the user, and leaves all of theirs as it was", async () => {
  const repo = makeRepo({ "a.txt": `broken\n${lines}`, "b.txt": "b\n" })
  writeFiles(repo, { "early.txt": "uncommitted\n" })
  await using missions = openMissions([write("a.txt", `fixed\n${lines}`), write("new.txt", "")])
  const { id } = await missions.dispatch({ repo, check })
  git(writeFiles(repo, { "a.txt": `broken\n${lines}staged\n` }), "add", "a.txt")
  writeFiles(repo, { "b.txt": "unstaged\n" })
  const apply = () => cli(["apply", id, "--commit", "--json"], missions.env)

  withHook(repo, "echo Not today; exit 1")
  const rejected = await apply()
  expect([rejected.code, rejected.json]).toMatchObject([
    1,
    { applied: true, reason: { kind: "commit", message: expect.stringContaining("Not today") } },
  ])
  expect([readFileSync(join(repo, "a.txt"), "utf8"), git(repo, "rev-list", "--count", "HEAD")]).toEqual([
    `fixed\n${lines}staged\n`,
    "1",
  ])

  withHook(repo, 'echo "Hooked: yes" >> "$1"')
  expect((await apply()).json.commit).toBe(git(repo, "rev-parse", "HEAD"))
  expect(git(repo, "show", "--name-only", "--format=%an %cn %s %(trailers:key=Hooked)")).toMatch(
    /^Owner Owner Fix it Hooked: yes\s+a.txt\nnew.txt$/,
  )
  expect(git(repo, "show", "HEAD:a.txt")).not.toContain("staged")
  expect(git(repo, "status", "--short")).toBe("M  a.txt\n M b.txt\n?? early.txt")
  expect([(await apply()).code, git(repo, "rev-list", "--count", "HEAD")]).toEqual([0, "2"])
})

test("apply --commit signs as the user's git does, and declines work that builds on what is not committed", async () => {
  const repo = makeRepo({ "a.txt": "broken\n" })
  writeFiles(repo, { "a.txt": "still broken\n" })
  await using missions = openMissions([fix])
  const { id } = await missions.dispatch({ repo, check })
  const apply = () => missions.use((service) => service.apply(id, { commit: true }))
  expect(await apply()).toMatchObject({
    applied: false,
    reason: { message: expect.stringContaining("Commit those first") },
  })

  commit(repo, {})
  const signer = join(repo, ".git/hooks/commit-msg")
  withHook(repo, `[ $# = 1 ] && exit; cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo made-up-signature`)
  git(repo, "config", "gpg.program", signer)
  git(repo, "config", "commit.gpgSign", "true")
  expect(git(repo, "cat-file", "commit", (await apply()).commit)).toContain("gpgsig made-up-signature")
})
