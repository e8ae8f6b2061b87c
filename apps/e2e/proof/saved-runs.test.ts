import { describe, expect, test } from "bun:test"
import { appendFileSync, readdirSync, rmSync, utimesSync } from "node:fs"
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { git, hasSandbox, makeRepo, openMissions, scratchEnv, write } from "../../../test/world.js"

const stagesIn = (log) => log.filter(({ type }) => type === "proof.command").map(({ data }) => data.stage)

const mission = async (request, script = [], env = scratchEnv()) => {
  await using missions = openMissions(script, env)
  const ended = await missions.dispatch({ attempts: 1, sandbox: "required", ...request })
  const log = await missions.use((service) => service.log(ended.id))
  const exported = await missions.use((service) => service.export(ended.id))
  const content = (id) => JSON.parse(Buffer.from(exported.find(({ artifact }) => artifact === id).base64, "base64"))
  const trials = log.filter(({ type }) => type === "proof.trial").map(({ data }) => content(data.artifact))
  return {
    ...ended,
    ends: `${ended.status}/${ended.reason?.kind ?? ended.evidence}`,
    stages: stagesIn(log),
    /** How many tests each trial ran. */
    sizes: trials.map(({ runs: [{ report }] }) => report && report.passed + report.failed),
  }
}

describe.skipIf(!hasSandbox)("a base's trial", () => {
  const station = () => {
    const [bin, outside, env] = [scratch(), scratch({ "hidden.sh": "true" }), scratchEnv()]
    const repo = makeRepo({ a: "1", ".gitignore": "node_modules\nlocal\n" })
    writeFiles(repo, { "node_modules/m/index.js": "", local: "" })
    const request = { repo, check: "sleep 1", holdout: `sh ${outside}/hidden.sh`, copy: "local" }
    env.PATH = `${bin}:${env.PATH}`
    const runsBase = async (more = {}) => (await mission({ ...request, ...more }, [], env)).stages.includes("base")
    return { repo, bin, outside, env, request, runsBase }
  }

  test("serves the next mission, though branches of missions have come since", async () => {
    const { request, env, runsBase } = station()
    await mission({ ...request, require: "preserved" }, [write("b", "")], env)
    expect(await runsBase()).toBe(false)
  })

  test("that passed is run afresh before a fix is turned away", async () => {
    const [repo, env, folder] = [makeRepo({ a: "" }), scratchEnv(), scratch({ "deep/er/valid": "" })]
    // Like the date, what lies deep in a folder of programs is in no key.
    env.PATH = `${folder}:${env.PATH}`
    const request = { repo, check: `sleep 1; test -e ${folder}/deep/er/valid -o -e b` }
    await mission(request, [], env)
    rmSync(join(folder, "deep/er/valid"))
    const { ends, stages } = await mission(request, [write("b", "")], env)
    expect([ends, stages.includes("base")]).toEqual(["done/checked", false])
  })

  test.each([
    ["the tree", ({ repo }) => appendFileSync(join(repo, "a"), "2")],
    ["a command", () => ({ check: "sleep 1.0" })],
    ["the setup", () => ({ setup: "true" })],
    ["a service", () => ({ service: "8123: python3 -m http.server 8123 --bind 127.0.0.1" })],
    ["a carried file", ({ repo }) => appendFileSync(join(repo, "node_modules/m/index.js"), "2")],
    ["a copied file", ({ repo }) => appendFileSync(join(repo, "local"), "2")],
    ["a holdout's file", ({ outside }) => appendFileSync(join(outside, "hidden.sh"), "\n")],
    ["a tag", ({ repo }) => void git(repo, "tag", "v1")],
    ["a variable", ({ env }) => void Object.assign(env, { TZ: "Asia/Tokyo" })],
    ["a program on PATH", ({ bin }) => void writeFiles(bin, { tool: "" })],
    ["the sandbox", ({ env }) => void Object.assign(env, { THESEUS_SANDBOX: "runtime" })],
    ["the timeout", () => ({ "check-timeout": "9m" })],
    [
      "the day",
      ({ env }) => {
        const folder = join(env.THESEUS_HOME, "trials")
        for (const name of readdirSync(folder))
          utimesSync(join(folder, name), new Date(), new Date(Date.now() + 25 * 3600e3))
      },
    ],
  ])("runs again once %s has changed", async (_, change) => {
    const at = station()
    expect([await at.runsBase(), await at.runsBase()]).toEqual([true, false])
    expect(await at.runsBase(change(at))).toBe(true)
  })

  test.each([{ network: true }, { forward: 8124 }, { setup: "true" }, { sandbox: "off" }, { check: "sleep 1; false" }])(
    "is not kept with %j",
    async (more) => {
      const { runsBase } = station()
      expect([await runsBase(more), await runsBase(more)]).toEqual([true, true])
    },
  )
})

const filler = Array.from(
  { length: 20 },
  (_, n) => `def test_${n}():\n    time.sleep(0.05)\n    seen.append(1)\n`,
).join("")
const suite = (more) => `import sums, time\nseen = []\n${filler}${more}`
const project = (value, more) =>
  makeRepo({ "sums.py": `value = ${value}\n`, "test_sums.py": suite(more), ".gitignore": "__pycache__\n" })
const [check, mend] = ["python3 -m pytest", write("sums.py", "value = 2\n")]
const wantsTwo = "def test_value():\n    assert sums.value == 2\n"

describe.skipIf(!hasSandbox)("repeats", () => {
  test("a fix runs the whole suite once on each side", async () => {
    const { ends, sizes } = await mission({ repo: project(1, wantsTwo), check }, [mend])
    expect([ends, sizes.toSorted()]).toEqual(["done/checked", [1, 1, 1, 21, 21]])
  })

  test("a feature repeats only its new test", async () => {
    const { ends, sizes } = await mission({ repo: project(1, ""), check }, [
      mend,
      write("test_sums.py", suite(wantsTwo)),
    ])
    expect([ends, sizes.toSorted()]).toEqual(["done/tested", [1, 1, 1, 20, 20, 21, 21]])
  })

  test("a test that always fails by itself is confirmed with the whole suite", async () => {
    const repo = project(1, "def test_value():\n    assert seen and sums.value == 2\n")
    const { ends, sizes } = await mission({ repo, check }, [mend])
    expect([ends, sizes.toSorted()]).toEqual(["done/checked", [1, 1, 1, 21, 21, 21, 21]])
  })

  test.skipIf(availableParallelism() < 2)("the base is confirmed while the agent works", async () => {
    const request = { repo: makeRepo({ a: "" }), check: "sleep 1; test -f b", sandbox: "required" }
    await using missions = openMissions(async (turn) => {
      const [{ id }] = await missions.use((service) => service.list())
      const trials = async () =>
        (await missions.use((service) => service.log(id))).filter(({ type }) => type === "proof.trial")
      await until(async () => (await trials()).length === 3)
      return turn === 0 ? write("b", "") : { text: "Done." }
    })
    const { id, evidence } = await missions.dispatch(request)
    const stages = stagesIn(await missions.use((service) => service.log(id)))
    expect([evidence, stages]).toEqual(["checked", ["base", "confirm", "confirm", "delivered"]])
  })
})
