import type { CapsuleEvent, CoreEvent, Usage } from "#core"
import type { Outline } from "#schemas"

// The daemon folds a mission's past with this, and the page carries on from there as events arrive.

const mostPoints = 120

const plus = (total: Usage | undefined, more: Usage): Usage =>
  total === undefined
    ? more
    : {
        steps: total.steps + more.steps,
        inputTokens: total.inputTokens + more.inputTokens,
        outputTokens: total.outputTokens + more.outputTokens,
        cachedTokens: total.cachedTokens + more.cachedTokens,
        costUsd: total.costUsd === null || more.costUsd === null ? null : total.costUsd + more.costUsd,
      }

/** Totals lose nothing but detail by being thinned, so long as the last one stays. */
const thin = (totals: ReadonlyArray<Usage>): ReadonlyArray<Usage> => {
  const stride = Math.ceil(totals.length / mostPoints)
  return totals.filter((_, index) => (totals.length - 1 - index) % stride === 0)
}

export const extend = (outline: Outline, events: ReadonlyArray<CapsuleEvent>): Outline => {
  let { budget, continued, outputs, verdicts } = outline
  let spending = [...outline.spending]
  for (const { type, data, seq } of events as ReadonlyArray<CoreEvent>) {
    if (type === "mission.open") budget = data.budget
    if (type === "mission.command" && data.command.type === "continue") [continued, spending] = [true, []]
    if (type === "model.reply") spending.push(plus(spending.at(-1), { ...data.usage, steps: data.apart ? 0 : 1 }))
    if (type === "mission.verdict") verdicts = [...verdicts, seq]
    if (type === "criterion.result") {
      const { name, kind, phase, detail, output = "" } = data
      const others = outputs.filter((one) => one.name !== name || one.kind !== kind || one.phase !== phase)
      outputs = [...others, { name, kind, phase, text: `${detail}\n${output}`.trim() }]
    }
    if (type === "model.usage") spending.push(plus(spending.at(-1), data))
  }
  return { budget, continued, spending, verdicts, outputs, events: [...outline.events, ...events] }
}

export const outlineOf = (events: ReadonlyArray<CapsuleEvent>, last: number): Outline => {
  const whole = extend({ budget: null, continued: false, spending: [], verdicts: [], outputs: [], events: [] }, events)
  return { ...whole, spending: thin(whole.spending), events: events.slice(-last) }
}

/** Whether a log that ends in this event is that of an ended mission. */
export const isEnding = (event: Pick<CapsuleEvent, "type"> | undefined): boolean =>
  event?.type === "mission.close" || event?.type === "mission.review"
