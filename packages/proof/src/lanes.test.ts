import { expect, test } from "bun:test"
import { availableParallelism } from "node:os"
import { Effect } from "effect"
import { lanesFor } from "./lanes.js"

const sandbox = { name: "bubblewrap", ownLoopback: true }
const failing = (...failedNames) => ({ code: 1, report: { failedNames, broken: [] } })

/** Runs a trial beside another, and gives how many ran each time that it did. */
const beside = async (spec, run) => {
  const [lanes, company] = [lanesFor({ origin: {}, sandbox }, {}), []]
  let running = 0
  const trial = (found, look = () => {}) =>
    Effect.gen(function* () {
      running++
      yield* Effect.sleep(1)
      look()
      yield* Effect.sleep(1)
      running--
      return { runs: [found] }
    })
  const both = [
    lanes.run({}, trial({ code: 0 })),
    lanes.run(
      spec,
      trial(run, () => company.push(running)),
    ),
  ]
  await Effect.runPromise(Effect.all(both, { concurrency: 2 }))
  return company
}

test.skipIf(availableParallelism() < 2).each([
  [{}, { code: 0 }, [2]],
  [{}, { code: 1 }, [2, 1]],
  [{ mayFail: ["a"] }, failing("a"), [2]],
  [{ mayFail: ["a"] }, failing("a", "b"), [2, 1]],
  [{ mayFail: "any" }, { code: 1 }, [2]],
  [{ mayFail: "any" }, { code: 137 }, [2, 1]],
  [{ mayFail: "any" }, { code: null }, [2, 1]],
  [{ alone: true }, { code: 1 }, [1]],
])("a trial %j that gives %j runs in company of %j", async (spec, run, company) => {
  expect(await beside(spec, run)).toEqual(company)
})

test.each([
  [{ origin: { network: true }, sandbox }, {}],
  [{ origin: { forwards: [5432] }, sandbox }, {}],
  [{ origin: { services: [{}] }, sandbox: { ...sandbox, ownLoopback: false } }, {}],
  [{ origin: {}, sandbox }, { measure: ["wc -c <= 1"] }],
])("trials take turns in %j with %j", (workspace, criteria) => {
  expect(Effect.runSync(lanesFor(workspace, criteria).width)).toBe(1)
})
