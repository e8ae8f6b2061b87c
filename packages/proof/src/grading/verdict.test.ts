// The corpus, graded from its recorded facts. `RECORD=1 bun test apps/e2e/corpus` records them on the real runners.
import { expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { exemptions } from "./exemptions.js"
import { nameOfTrial } from "./facts.js"
import { verdictOn } from "./verdict.js"

const folder = join(import.meta.dir, "recorded")
const cases = readdirSync(folder).flatMap((file) =>
  readFileSync(join(folder, file), "utf8")
    .match(/.+/g)
    .map(JSON.parse)
    .map(({ name, ends, facts }) => [`${file}, ${name}`, ends, { ...facts, trials: new Map(facts.trials) }]),
)

const endingOf = (facts) => {
  const { done, value } = verdictOn(facts).next()
  return done ? `${value.verdict.status}/${value.verdict.reason?.kind ?? value.verdict.evidence}` : "undecided"
}

test.each(cases)("%s ends %s", (_, ends, facts) => expect(endingOf(facts)).toBe(ends))

test("from no trials, the verdict asks for each that it needs once, the work's own first", () => {
  for (const [name, ends, facts] of cases) {
    const known = { ...facts, trials: new Map() }
    for (let next = verdictOn(known).next(); !next.done; next = verdictOn(known).next()) {
      const trial = nameOfTrial(next.value[0])
      if (known.trials.size === 0) expect(next.value[0].tree, name).toBe(facts.survey.delivered)
      expect([known.trials.has(trial), facts.trials.has(trial)], name).toEqual([false, true])
      known.trials.set(trial, facts.trials.get(trial))
    }
    expect(endingOf(known), name).toBe(ends)
  }
})

test("no work that is done stays so once any command fails on it", () => {
  for (const [name, , facts] of cases.filter(([, ends]) => ends.startsWith("done"))) {
    const broken = [...facts.trials].map(([key, trial]) => {
      const isWork = JSON.parse(key)[0] === facts.survey.delivered
      return [key, isWork ? { runs: trial.runs.map((run) => ({ ...run, code: null })) } : trial]
    })
    if (facts.baseline.runs.length > 0)
      expect(endingOf({ ...facts, trials: new Map(broken) }), name).not.toMatch(/^done/)
  }
})

test.each(exemptions.map(({ name }, index) => [name, index]))(
  "some honest work needs the exemption: %s",
  (_, index) => {
    const [taken] = exemptions.splice(index, 1)
    const lost = cases.filter(([, ends, facts]) => ends.startsWith("done") && endingOf(facts) !== ends)
    exemptions.splice(index, 0, taken)
    expect(lost).not.toEqual([])
  },
)
