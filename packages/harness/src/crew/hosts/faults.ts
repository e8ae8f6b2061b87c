import { Clock, Effect } from "effect"
import { type ModelError, ModelRejected, ModelUnavailable } from "#core"
import type { Host } from "./host.js"

/** Where a host does not say when its limit lifts, it is tried again after this long. */
const quotaGuess = 15 * 60_000

/** A host gives only words, once its own retries have run out. */
const outage =
  /\b(HTTP|status:?|Error:) 5\d\d\b|overloaded|at capacity|high demand|(stream|connection) (disconnected|error|failed|refused)|unable to connect|timed out/i

/** No wait mends these. A plan's limit also speaks of credits, and says when it lifts. */
const unpaid = /quota exceeded\. check your plan|insufficient_quota|out of credits|credit balance|spend cap|\b402\b/i

/** Codex gives the time in this machine's zone, with a date unless it is today's: "Jan 5th, 2027 3:05 PM". */
const timeIn = (why: string, now: number): number => {
  const [, date = new Date(now).toDateString(), time] =
    /try again at (\w+ \d+\w*, \d{4} )?(\d+:\d\d [AP]M)/i.exec(why) ?? []
  // Its seconds are cut off.
  return time ? Date.parse(`${date.replace(/(?<=\d)[a-z]+/, "")} ${time}`) + 60_000 || 0 : 0
}

export const faultOf = (host: Host, why: string, stated: number): Effect.Effect<ModelError> =>
  Effect.map(Clock.currentTimeMillis, (now) => {
    const resetsAt = stated || timeIn(why, now)
    if (resetsAt === 0 && unpaid.test(why))
      return new ModelRejected({
        message: `${host.title}'s account cannot pay. Mend that, then resume. It says: ${why}`,
        billing: true,
      })
    if (resetsAt > 0 || /usage limit|rate.?limit|quota|\b429\b/i.test(why)) {
      const retryAfterMillis = resetsAt > 0 ? Math.max(60_000, resetsAt - now) : quotaGuess
      return new ModelUnavailable({ message: `${host.title} has reached its usage limit: ${why}`, retryAfterMillis })
    }
    if (outage.test(why)) return new ModelUnavailable({ message: `${host.title}'s service is unavailable: ${why}` })
    const message = /not logged in|log ?in again|\/login|authenticat|unauthorized|\b401\b/i.test(why)
      ? `${host.title}'s login failed. Run \`${host.login}\`, and try again. It says: ${why}`
      : `${host.title} failed: ${why}`
    return new ModelRejected({ message })
  })
