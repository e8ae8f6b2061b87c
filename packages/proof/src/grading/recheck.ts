import type { CriterionResult } from "#core"
import type { TriedProbe } from "#schemas"
import { type CheckedWork, checkWork } from "./checked-work.js"
import { together } from "./doubt.js"
import type { Deciding, WorkFacts } from "./facts.js"
import { type Measured, measureWork } from "./measures.js"
import { tryAgain } from "./probes.js"
export interface Rechecked extends CheckedWork {
  readonly measures: ReadonlyArray<CriterionResult>
  readonly absolute: Measured["absolute"]
  readonly probes: ReadonlyArray<TriedProbe>
}

/** All of a verdict that runs alone decide, with the probes that a challenger once offered. */
export function* recheck(facts: WorkFacts, offered: ReadonlyArray<TriedProbe>): Deciding<Rechecked> {
  const checked = yield* checkWork(facts)
  const probes: Array<TriedProbe> = []
  for (const probe of offered) probes.push(yield* tryAgain(facts, probe))
  const { results, doubts, absolute } = yield* measureWork(facts)
  return {
    ...checked,
    probes,
    measures: results,
    absolute,
    doubt: together([...(checked.doubt ? [checked.doubt] : []), ...doubts]),
  }
}
