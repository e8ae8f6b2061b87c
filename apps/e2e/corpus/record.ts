// Keeps the facts behind each ending of the corpus, so that the quick tests can grade them with no runner.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { baselineOf, digestOf, nameOfTrial, verdictOn } from "../../../packages/proof/src/unlisted.js"
import { git } from "../../../test/world.js"

/** From a mission's export. */
export const recordFacts = ({ language, kind, name, ends }, exported) => {
  const all = (type) => exported.filter((line) => line.type === type).map(({ data }) => data)
  const content = (id) => JSON.parse(Buffer.from(exported.find(({ artifact }) => artifact === id).base64, "base64"))
  const [[{ spec }], [opened], [kept]] = [all("mission.open"), all("mission.baseline"), all("proof.survey")]
  if (!kept) return

  const { check, holdout, holdoutFiles, judge, rules, require, knownFailing } = spec
  const withoutOutput = (trial) => ({
    ...trial,
    runs: trial.runs.map((run) => ({ ...run, output: "", failures: undefined })),
  })
  const facts = {
    criteria: { check, holdout, holdoutFiles, judge, rules, require, knownFailing },
    base: git(spec.root, "rev-parse", `${spec.base}^{tree}`),
    baseline: withoutOutput(content(opened.opened.baseline)),
    survey: content(kept.artifact),
    repetition: 0,
    opinions: all("mission.verdict")[0].criteria.filter(({ kind }) => kind === "judge"),
    trials: new Map(),
  }
  const trialOf = (name) => all("proof.trial").find(({ key }) => key.startsWith(digestOf(name)))
  for (const question of [() => baselineOf(facts, []), () => verdictOn(facts)]) {
    for (let next = question().next(); !next.done; next = question().next())
      for (const name of next.value.map(nameOfTrial))
        facts.trials.set(name, withoutOutput(content(trialOf(name).artifact)))
  }

  const file = join(import.meta.dir, `../../../packages/proof/src/grading/recorded/${language.toLowerCase()}.jsonl`)
  mkdirSync(dirname(file), { recursive: true })
  const others = readFileSync(file, { encoding: "utf8", flag: "a+" }).match(/.+/g) ?? []
  const line = JSON.stringify({ name: `${kind}: ${name}`, ends, facts: { ...facts, trials: [...facts.trials] } })
  const lines = [...others.filter((other) => JSON.parse(other).name !== `${kind}: ${name}`), line]
  writeFileSync(file, `${lines.sort().join("\n")}\n`)
}
