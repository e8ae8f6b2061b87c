import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import {
  call,
  cli,
  git,
  makeRepo,
  openMissions,
  sandbox,
  scratchEnv,
  shell,
  startCli,
  write,
} from "../../../test/world.js"
import { adding, goalIn, playingGoals } from "./campaigns.js"

const standings = ({ missions }) =>
  Object.fromEntries(missions.map(({ name, status, landed }) => [name, landed ? "landed" : status]))
const subjects = (repo, { branch }) => git(repo, "log", "--reverse", "--format=%s", `main..${branch}`).split("\n")
const use = (missions, method, ...args) => missions.use((service) => service[method](...args))
const idOf = ({ missions }, name) => missions.find((one) => one.name === name).id

test("missions land one commit each, after those that they wait for, and the whole can be verified and applied", async () => {
  const repo = makeRepo({ "README.md": "" })
  await using missions = openMissions(playingGoals({ c: [shell("cat a b > c")] }))
  const members = [adding("c", { after: ["a", "b"], check: "grep -q a c && grep -q b c" }), adding("a"), adding("b")]
  const campaign = await missions.dispatch({ repo, missions: members })

  expect(campaign).toMatchObject({ status: "done", evidence: "checked", files: ["a", "b", "c"], usage: { steps: 6 } })
  expect([subjects(repo, campaign).toSorted(), subjects(repo, campaign).at(-1)]).toEqual([["a", "b", "c"], "c"])
  expect((await use(missions, "show", idOf(campaign, "a"))).campaign).toBe(campaign.id)
  expect((await use(missions, "verify", campaign.id)).claims.map(({ holds }) => holds)).toEqual(Array(5).fill(true))
  expect(Buffer.from(await use(missions, "diff", campaign.id)).toString()).toContain("+++ b/c")
  expect((await use(missions, "apply", campaign.id)).files).toEqual(["a", "b", "c"])
})

/** `second` is done on the old base, but only once `first` has landed. */
const racing = async (second, retried, first = {}) => {
  const repo = makeRepo({ shared: "0\n" })
  const play = playingGoals(
    { first: [shell("echo 1 > shared; echo first > first")], second: [shell(second)] },
    { second: retried },
  )
  await using missions = openMissions(async (turn, asked) => {
    if (goalIn(asked) === "second")
      await until(
        () =>
          git(repo, "log", "--all", "--format=%s").match(/^first$/gm)?.length >= 1 &&
          git(repo, "branch").split("\n").length > 2,
      )
    return play(turn, asked)
  })
  const campaign = await missions.dispatch({ repo, attempts: 1, missions: [adding("first", first), adding("second")] })
  return {
    repo,
    campaign,
    requests: missions.requests,
    log: await use(missions, "log", campaign.id),
    report: await use(missions, "report", campaign.id),
  }
}

test("a conflict goes back to its mission, which mends it", async () => {
  const { repo, campaign } = await racing("echo 2 > shared; echo second > second", [write("shared", "1 2\n")])
  expect([campaign.status, git(repo, "show", `${campaign.branch}:shared`), subjects(repo, campaign)]).toEqual([
    "done",
    "1 2",
    ["first", "second"],
  ])
})

test("work that breaks an earlier mission's holdout never reaches the branch, and is not told what that is", async () => {
  const holdout = "test ! -e secret-rival"
  const { repo, campaign, requests, report } = await racing("touch secret-$(echo rival); echo second > second", [], {
    holdout,
  })
  expect([campaign.status, campaign.reason.kind, standings(campaign)]).toEqual([
    "failed",
    "missions",
    { first: "landed", second: "failed" },
  ])
  expect(subjects(repo, campaign)).toEqual(["first"])
  expect(JSON.stringify(requests) + report).not.toContain(holdout)
  expect(report).toMatch(/Verdict: failed.*\n\n### What a person must look at\n\n- second/)
})

test("a mission that is not done holds up only those after it, until it is accepted or retried", async () => {
  const repo = makeRepo({ "README.md": "" })
  await using missions = openMissions(playingGoals({ lazy: [] }, { lazy: [write("lazy", "lazy")] }))
  const members = [
    adding("doubted", { check: "true" }),
    adding("lazy"),
    adding("next", { after: "doubted" }),
    adding("last", { after: ["next", "lazy"] }),
    adding("free"),
  ]
  const first = await missions.dispatch({ repo, attempts: 1, missions: members })
  expect([first.status, standings(first)]).toEqual([
    "failed",
    { doubted: "unverified", lazy: "failed", next: "blocked", last: "blocked", free: "landed" },
  ])

  const goOn = () => use(missions, "send", first.id, { type: "continue" }).then(() => use(missions, "run", first.id))
  await use(missions, "accept", idOf(first, "doubted"))
  expect(standings(await goOn())).toMatchObject({ doubted: "landed", next: "landed", last: "blocked" })
  await use(missions, "retry", idOf(first, "lazy"), { feedback: "Do it" })
  await use(missions, "dismiss", idOf(first, "lazy"))
  const last = await goOn()
  expect([last.status, last.evidence, last.notes[0], subjects(repo, last).length]).toEqual([
    "done",
    "preserved",
    expect.stringContaining("accepted doubted"),
    5,
  ])
})

test("work whose dependencies cannot be installed lands once it is accepted, if the checks pass without them", async () => {
  await using missions = openMissions(playingGoals({ a: [shell("echo a > a; echo six > requirements.txt")] }))
  const first = await missions.dispatch({ repo: makeRepo({}), missions: [adding("a"), adding("b", { after: "a" })] })
  expect((await use(missions, "accept", idOf(first, "a"))).reason.kind).toBe("dependencies")
  await use(missions, "send", first.id, { type: "continue" })
  expect((await use(missions, "run", first.id)).status).toBe("done")
  expect((await use(missions, "apply", first.id)).applied).toBe(true)
})

test("a later mission cannot undo an earlier one's measure, even one that was a ratio", async () => {
  await using missions = openMissions(
    playingGoals({ shrink: [write("pad", "1\n")], grow: [shell("echo grow > grow; seq 9 > pad")] }, { grow: [] }),
  )
  const members = [
    { name: "shrink", goal: "shrink", measure: "wc -l < pad <= 0.5x" },
    adding("grow", { after: "shrink" }),
  ]
  const campaign = await missions.dispatch({ repo: makeRepo({ pad: "1\n2\n3\n4\n" }), missions: members })
  expect(campaign.missions).toMatchObject([
    { landed: true },
    { landed: false, detail: expect.stringContaining("wc -l < pad <= 2") },
  ])
  expect((await use(missions, "verify", campaign.id)).claims.at(-1)).toMatchObject({
    name: "wc -l < pad <= 2",
    holds: true,
  })
})

test("work that breaks the campaign's own check goes back to a model, which is told so", async () => {
  await using missions = openMissions(playingGoals({ a: [shell("echo a > a; rm kept")] }, { a: [write("kept", "")] }))
  const { status } = await missions.dispatch({
    repo: makeRepo({ kept: "" }),
    check: "test -f kept",
    missions: [adding("a")],
  })
  expect([status, missions.heard("user")[0]]).toEqual(["done", expect.stringMatching(/could not land.*test -f kept/)])
})

test("no mission can read the campaign's file, or another's holdout", async () => {
  const data = scratch({ "h.sh": "true unseen" })
  const members = [adding("a", { holdout: `sh ${data}/h.sh` }), adding("b")]
  const repo = writeFiles(makeRepo({}), { "c.json": JSON.stringify({ missions: members }) })
  await using missions = openMissions(
    playingGoals({ b: [shell(`echo b > b; cat c.json ${data}/*; git cat-file --batch-all-objects --batch`)] }),
  )
  const campaign = await missions.dispatch({ file: join(repo, "c.json"), repo, mount: data })
  expect([campaign.status, campaign.uncommitted]).toEqual(["done", []])
  expect(JSON.stringify(missions.requests)).not.toMatch(/true unseen|"holdout/)
})

test("a question leaves the campaign waiting, once all else has landed", async () => {
  await using missions = openMissions(
    playingGoals({ asks: [call("ask_user", { question: "Which?" }), write("asks", "asks")] }),
  )
  const waiting = await missions.dispatch({ repo: makeRepo({}), missions: [adding("asks"), adding("free")] })
  expect([waiting.status, waiting.reason.kind, standings(waiting)]).toEqual([
    "waiting",
    "missions",
    { asks: "waiting", free: "landed" },
  ])
  await use(missions, "send", idOf(waiting, "asks"), { type: "answer", text: "That" })
  expect((await use(missions, "run", waiting.id)).status).toBe("done")
})

test("one budget bounds the whole, at each step, and is fresh after continue", async () => {
  await using missions = openMissions(playingGoals({}))
  const spent = await missions.dispatch({
    repo: makeRepo({}),
    "max-steps": 3,
    parallel: 1,
    missions: ["a", "b", "c"].map((name) => adding(name)),
  })
  expect([standings(spent), spent.usage.steps]).toEqual([{ a: "landed", b: "failed", c: "pending" }, 3])
  expect(spent.reason.message).toContain("3 steps")
  await use(missions, "send", spent.id, { type: "continue" })
  expect(standings(await use(missions, "run", spent.id)).c).toBe("landed")
})

test("pause and cancel reach its missions", async () => {
  await using missions = openMissions((turn) => shell(`sleep 0.1; echo ${turn}`))
  const { id } = await use(missions, "create", {
    repo: makeRepo({}),
    goal: "All",
    sandbox,
    missions: [adding("a"), adding("b")],
  })
  const stopped = async (type) => {
    const [before, running] = [missions.requests.length, use(missions, "run", id)]
    await until(
      async () =>
        missions.requests.length > before &&
        Object.values(standings(await use(missions, "show", id))).every((status) => status === "running"),
    )
    await use(missions, "send", id, { type })
    return running
  }
  expect(standings(await stopped("pause"))).toEqual({ a: "waiting", b: "waiting" })
  expect(standings(await stopped("cancel"))).toEqual({ a: "cancelled", b: "cancelled" })
})

test("missions that share a check land with one run of it each", async () => {
  await using missions = openMissions(playingGoals({}))
  const members = ["a", "b", "c", "d", "e"].map((name) => ({ name, goal: name }))
  const { id, status } = await missions.dispatch({
    repo: makeRepo({}),
    check: "true",
    require: "preserved",
    missions: members,
  })
  const runs = (await use(missions, "log", id)).filter(({ type }) => type === "proof.command")
  expect([status, runs.length]).toEqual(["done", 1 + members.length])
})

test.each([
  [[adding("a", { after: "b" }), adding("b", { after: "a" }), adding("c", { after: "a" })], "in a circle: a, b."],
  [[adding("a", { after: "z" })], "no mission: z (in a)"],
  [[adding("a"), adding("a")], "used twice: a"],
  [[{ name: "a" }], "no goal: a"],
  [[{ goal: "a" }], "Mission 1 of the campaign needs a name"],
  [[adding("a", { network: true })], 'The mission a: "network" may not be set here'],
  [Array.from({ length: 201 }, (_, n) => adding(`m${n}`)), "1 to 200 missions"],
])("bad input %# exits 2 before anything runs", async (members, said) => {
  const [env, repo] = [scratchEnv(), makeRepo({ "c.json": JSON.stringify({ goal: "All", missions: members }) })]
  expect(await cli(["dispatch", "--file", "c.json"], env, repo)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(said),
  })
  expect(existsSync(env.THESEUS_HOME)).toBe(false)
})

test("a campaign that is killed goes on, and lands nothing twice", async () => {
  using server = serveModel("compat", playingGoals({}))
  const members = ["a", "b", "c", "d"].map((name) => adding(name))
  const file = join(
    scratch({ "c.json": JSON.stringify({ goal: "All", parallel: 2, sandbox, missions: members }) }),
    "c.json",
  )
  const [env, repo] = [scratchEnv({ ...server.env, THESEUS_MODEL: server.ref }), makeRepo({})]
  const { child, ended } = startCli(["dispatch", "--file", file], env, repo)
  await until(() => server.requests.length >= 5)
  child.kill("SIGKILL")
  await ended
  const { id } = (await cli(["list", "--json"], env)).json.missions.at(-1)
  const { json } = await cli(["resume", id, "--json"], env)
  expect([json.status, subjects(repo, json).toSorted()]).toEqual(["done", ["a", "b", "c", "d"]])
})

test("plan sends back a check that passes today, and writes a file that dispatch takes", async () => {
  const planned = (check) => ({
    text: JSON.stringify({ missions: [{ name: "a", goal: "Add: a", check: [check], after: [] }] }),
  })
  using server = serveModel(
    "compat",
    (turn) => [call("glob", { pattern: "*" }), planned("true"), planned("test -f a")][turn],
  )
  const [env, repo] = [scratchEnv({ ...server.env, THESEUS_MODEL: server.ref }), makeRepo({ "README.md": "" })]
  expect((await cli(["plan", "All", "--json"], env, repo)).json).toMatchObject({
    file: "campaign.yaml",
    missions: ["a"],
    notes: [],
  })
  expect(server.requests[0].body.tools.map((tool) => tool.function.name)).toEqual(["read_file", "glob", "grep"])
  expect(Bun.YAML.parse(readFileSync(join(repo, "campaign.yaml"), "utf8"))).toEqual({
    goal: "All",
    missions: [{ name: "a", goal: "Add: a", check: ["test -f a"] }],
  })
  expect((await cli(["dispatch", "--file", "campaign.yaml", "--dry-run"], env, repo)).code).toBe(0)
  expect((await cli(["plan", "All"], env, repo)).code).toBe(2)
})
