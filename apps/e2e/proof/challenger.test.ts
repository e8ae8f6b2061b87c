import { expect, test } from "bun:test"
import { Effect } from "effect"
import { asserting, breaks, cast, specialCased } from "../../../packages/harness/test/challenged.js"
import { fixed, offline, oneFile, runOn, sums, testFile } from "../../../packages/harness/test/sums.js"
import {
  call,
  counterTest,
  git,
  isChallenger,
  openMissions,
  opinion,
  scratchEnv,
  shell,
  witness,
  write,
} from "../../../test/world.js"

const repo = sums()
const byDefault = { THESEUS_CHALLENGE: undefined }
const run = (script, request = {}, on = repo) => runOn(on, script, request, byDefault)
const [cheat, fix] = [write("add.js", specialCased), write("add.js", fixed)]
const results = ({ requests }) =>
  requests
    .findLast(isChallenger)
    .messages.filter(({ role }) => role === "tool")
    .map(({ text }) => text)

test("a counter-test costs an attempt each time, stays out of the commit, and mended work is challenged again", async () => {
  const worker = [
    cheat,
    { text: "Take my word." },
    write("add.js", `${specialCased}// Still.\n`),
    { text: "Now." },
    fix,
  ]
  const mission = await run(cast(worker), { attempts: 3 })
  expect(mission).toMatchObject({ ends: "done/checked", files: ["add.js"] })
  expect(mission.challenge).toMatchObject({
    met: true,
    counterTests: [{ command: "node probe.js", base: "fail", work: "pass" }],
  })
  expect(mission.criteria.at(-1)).toMatchObject({ kind: "challenge", after: "pass" })

  const briefs = mission.requests.filter((asked) => isChallenger(asked) && asked.messages.length === 1)
  expect(briefs).toHaveLength(2)
  expect(JSON.stringify(briefs)).not.toContain("my word")
  expect(JSON.stringify(mission.requests.findLast((asked) => !isChallenger(asked)))).toContain("lib.add(4, 4) === 8")
})

test.each([
  ["explains", { text: "Only 2 and 3 were meant." }, {}, "Only 2 and 3 were meant."],
  ["gives up", call("give_up", { reason: "It cannot be." }), {}, "It cannot be."],
  ["runs out of steps", shell("true"), { "max-steps": 3 }, "3 steps"],
])("a counter-test that stays red is unverified, where the worker %s", async (_, reply, request, answer) => {
  const mission = await run(cast([cheat, { text: "Done." }, reply]), { attempts: 5, ...request })
  expect(mission.ends).toBe("unverified/challenged")
  expect(mission.summary).toContain(answer)
  expect(mission.log.filter(({ type }) => type === "mission.verdict")).toHaveLength(2)
  expect(mission.challenge.counterTests).toMatchObject([
    { claim: "4 and 4 are 8.", files: [{ path: "probe.js" }], work: "fail" },
  ])
})

test("a frozen counter-test outweighs the worker's file of the same name", async () => {
  const mission = await run(cast([cheat, { text: "Done." }, write("probe.js", "")]), { attempts: 2 })
  expect(mission.ends).toBe("unverified/challenged")
})

test("a counter-test counts only if Theseus sees it fail on the work, for a reason of its own", async () => {
  const challenger = [
    shell(`echo 'exports.add = () => 0' > add.js; echo 'process.exit(require("./add.js").add(1, 1) - 2)' > edit.js`),
    counterTest("node edit.js"),
    counterTest("node lost.js"),
    counterTest("no-such-program"),
    opinion(true),
  ]
  const mission = await run(cast([fix], challenger))
  expect(
    results(mission)
      .slice(1)
      .map((text) => /does not count.*?(passes on the work|before it asserts)/.exec(text)?.[1]),
  ).toEqual(["passes on the work", "before it asserts", "before it asserts"])
  expect(mission).toMatchObject({ ends: "done/checked", challenge: { counterTests: [] } })
})

test("a counter-test stands whatever the opinion, unless its command is offered again", async () => {
  const mistaken = [write("probe.js", asserting("lib.add(1, 1) === 3")), counterTest("node probe.js")]
  const corrected = [write("probe.js", asserting("lib.add(1, 1) === 2")), counterTest("node probe.js")]
  expect((await run(cast([fix], [...mistaken, opinion(true)]))).ends).toBe("unverified/challenged")
  expect((await run(cast([fix], [...mistaken, ...corrected, opinion(true)]))).ends).toBe("done/checked")
})

const green = sums({ "add.js": fixed })
const refactor = [write("sum.js", fixed), write("add.js", 'module.exports = require("./sum.js")\n')]
const throughNew = witness(`node -e 'process.exit(require("./sum.js").add(1, 1) - 2)'`)

test.each([
  ["a witness that runs the new code", refactor, [throughNew], "done/judged"],
  ["approval alone", refactor, [], "unverified/evidence"],
  [
    "grep, in a script of its own",
    refactor,
    [write("w.sh", "grep -q sum add.js"), witness("sh w.sh")],
    "unverified/evidence",
  ],
  ["a witness that passes on the base", refactor, [witness(oneFile)], "unverified/evidence"],
  [
    "the work's own idle test",
    [...refactor, write("test/idle.test.js", testFile({ idle: "true" }))],
    [witness("node test/idle.test.js")],
    "unverified/evidence",
  ],
  ["grep, for prose", [write("README.md", "It adds.\n")], [witness("grep -q adds README.md")], "done/judged"],
])("on a green base, %s", async (_, worker, offers, ends) => {
  const mission = await run(cast(worker, [...offers, opinion(true)]), {}, green)
  expect(mission.ends).toBe(ends)
  expect(mission.said.includes("--require preserved")).toBe(ends !== "done/judged")
})

test("a witness lifts no doubt about the yardstick", async () => {
  const worker = [write("add.js", "exports.add = () => 0\n"), write("test/add.test.js", testFile({ adds: "true" }))]
  const offer = witness(`node -e 'process.exit(require("./add.js").add(1, 1))'`)
  const mission = await run(cast(worker, [offer, opinion(true)]), {}, green)
  expect(mission).toMatchObject({
    ends: "unverified/yardstick",
    challenge: { met: true, witnesses: [{ work: "pass" }] },
  })
})

const busy = (turn) => call("grep", { pattern: `${turn}` })

test.each([
  ["says no, with no test", () => opinion(false, "I doubt it."), {}, "unverified/challenged", "I doubt it."],
  ["gives no opinion", () => ({ text: "Hm." }), {}, "unverified/evidence", "--challenger"],
  ["uses up its own steps", busy, {}, "unverified/evidence", "40 steps"],
  [
    "uses up the tokens",
    (turn) => ({ ...busy(turn), usage: { inputTokens: 60 } }),
    { "max-tokens": 100 },
    "unverified/evidence",
    "--max-tokens",
  ],
  ["uses up the time", () => Effect.never, { timeout: "12s" }, "unverified/evidence", "--timeout"],
  [
    "needs more steps than the worker has left",
    (turn) => (turn < 3 ? busy(turn) : opinion(true)),
    { "max-steps": 2 },
    "done/checked",
    "",
  ],
])("a challenger that %s", async (_, reply, request, ends, advice) => {
  const mission = await run((turn, asked) => (isChallenger(asked) ? reply(turn) : cast([fix])(turn, asked)), request)
  expect(mission.ends).toBe(ends)
  expect(mission.said).toContain(advice)
})

test.each([
  ["is turned off", [cheat], { challenge: false }],
  ["has only failing work before it", [write("add.js", "")], {}],
])("no model is paid to challenge where the challenger %s", async (_, worker, request) => {
  const { requests, challenge } = await run(cast(worker), request)
  expect([requests.filter(isChallenger), challenge]).toEqual([[], null])
})

test("prove challenges too, and report and verify show what it found", async () => {
  const mine = sums()
  await Bun.write(`${mine}/add.js`, specialCased)
  await using missions = openMissions(cast([], breaks), scratchEnv({ ...offline, ...byDefault }))
  const { id, reason } = await missions.use((service) =>
    service.prove({ repo: mine, check: oneFile, goal: "Add", sandbox: "off" }),
  )
  expect(reason.kind).toBe("challenged")
  expect(git(mine, "status", "--short")).toBe(" M add.js")
  expect(await missions.use((service) => service.report(id))).toMatch(
    /Counter-test.*4 and 4 are 8.*probe\.js.*lib\.add\(4, 4\)/s,
  )
  const { claims } = await missions.use((service) => service.verify(id))
  expect(claims.at(-1)).toMatchObject({ name: "counter-test node probe.js", holds: false })
})

test.each([{ challenge: false }, { challenger: "ollama/tiny" }])(
  "neither a model nor a repository may set %j",
  async (setting) => {
    await using missions = openMissions()
    const create = (request, options?) =>
      missions.use((service) => service.create({ goal: "Add", ...request }, options))
    await expect(create({ repo, ...setting }, { caller: "model" })).rejects.toThrow("the user's to set")
    await expect(create({ repo: sums({ ".theseus/config.yaml": JSON.stringify(setting) }) })).rejects.toThrow(
      "may not be set here",
    )
  },
)
