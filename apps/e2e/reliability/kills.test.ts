import { expect, test } from "bun:test"
import { Effect, Random } from "effect"
import { verifyChain } from "../../../packages/core/src/capsule.js"
import { until } from "../../../test/until.js"
import { call, git, hasSandbox, shell, write } from "../../../test/world.js"
import { station } from "./station.js"

/** KILLS=200 makes that many. */
const killsALane = Number(process.env.KILLS ?? 60) / 2
const entries = [1, 2, 3, 4, 5, 6]

/** Each entry appends to a ledger, so a repeated write shows. The first claim of success is false. */
const steps = [
  ...[0, 2, 4].map((n) => ({
    thinking: "Two more entries.",
    calls: [
      ...entries.slice(n, n + 2).flatMap((entry) => shell(`echo ${entry} >> ledger; sleep 0.1`).calls),
      ...call("read_file", { path: "a.txt" }).calls,
    ],
  })),
  { text: "Done, I think." },
]

/** The fix is a new call each time, until one is known to have landed. */
const script = async (turn, body) => {
  await Bun.sleep(40)
  const landed = turn > steps.length && JSON.stringify(body).includes("Wrote ")
  return steps[turn] ?? (landed ? { text: "Fixed." } : write("a.txt", `fixed ${turn}\n`))
}

const phases = {
  "mission.start": "start or resume",
  "message.user": "model call",
  "tool.result": "model call",
  "model.reply": "between a reply and its calls",
  "tool.call": "tool",
  "mission.verdict": "commit and branch",
  "mission.close": "after the close",
}

const runMission = async (service, sandbox, random, mayKill, killed) => {
  using s = station(script, { service })
  const steers = []
  let running = s.dispatch("--sandbox", sandbox)
  let acknowledged = []

  while (mayKill()) {
    // Some events on, and then a little later. Checks start over, so now and then it must get far enough to finish them.
    const target = Math.max(acknowledged.length, 1) + (random(0, 4) === 0 ? random(7, 20) : random(1, 7))
    const delay = random(0, 120)
    // The commit is a small target, so it is aimed at.
    const isTime = ({ seq, type }) => seq >= target || (seq > acknowledged.length && type === "mission.verdict")
    await until(() => running.child.exitCode !== null || s.events(acknowledged.length).some(isTime))
    await Bun.sleep(delay)
    running.child.kill("SIGKILL")
    await running.ended
    if (running.child.signalCode !== "SIGKILL") break

    expect(s.events().slice(0, acknowledged.length)).toEqual(acknowledged)
    const { type } = s.events().at(-1)
    killed.push(phases[type] ?? "checks and checkouts")
    if (type === "tool.call" && random(0, 4) === 0) {
      steers.push(`Steer number ${steers.length}.`)
      expect((await s.run("steer", s.id(), steers.at(-1))).json.status).toBe("interrupted")
    }
    acknowledged = s.events()
    running = s.start("resume", s.id())
  }

  const { code, json: mission } = await running.ended
  expect({ code, ...mission }).toMatchObject({ code: 0, status: "done", evidence: "checked" })
  expect(s.server.requests.flatMap(({ refused }) => refused ?? [])).toEqual([])
  expect(git(s.repo, "for-each-ref", "--format=%(objectname)", "refs/heads/theseus")).toBe(mission.commit)

  const stored = s.events()
  expect(stored.slice(0, acknowledged.length)).toEqual(acknowledged)
  const events = stored.map(({ mission_id, data, ...rest }) => ({
    ...rest,
    missionId: mission_id,
    data: JSON.parse(data),
  }))
  await Effect.runPromise(verifyChain(events))

  // No write twice, and every write whose result the model was given is there.
  const ledger = git(s.repo, "show", `${mission.commit}:ledger`).split("\n").map(Number)
  expect(ledger).toEqual(entries.filter((entry) => ledger.includes(entry)))
  const results = events.filter(({ type, data }) => type === "tool.result" && data.name === "shell")
  expect(ledger).toEqual(expect.arrayContaining(entries.filter((_, index) => !results[index].data.isError)))

  const lastRequest = JSON.stringify(s.server.requests.at(-1).body)
  for (const steer of steers) expect(lastRequest.split(steer)).toHaveLength(2)
  expect((await s.run("verify", mission.id)).code).toBe(0)
}

const lane = async (sandbox) => {
  const draws = Effect.replicateEffect(Random.next, 5000).pipe(Random.withSeed(`kills ${sandbox}`), Effect.runSync)
  const random = (from, below) => from + Math.floor(draws.pop() * (below - from))
  const killed = []
  let missions = 0
  while (killed.length < killsALane) {
    const service = ["anthropic", "openai", "compat"][missions++ % 3]
    await runMission(service, sandbox, random, () => killed.length < killsALane, killed)
  }
  return { missions, killed }
}

test("after kill -9s, every mission finishes, no write is repeated, no event is lost, every chain verifies", async () => {
  const lanes = await Promise.all([lane(hasSandbox ? "required" : "off"), lane("off")])
  const byPhase = Object.groupBy(
    lanes.flatMap(({ killed }) => killed),
    String,
  )
  console.log(`${lanes[0].missions + lanes[1].missions} missions, killed in:`)
  for (const [phase, { length }] of Object.entries(byPhase)) console.log(`${String(length).padStart(5)}  ${phase}`)
  expect(Object.keys(byPhase)).toEqual(
    expect.arrayContaining(["model call", "tool", "checks and checkouts", "commit and branch"]),
  )
}, 1_800_000)
