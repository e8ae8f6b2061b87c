import { afterAll, expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { postgres as store } from "theseus-missions/store"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { call, cli, git, hasSandbox, openMissions, sandbox, scratchEnv, shell, write } from "../../../test/world.js"
import { openPool } from "./pool.js"
import { startPostgres } from "./postgres.js"

const postgres = startPostgres()
afterAll(() => postgres[Symbol.dispose]())

const fix = write("a.txt", "fixed\n")
const detach = (pool, ...flags) =>
  pool.run(
    "dispatch",
    "Fix it",
    "--detach",
    "--repo",
    pool.repo,
    "--check",
    "grep -q fixed a.txt",
    "--sandbox",
    sandbox,
    ...flags,
  )

test("a mission waits for a worker and says so, runs where its repository is not, and comes home", async () => {
  await using pool = await openPool(postgres, [shell("env; cat draft.txt"), fix], {
    "a.txt": "broken\n",
    "AGENTS.md": "Mind the gap.",
  })
  const { repo, env } = pool
  writeFileSync(join(repo, "draft.txt"), "not committed\n")
  const { code, json: queued } = await detach(pool)
  const { id } = queued
  expect([code, queued.status, queued.reason.kind]).toEqual([0, "queued", "worker"])
  expect(await pool.run("wait", id)).toMatchObject({ code: 4, stdout: expect.stringContaining("No worker is up") })
  expect(readdirSync(env.THESEUS_HOME)).toEqual(["scratch"])

  renameSync(repo, `${repo}-away`)
  const worker = await pool.worker()
  expect((await pool.run("wait", id)).json).toMatchObject({ status: "done", evidence: "checked", files: ["a.txt"] })
  const stranger = scratchEnv({ THESEUS_DATABASE_URL: pool.url })
  expect((await cli(["diff", id], stranger)).stdout).toContain("-broken\n+fixed")
  expect(existsSync(repo)).toBe(false)

  renameSync(`${repo}-away`, repo)
  const { commit, branch } = (await pool.run("wait", id)).json
  expect(git(repo, "rev-parse", branch)).toBe(commit)
  expect(git(repo, "show", `${branch}:draft.txt`)).toBe("not committed")
  git(repo, "fsck", "--strict")
  expect((await pool.run("verify", id)).json.holds).toBe(true)

  git(repo, "branch", "-D", branch)
  git(repo, "gc", "--prune=now")
  expect((await pool.run("apply", id)).json).toMatchObject({ applied: true, files: ["a.txt"] })
  expect(readFileSync(join(repo, "a.txt"), "utf8")).toBe("fixed\n")

  const sent = JSON.stringify(pool.server.requests.at(-1).body)
  for (const seen of ["Mind the gap.", "not committed", "PATH="]) expect(sent).toContain(seen)
  const [exported, doctor] = [await pool.run("export", id), await pool.run("doctor")]
  expect(doctor.stdout).toContain(`${worker.address} runs 4 at once`)
  expect(doctor.json.checks.find(({ name }) => name === "model").status).toBe("warn")
  expect(worker.address).toStartWith("127.0.0.1:")
  const stored = [...exported.stdout.matchAll(/"artifact":"(\w+)","base64"/g)].map(([, artifact]) => artifact)
  const named = [...exported.stdout.matchAll(/"artifact":"(\w+)"\}/g)].map(([, artifact]) => artifact)
  // Besides the proof's: the base, its ignore rules, the baseline, the work and the result.
  expect([...new Set(stored).difference(new Set(named))]).toHaveLength(5)
  expect(stored).toContainValues(named)
  for (const text of [sent, exported.stdout, doctor.stdout, worker.log()]) expect(text).not.toContain(postgres.password)
  expect(readdirSync(join(worker.env.THESEUS_HOME, "scratch"))).toEqual([])
})

test("every kind of change reaches the next worker, where setup builds what is ignored", async () => {
  const changes = [
    "rm gone.txt; rm -r folder; echo now a file > folder; ln -s a.txt link; chmod +x run.sh; echo note > by-agent.log",
    "mkdir -p new/deep; head -c 9000000 /dev/urandom > new/deep/large; cksum new/deep/large > sum; touch $'odd\\xff name'",
  ]
  const look =
    "cksum new/deep/large | cmp - sum && test -x run.sh -a -L link && ls -b && cat folder built.log version.txt"
  const files = {
    "a.txt": "broken\n",
    "gone.txt": "x",
    "folder/in.txt": "x",
    "run.sh": "x",
    "version.txt": "0\n",
    ".gitignore": "*.log\n",
  }
  const script = [...changes.map(shell), shell("true"), fix, call("ask_user", { question: "Go on?" }), shell(look)]
  await using pool = await openPool(postgres, script, files)
  const first = await pool.worker()
  const id = await pool.queue({ setup: "echo built > built.log; echo stamped > version.txt" })
  expect((await pool.run("wait", id)).json.reason.kind).toBe("question")
  expect((await pool.run("diff", id)).json.diff).toContain("+now a file")

  await first.destroy()
  await pool.worker()
  await pool.run("answer", id, "Yes")
  const { status, files: changed } = (await pool.run("wait", id)).json
  expect(status).toBe("done")
  expect(changed).toContainValues(["a.txt", "folder", "folder/in.txt", "gone.txt", "link", "run.sh", "new/deep/large"])
  expect(changed).not.toContain("version.txt")
  const { text } = (await pool.events(id, "tool.result")).at(-1).data
  expect(text).toContain("odd\\377\\ name\nrun.sh\nsum\nversion.txt\nnow a file\nbuilt\nstamped\n[Exit code 0]")
  expect(text).not.toMatch(/gone.txt|by-agent.log/)

  // A write that changes nothing ships nothing, and one after the large file does not ship it again.
  const sizeOf = async (part) =>
    (await pool.query("SELECT length(content) AS n FROM artifacts WHERE id = $1", part))[0].n
  const bundles = (await pool.events(id, "travel.work")).map(({ data }) => data.bundle)
  expect(bundles.map(({ length }) => length)).toEqual([1, 2, 1])
  expect(await sizeOf(bundles[2][0])).toBeLessThan(1000)
})

test("continue goes on in the pool and moves the branch, unless the user has made it their own", async () => {
  const done = { text: "Done." }
  await using pool = await openPool(postgres, [fix, done, write("b.txt", "b"), done, write("c.txt", "c")])
  await pool.worker()
  const id = await pool.queue()
  const { branch } = (await pool.run("wait", id)).json
  const second = (await pool.run("continue", id, "Add b")).json
  expect([second.files, git(pool.repo, "rev-parse", branch)]).toEqual([["a.txt", "b.txt"], second.commit])

  git(pool.repo, "switch", branch)
  git(pool.repo, "commit", "--allow-empty", "--message=Mine")
  const third = await pool.run("continue", id, "Add c")
  const beside = `${branch}-${third.json.commit.slice(0, 7)}`
  expect(third.stderr).toContain(`The work is on ${beside}`)
  expect([git(pool.repo, "log", "-1", "--format=%s", branch), git(pool.repo, "show", `${beside}:c.txt`)]).toEqual([
    "Mine",
    "c",
  ])
})

test("rules are enforced on a worker and can be read from here, and a draft comes home once", async () => {
  const script = [call("propose_rule", { name: "tabs", description: "Use tabs", paths: ["*.txt"] }), fix]
  await using pool = await openPool(postgres, script, {
    "a.txt": "broken\n",
    ".theseus/rules/no-todo.md": "---\ndescription: Leave no TODO\ncheck: '! grep TODO a.txt'\n---\n",
  })
  const id = await pool.queue()
  rmSync(join(pool.repo, ".theseus"), { recursive: true })
  const { loaded } = await pool.use(({ rules }) => rules.find({ id }, { name: "no-todo" }))
  expect(loaded).toMatchObject([{ description: "Leave no TODO" }])

  await pool.worker()
  const drafts = () => pool.use(({ rules }) => rules.drafts(pool.repo))
  expect((await pool.run("wait", id)).json.criteria).toMatchObject([
    { kind: "check" },
    { name: "no-todo", after: "pass" },
  ])
  expect(await drafts()).toMatchObject([{ name: "tabs", description: "Use tabs", paths: ["*.txt"], mission: id }])
  await pool.use(({ rules }) => rules.reject(pool.repo, "tabs"))
  await pool.use((missions) => missions.wait(id))
  expect(await drafts()).toEqual([])
})

test("a delegate's writes travel, and it goes on with another worker", async () => {
  const boss = [call("coder", { task: "SUBTASK" }), fix]
  const coder = [shell("echo one >> steps"), shell("echo two >> steps")]
  let stalled = false
  const script = (turn, { messages }) => {
    const isCoder = JSON.stringify(messages[0]).includes("SUBTASK")
    if (!isCoder || turn !== 1 || stalled) return (isCoder ? coder : boss)[turn] ?? { text: "Done." }
    stalled = true
    return new Promise(() => {})
  }
  await using pool = await openPool(postgres, script, {
    "a.txt": "broken\n",
    ".theseus/crew/coder.md": "---\ntools: [shell]\n---\nYou code.\n",
  })
  const first = await pool.worker()
  const id = await pool.queue()
  await until(() => stalled)
  await first.destroy()
  await pool.worker()
  const { status, branch } = (await pool.run("wait", id)).json
  expect([status, git(pool.repo, "show", `${branch}:steps`)]).toEqual(["done", "one\ntwo"])
})

test("a cancel with no worker up commits the work so far, and runs no setup here", async () => {
  const script = [fix, call("ask_user", { question: "Go on?" })]
  await using pool = await openPool(postgres, script)
  const worker = await pool.worker()
  const id = await pool.queue({ setup: "true" })
  await pool.run("wait", id)
  await worker.destroy()
  const commands = await pool.events(id, "proof.command")
  const { status, branch } = (await pool.run("cancel", id)).json
  expect([status, git(pool.repo, "show", `${branch}:a.txt`)]).toEqual(["cancelled", "fixed"])
  expect(await pool.events(id, "proof.command")).toEqual(commands)
})

test("what cannot travel is refused or named", async () => {
  await using pool = await openPool(postgres, [], { "a.txt": "broken\n", ".gitignore": ".env\nnode_modules\n" })
  writeFiles(pool.repo, { ".env": "x", "node_modules/left/index.js": "" })
  const holdout = join(scratch({ "secret.sh": "true" }), "secret.sh")
  expect((await detach(pool, "--copy", ".env")).json.error.message).toMatch(/--copy names \(.env\)/)
  expect((await detach(pool, "--holdout", `sh ${holdout}`)).json.error.message).toContain(holdout)
  expect((await pool.run("list")).json.missions).toEqual([])
  expect((await detach(pool)).stderr).toContain("Ignored folders stay here: node_modules")

  git(pool.repo, "init", "inner")
  git(join(pool.repo, "inner"), "commit", "--allow-empty", "--message=Inner")
  expect((await detach(pool)).json.error.message).toContain("a submodule (inner)")
})

test("a mission in the foreground stays on its machine, though its log is shared", async () => {
  await using pool = await openPool(postgres, [call("ask_user", { question: "Go on?" }), fix])
  const worker = await pool.worker()
  const [here, there] = [{ ...pool.env, ...pool.server.env }, worker.env]
  const args = ["dispatch", "Fix it", "--repo", pool.repo, "--check", "grep -q fixed a.txt", "--sandbox", sandbox]
  const { id } = (await cli([...args, "--json"], here)).json
  await cli(["answer", id, "Yes"], there)
  expect((await cli(["resume", id], there)).stderr).toContain("has its files on the machine that dispatched it")
  await using stranger = openMissions([], there)
  await expect(stranger.use(({ rules }) => rules.find({ id }, {}))).rejects.toThrow("has its files on another machine")
  expect((await cli(["resume", id, "--json"], here)).json).toMatchObject({ status: "done", pooled: false })
  expect(worker.log()).not.toContain(id)
})

test.if(hasSandbox)(
  "a repository from a system folder that the worker lacks is still worked on in the sandbox",
  async () => {
    await using pool = await openPool(postgres, [shell("echo fixed > a.txt")])
    const id = await pool.queue()
    const [{ data }] = await pool.events(id, "mission.open")
    const moved = { ...data, spec: { ...data.spec, root: `/usr/src/${crypto.randomUUID()}` } }
    await pool.query("INSERT INTO artifacts SELECT 'moved', id, content FROM artifacts")
    await Capsule.use((capsule) =>
      Effect.flatMap(capsule.claim("moved"), (owner) =>
        capsule.append(owner, [{ thread: "main", type: "mission.open", data: moved }]),
      ),
    ).pipe(Effect.scoped, Effect.provide(store({ url: pool.url })), Effect.runPromise)
    await pool.worker()
    expect((await pool.run("wait", "moved")).json).toMatchObject({ status: "done", sandbox: "bubblewrap" })
  },
)

test("a worker has the branches that the checks name, back to where the work left them, and no others", async () => {
  await using pool = await openPool(postgres, [fix], { "a.txt": "broken\n" })
  const commit = (name) => git(pool.repo, "commit", "--allow-empty", `--message=${name}`)
  commit("shared")
  git(pool.repo, "switch", "--create", "feature")
  commit("mine")
  git(pool.repo, "switch", "main")
  commit("theirs")
  git(pool.repo, "update-ref", "refs/remotes/origin/main", "HEAD")
  git(pool.repo, "switch", "feature")
  const check =
    '[ "$(git log --format=%s origin/main...HEAD | grep -c -e mine -e theirs)$(git branch -a | wc -l)" = 22 ]'

  const { id } = (await detach(pool, "--check", check)).json
  await pool.worker()

  expect((await pool.run("wait", id)).json).toMatchObject({ status: "done", evidence: "checked" })
})
