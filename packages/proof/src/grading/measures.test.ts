import { expect, test } from "bun:test"
import { Result } from "effect"
import { nameOfTrial } from "./facts.js"
import { figureOf, measureWork } from "./measures.js"

test.each([
  ["1234 dist/app2.js", 0, 1234],
  ["took 1.5s", 0, 1.5],
  ["TOTAL 120 6 \x1b[32m95%\x1b[0m", 0, 95],
  ["1,234,567 bytes", 0, 1234567],
  ["a=1, b=-2.5e-3\r\n", 0, -0.0025],
  [".25", 0, 0.25],
  ["0", 1, 0],
  ["failed on line 3", 1, undefined],
  ["nothing", 0, undefined],
])("the figure in %j, after exit code %d, is %p", (output, code, figure) =>
  expect(Result.getOrUndefined(figureOf({ output, code }))).toBe(figure),
)

/** The outcome on the work, where each run prints what `draw` gives for its tree. */
const outcomeOf = (bound, draw) => {
  const survey = { delivered: "work", trees: { restored: { tree: "work", files: [] } } }
  const facts = { criteria: { measure: [`time ${bound}`] }, base: "base", survey, repetition: 0, trials: new Map() }
  while (true) {
    const { done, value } = measureWork(facts).next()
    if (done) return value.results[0].after
    for (const spec of value) facts.trials.set(nameOfTrial(spec), { runs: [{ code: 0, output: `${draw(spec.tree)}` }] })
  }
}

let seed = 1
const random = () => {
  seed = (seed * 48271) % 2147483647
  return seed / 2147483647
}
/** A third of noise, and now and then a run that takes three times as long. */
const noisy = (millis) => millis * (1 + random() / 3) * (random() < 0.05 ? 3 : 1)
const passes = (bound, work) =>
  Array.from({ length: 200 }, () => outcomeOf(bound, (tree) => noisy(tree === "work" ? work : 100))).filter(
    (one) => one === "pass",
  ).length

test("on a noisy machine no change never meets a bound, and a real one nearly always does", () => {
  expect(passes("<= 0.95x", 100)).toBe(0)
  expect(passes("<= 0.75x", 50)).toBeGreaterThan(180)
  expect(passes(">= 1.05x", 100)).toBe(0)
})
