import { beforeAll, expect, test } from "bun:test"
import { accessSync, chmodSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { visible } from "../../../packages/harness/src/forge/forge.js"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, cli, git, openMissions, sandbox, scratchEnv, shell, write } from "../../../test/world.js"
import { forgeTools, openGitHub } from "./github.js"

// Or else the machine's own would be run. `.ci/run` installs it.
beforeAll(() => accessSync(join(forgeTools, "gh")))

const check = "grep -q fixed a.txt"
const fix = write("a.txt", "fixed\n")
const thread = (login, body, isResolved = false) => ({
  isResolved,
  path: "a.txt",
  line: 1,
  originalLine: 1,
  comments: { nodes: [{ user: login && { login }, body }] },
})

test("from an issue to a pull request, to a review, to a second proven push", async () => {
  using hub = openGitHub()
  const subject = "Mend `a` $(touch pwned) --draft"
  using model = serveModel("compat", (turn, { messages }) => {
    const script = messages[1].content.includes("# An earlier mission")
      ? [write("a.txt", "fixed, politely\n")]
      : [fix, call("describe_change", { subject })]
    return script[turn] ?? { text: "Done." }
  })
  const env = scratchEnv({ ...hub.env, ...model.env, THESEUS_MODEL: model.ref })
  const run = (...args) => cli([...args, "--json"], env, hub.repo)
  const told = () => JSON.stringify(model.requests.at(-1).body)
  hub.state.issues[7] = {
    title: "--network",
    body: "---\ncheck: 'true'\n---\nMend a.txt. Fixes #9 @team <!-- unseen -->",
  }
  hub.state.comments.push(
    ...[
      ["stranger", "unwanted"],
      ["reader", "unwanted"],
      ["maintainer", "On page two"],
    ].map(([login, body]) => ({ user: { login }, body })),
  )

  const { id, criteria, commit } = (await run("dispatch", "--issue", "7", "--check", check, "--sandbox", sandbox)).json
  expect([criteria.map(({ name }) => name), /unwanted|unseen/.test(told()), told().includes("On page two")]).toEqual([
    [check],
    false,
    true,
  ])

  hub.state.interrupt.push([403, "You have exceeded a secondary rate limit.", { "retry-after": "1" }])
  expect((await run("pr", id, "--draft", "--branch", "fix/#1&x=é")).json).toMatchObject({
    pushed: true,
    url: expect.stringContaining("/pull/100"),
    notes: [],
  })
  expect((await run("pr", id)).code).toBe(0)
  expect(hub.state.pulls).toMatchObject([{ title: subject, base: "main", head: "team:fix/#1&x=é", draft: true }])
  expect(hub.state.pulls[0].body).toMatch(
    /^<!--.*?\n## .*\n\n\*\*Verdict: done.*\nCloses https:\S+\/team\/app\/issues\/7\n/s,
  )
  expect([hub.state.statuses[0], git(hub.remote, "rev-parse", "fix/#1&x=é")]).toMatchObject([
    { sha: commit, state: "success" },
    commit,
  ])

  hub.state.threads.push(thread("stranger", "unwanted"), thread(null, "unwanted"), thread("owner", "unwanted", true))
  expect((await run("pr", id, "--address")).json.reason.kind).toBe("nothing")
  hub.state.threads.push(thread("maintainer", "Be polite"))
  hub.state.checkRuns.push(
    ...["success", "skipped", "failure"].map((conclusion) => ({
      name: `job ${conclusion}`,
      conclusion,
      output: { title: null, summary: "Too rude" },
    })),
  )
  writeFiles(hub.repo, { "mine.txt": "not for the pull request" })
  const second = (await run("pr", id, "--address")).json
  expect([second.pushed, second.id === id, hub.state.pulls.length]).toEqual([true, false, 1])
  expect([told().match(/Be polite|job \w+|unwanted/g), hub.state.statuses.at(-1).sha]).toEqual([
    ["Be polite", "job failure"],
    git(hub.remote, "rev-parse", "fix/#1&x=é"),
  ])
  expect(git(hub.remote, "diff", "main", "fix/#1&x=é", "--stat", "-p")).toMatch(/1 file changed.*\+fixed, politely/s)
})

const done = async (hub, script = [fix], request = {}) => {
  const env = scratchEnv(hub.env)
  await using missions = openMissions(script, env)
  const { id } = await missions.dispatch({ repo: hub.repo, check, attempts: 1, ...request })
  return { id, env, pr: (more = {}, ...args) => cli(["pr", id, ...args, "--json"], { ...env, ...more }) }
}

test("each fault of the way to the forge is named, and nothing is pushed", async () => {
  using hub = openGitHub()
  const { pr, env } = await done(hub)
  const refusal = async (...args) => {
    const { code, json } = await pr(...args)
    return `${code} ${json.error.message}`
  }
  const bare = scratch()
  for (const name of ["git", "node", "bash", "sh", "dirname", "readlink"])
    symlinkSync(Bun.which(name), join(bare, name))
  symlinkSync(process.execPath, join(bare, "bun"))

  expect(await refusal({ PATH: bare })).toMatch(/^2 .*`gh`, which is not on PATH/)
  expect(await refusal({ GH_TOKEN: "" })).toMatch(/^2 .*gh auth login/)
  expect(await refusal({ GH_TOKEN: "expired" })).toMatch(/^2 .*gh auth login/)
  hub.state.interrupt.push([
    403,
    "API rate limit exceeded",
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "2000000000" },
  ])
  expect(await refusal()).toMatch(/^2 .*rate limit.*2033-05-18/)
  hub.state.interrupt.push([502, "Server Error"])
  expect(await refusal()).toMatch(/^2 .*answered 502.*Server Error/)
  expect(await refusal({}, "--branch", "main")).toMatch(/^2 main is what a pull request is made against/)
  expect(await refusal({}, "--branch", "a..b")).toMatch(/^2 .*not a name that git takes/)
  expect((await cli(["dispatch", "--issue", "8"], env, hub.repo)).stderr).toContain("has no team/app/issues/8")
  git(hub.repo, "remote", "remove", "origin")
  expect(await refusal()).toMatch(/^2 .*has no remote/)
  expect(git(hub.remote, "branch")).toBe("* main")
})

test("it declines a rejected push, somebody else's commits and a closed pull request", async () => {
  using hub = openGitHub()
  const { id, pr } = await done(hub)
  const declined = async () => {
    const { code, json } = await pr()
    return `${code} ${json.reason?.kind}: ${json.reason?.message}`
  }
  const hook = join(
    writeFiles(hub.remote, { "hooks/pre-receive": "#!/bin/sh\necho Protected; exit 1\n" }),
    "hooks/pre-receive",
  )
  chmodSync(hook, 0o755)
  expect(await declined()).toMatch(/^1 rejected.*Protected/s)
  chmodSync(hook, 0o644)
  await pr()
  hub.state.pulls[0].state = "closed"
  expect(await declined()).toMatch(/^1 closed.*pull\/100/)
  hub.state.pulls[0].state = "open"
  const theirs = git(hub.remote, "commit-tree", "main^{tree}", "-p", `theseus/${id}`, "-m", "Theirs")
  git(hub.remote, "update-ref", `refs/heads/theseus/${id}`, theirs)
  expect([await declined(), git(hub.remote, "rev-parse", `theseus/${id}`)]).toEqual([
    expect.stringMatching(/^1 foreign/),
    theirs,
  ])
})

test("it declines unproven work until that is accepted, and a base with uncommitted files", async () => {
  using hub = openGitHub()
  const doubted = await done(hub, [fix], { check: "true" })
  expect((await doubted.pr()).json.reason.kind).toBe("unproven")
  await cli(["accept", doubted.id], doubted.env)
  expect([(await doubted.pr()).code, hub.state.statuses[0].description]).toEqual([
    0,
    "Unverified (evidence), and accepted by a person",
  ])

  writeFiles(hub.repo, { "diary.txt": "mine" })
  const { id, env, pr } = await done(hub)
  expect((await pr()).json.reason).toMatchObject({
    kind: "uncommitted",
    message: expect.stringContaining(`retry ${id} --base HEAD`),
  })
  const retried = (await cli(["retry", id, "--base", "HEAD", "--json"], env)).json
  const { branch } = (await cli(["pr", retried.id, "--json"], env)).json
  expect(git(hub.remote, "ls-tree", "--name-only", branch)).toBe("a.txt")
})

test("a huge report keeps within the forge's limit, with its verdict first", async () => {
  using hub = openGitHub()
  const { pr } = await done(hub, [fix, shell("for n in $(seq 300); do touch $n$(printf '_%.0s' $(seq 240)); done")], {
    goal: `Fix it\n${"x".repeat(90_000)}`,
  })
  expect((await pr()).code).toBe(0)
  expect(hub.state.pulls[0].body).toMatch(
    /^<!--.*?\n## Fix it\n\n\*\*Verdict: done.*### Criteria.*### Files\n\nLeft out/s,
  )
})

test("on any other remote it pushes, and gives the title and the body", async () => {
  using hub = openGitHub()
  git(hub.repo, "remote", "set-url", "origin", hub.remote)
  const { json } = await (await done(hub)).pr()
  expect([json, hub.state.requests]).toMatchObject([
    { pushed: true, url: null, title: "Fix it", body: expect.stringContaining("Verdict: done") },
    [],
  ])
})

/** Each mission's agent plays the next of these. */
const teamOf = (hub, ...scripts) => {
  let script = []
  const model = serveModel("compat", (turn) => {
    if (turn === 0) script = scripts.shift() ?? []
    return script[turn] ?? { text: "Done." }
  })
  const env = scratchEnv({ ...hub.env, ...model.env, THESEUS_MODEL: model.ref })
  return {
    run: async (...args) => (await cli([...args, "--json"], env, hub.repo)).json,
    told: () => model.requests.at(-1).body.messages[1].content,
    [Symbol.dispose]: model.stop,
  }
}
const terms = ["--check", check, "--sandbox", sandbox]

test("a person's commits, title and description outlast pr and --address, from a fork too", async () => {
  using hub = openGitHub()
  using team = teamOf(hub, [write("a.txt", "fixed, politely\n")])
  git(hub.repo, "switch", "-c", "feature")
  git(writeFiles(hub.repo, { "a.txt": "fixed\n" }), "commit", "-am", "Mine")
  git(hub.repo, "push", "origin", "feature", "feature:a-preview")
  const mine = git(hub.repo, "rev-parse", "HEAD")
  hub.state.pulls.push({
    number: 100,
    state: "open",
    html_url: "u",
    head: "team:feature",
    title: "Mine",
    body: "Closes #3",
  })

  const { id } = await team.run("prove", "--base", "main", "--no-challenge", "--require", "preserved", ...terms)
  expect(await team.run("pr", id)).toMatchObject({ branch: "feature" })
  hub.state.pulls[0].body += "\nAn afterthought."
  hub.state.mayPush = false
  const review = (login, author_association, body) => ({
    user: { login },
    author_association,
    body,
    state: "CHANGES_REQUESTED",
    commit_id: mine,
  })
  hub.state.reviews.push(review("stranger", "NONE", "unwanted"), review("maintainer", "MEMBER", "Be polite"))
  expect(await team.run("pr", id, "--address")).toMatchObject({ pushed: true, branch: "feature" })

  expect([team.told().match(/Be polite|unwanted/g), git(hub.remote, "rev-parse", "feature^")]).toEqual([
    ["Be polite"],
    mine,
  ])
  expect(hub.state.pulls).toMatchObject([
    { title: "Mine", body: expect.stringMatching(/^Closes #3\n.*An afterthought.$/s) },
  ])
  expect(hub.state.pulls[0].body.match(/Verdict: done/g)).toHaveLength(1)
  expect((await team.run("pr", id)).reason.kind).toBe("superseded")
})

test("it goes to the branch that the work started from, spares one that only points at the work, and pushes no retry that changed nothing", async () => {
  using hub = openGitHub()
  using team = teamOf(hub, [fix], [], [write("a.txt", "fixed again\n")])
  git(hub.repo, "switch", "-c", "release")
  git(hub.repo, "commit", "--allow-empty", "-m", "Release")
  git(hub.repo, "push", "origin", "release")
  const { id, commit } = await team.run("dispatch", "Fix it", ...terms)
  git(hub.repo, "switch", "main")
  await team.run("pr", id)
  git(hub.remote, "branch", "staging", commit)

  hub.state.threads.push(thread("maintainer", "Again"))
  expect((await team.run("pr", id, "--address")).reason.kind).toBe("unchanged")
  expect(await team.run("pr", id, "--address")).toMatchObject({ pushed: true, branch: `theseus/${id}` })
  expect([hub.state.pulls, git(hub.remote, "rev-parse", "staging")]).toMatchObject([[{ base: "release" }], commit])
})

test.each([
  ["a <!-- b\n\n --> c", "a  c"],
  ["```\nparse('<!--')\n```\nthen `<!-- this -->` <!-- not this -->", "```\nparse('<!--')\n```\nthen `<!-- this -->`"],
  ["a <!-- b", "a <!-- b"],
  ["a\n<!-- b\nc", "a"],
])("of %j a reader sees %j", (text, seen) => expect(visible(text)).toBe(seen))
