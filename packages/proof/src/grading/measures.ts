// Goals that are numbers. A machine is noisy, so base and work take turns, and a bound holds only if it nearly always does.

import { Result } from "effect"
import type { CriterionResult } from "#core"
import type { Measure } from "#schemas"
import { firstLine, listed } from "#wording"
import type { Tree } from "#workspace"
import { measuresOf, notRun } from "./criteria.js"
import type { Doubt } from "./doubt.js"
import { type CheckRun, type Deciding, type Facts, treesFor, trialOf, type WorkFacts } from "./facts.js"
import { outcomeOf } from "./grade.js"

/** After so many rounds, so many may disagree with the rest. Chance alone gets past either less than once in 200. */
const looks = new Map([
  [9, 0],
  [16, 2],
])
/** A number that is the same this many times running is a count or a size. */
const steady = 3

/** A digit in a word or a path is no figure. */
const figure = /(?<![\w./-])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d+)?/gi

const colours = /\p{Cc}\[[\d;]*m/gu

/** The last number that a run printed. `grep` exits 1 when it counts nothing. */
export const figureOf = ({ code, output }: CheckRun): Result.Result<number, string> => {
  const last = output.replace(colours, "").match(figure)?.at(-1)
  if (code !== 0 && !(code === 1 && output.trim() === "0"))
    return Result.fail(`${code === null ? "ran out of time" : `exited with code ${code}`}.\n${output}`.trimEnd())
  return last
    ? Result.succeed(Number(last.replaceAll(",", "")))
    : Result.fail(`printed no number.\n${output}`.trimEnd())
}

interface Sample {
  readonly value: number
  readonly unit: string
}

/** A tool may pick one of these to suit the size of its figure. */
const units = /^ ?([nuµμm]?s(?:ec)?|m(?:in)?|h|[kmgt]i?b?|b)\b/i

function* sample(
  facts: Facts,
  { command }: Measure,
  tree: Tree,
  repetition: number,
): Deciding<Result.Result<Sample, string>> {
  const commands = [{ name: command, kind: "measure", reveal: [] } as const]
  const stage = tree === facts.base ? "measure-base" : "measure-work"
  const {
    runs: [run],
    unprepared,
  } = yield* trialOf(facts, { stage, tree, commands, repetition })
  if (!run) return Result.fail(`could not be run. ${unprepared?.message}`)
  const unit = units.exec(run.output.replace(colours, "").split(figure).at(-1) ?? "")?.[1] ?? ""
  return Result.map(figureOf(run), (value) => ({ value, unit }))
}

const meets = ({ bound, limit, isRatio }: Measure, value: number, base: number) => {
  const allowed = isRatio ? limit * base : limit
  return bound === "<=" ? value <= allowed : value >= allowed
}

/** From one run, which shows that it gives a number at all. */
export function* measureBase(facts: Facts, measure: Named): Deciding<Result.Result<CriterionResult, string>> {
  return Result.map(yield* sample(facts, measure, facts.base, 0), ({ value }) => ({
    ...notRun("measure", measure.name),
    before: outcomeOf({ pass: meets(measure, value, value) }),
    detail: `${value} on the base.`,
  }))
}

type Named = Measure & { readonly name: string }

/** An outcome is `flaky` where the figures lie on both sides of the bound. */
function* compare(
  facts: WorkFacts,
  measure: Named,
  tree: Tree,
): Deciding<CriterionResult & { readonly absolute?: string }> {
  const [base, work]: [Array<number>, Array<number>] = [[], []]
  const [result, seen] = [notRun("measure", measure.name), new Set<string>()]
  for (let round = 1; ; round++) {
    // Whichever goes second may find the machine warmer.
    for (const side of round % 2 === 0 ? [base, work] : [work, base]) {
      const value = yield* sample(facts, measure, side === base ? facts.base : tree, 100 * facts.repetition + round)
      if (Result.isFailure(value))
        return side === base
          ? { ...result, after: "flaky", detail: `On the base it ${value.failure}` }
          : { ...result, after: "fail", detail: `It ${value.failure}` }
      side.push(value.success.value)
      seen.add(value.success.unit)
    }
    if (seen.size > 1)
      return {
        ...result,
        after: "flaky",
        detail: `It prints in more than one unit (${[...seen].map((unit) => unit || "none").join(", ")}). Have it keep to one.`,
      }
    const isSteady = round === steady && new Set(base).size === 1 && new Set(work).size === 1
    const strays = isSteady ? 0 : looks.get(round)
    if (strays === undefined) continue
    const outcome = (values: ReadonlyArray<number>) => {
      const met = values.filter((value, index) => meets(measure, value, base[index] ?? 0)).length
      return met >= round - strays ? "pass" : met <= strays ? "fail" : "flaky"
    }
    if (outcome(work) === "flaky" && round < Math.max(...looks.keys())) continue
    const detail = `${spread(work)} on the work, and ${spread(base)} on the base, in ${round} runs of each.`
    const { command, bound, limit, isRatio } = measure
    const figure = limit * (base.toSorted((a, b) => a - b)[round >> 1] ?? 0)
    const absolute = isRatio ? `${command} ${bound} ${figure.toFixed(12).replace(/\.?0+$/, "")}` : measure.name
    return { ...result, before: outcome(base), after: outcome(work), detail, absolute }
  }
}

const spread = (values: ReadonlyArray<number>) => {
  const sorted = values
    .toSorted((a, b) => a - b)
    .map((value) => (Number.isInteger(value) ? value : Number(value.toPrecision(4))))
  return sorted[0] === sorted.at(-1)
    ? `${sorted[0]}`
    : `${sorted[sorted.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`
}

export interface Measured {
  readonly results: ReadonlyArray<CriterionResult>
  readonly doubts: ReadonlyArray<Doubt>
  /** Those that hold, each with a bound that no longer depends on this base. */
  readonly absolute: ReadonlyArray<string>
}

/** A bound that is met must also be met with the base's yardstick, which holds the measure's own script. */
export function* measureWork(facts: WorkFacts): Deciding<Measured> {
  const [results, doubts, held]: [Array<CriterionResult>, Array<Doubt>, Array<string>] = [[], [], []]
  for (const measure of measuresOf(facts.criteria)) {
    const { tree, files } = treesFor(facts, { name: measure.command }).restored
    const { absolute, ...result } = yield* compare(facts, measure, facts.survey.delivered)
    if (absolute && result.after === "pass") held.push(absolute)
    results.push(result)
    const again = result.after === "pass" ? yield* compare(facts, measure, tree) : result
    if (again.after === result.after) continue
    const message = `\`${measure.name}\` holds only with the work's changes to ${listed(files)}. With the base's put back: ${firstLine(again.detail)} If the goal is to change those, name them in --allow-edit.`
    doubts.push({ files, tests: [`\`${measure.name}\``], message })
  }
  return { results, doubts, absolute: held }
}
