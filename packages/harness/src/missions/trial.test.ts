import { expect, test } from "bun:test"
import { Effect, Tracer } from "effect"
import { openMissions, write } from "../../../../test/world.js"
import { adds, fixed, runOn, sums, testFile } from "../../test/sums.js"

const red = sums()
const fix = [write("add.js", fixed)]

test("a check that runs out of time fails, with what it had printed", async () => {
  const check = "if grep -qF + add.js; then echo waiting; sleep 600; fi"
  const { ends, criteria } = await runOn(red, fix, { check, "check-timeout": "3s" })
  expect(ends).toBe("failed/criteria")
  expect(criteria[0].detail).toBe("Ran out of time.\nwaiting\nStopped after 3s.")
})

test("a suite that tests its own colours passes, and is read through them", async () => {
  const colours = { colours: `!("NO_COLOR" in process.env)` }
  const repo = sums({ "add.js": fixed, "test/add.test.js": testFile({ ...adds, ...colours }) })
  const { criteria } = await runOn(repo, [], { check: "FORCE_COLOR=1 node --test-reporter=spec test/add.test.js" })
  expect(criteria[0]).toMatchObject({ after: "pass", detail: "2 tests passed." })
})

test("setup and checks get the user's variables, and no model key", async () => {
  const env = {
    ANTHROPIC_API_KEY: "made-up-1",
    OPENAI_API_KEY: "made-up-2",
    THESEUS_API_KEY: "made-up-3",
    MINE: "kept",
  }
  const { criteria } = await runOn(
    red,
    [],
    { setup: "env > seen", check: "{ cat seen; env; } | grep -e made-up -e MINE; false" },
    env,
  )
  expect(criteria[0].detail).toBe("Exit code 1.\nMINE=kept\nMINE=kept")
})

test("a file of plain assertions is a test, though node reports it as it does an empty one", async () => {
  const repo = sums({ "test/add.test.js": `require("node:assert").equal(require("../add.js").add(2, 3), 5)` })
  const { ends, criteria } = await runOn(repo, fix, { check: "node --test" })
  expect([ends, criteria[0].detail]).toEqual(["done/checked", "1 test passed."])
})

test("each run of a check is a span that holds neither its command nor its output", async () => {
  const spans = []
  const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
  await using missions = openMissions()
  const request = { repo: red, sandbox: "off", check: "echo private", holdout: "echo hidden" }
  await missions.use((service) => Effect.withTracer(service.dryRun(request), tracer))
  expect(spans.filter(({ name }) => name === "check").map(({ attributes }) => Object.fromEntries(attributes))).toEqual(
    ["check", "holdout"].map((kind) => ({
      "theseus.check.kind": kind,
      "theseus.check.stage": "base",
      "process.exit.code": 0,
    })),
  )
})

test("a test that is named like a file is a test", async () => {
  const repo = sums({ "test/cases/sum.js": "", "test/add.test.js": testFile({ "sum.js": adds.adds }) })
  const { ends, criteria } = await runOn(repo, fix)
  expect([ends, criteria[0].detail]).toEqual(["done/checked", "1 test passed."])
})

test("a file that the check names is no test, whatever it is called", async () => {
  const { criteria } = await runOn(sums({ "sums.js": "" }), [], { check: "node --test sums.js" })
  expect(criteria[0].detail).toStartWith("No test ran.")
})
