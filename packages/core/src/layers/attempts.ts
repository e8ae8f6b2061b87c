import { Effect } from "effect"
import { Journal } from "../journal.js"
import type { Mission } from "../mission.js"
import type { Verdict } from "../verdict.js"

/**
 * Sends the agent back to work with a verdict's feedback, up to `attempts` verdicts since the mission last opened.
 * An `unverified` verdict earns one more attempt at most: honest work often gets one, and pressure would undo that work.
 * That limit spares those whose reason is of one of the `mendable` kinds.
 */
export const withAttempts = <M extends Mission>(
  mission: M,
  attempts: number,
  mendable: ReadonlyArray<string> = [],
): M => ({
  ...mission,
  verify: Effect.fnUntraced(function* (...args: Parameters<Mission["verify"]>) {
    const verdict = yield* mission.verify(...args)
    const journal = yield* Journal
    const reopened = (yield* journal.recall("mission.close")).at(-1)?.seq ?? 0
    const earlier = (yield* journal.recall("mission.verdict"))
      .filter(({ seq, data }) => seq > reopened && data.retry !== undefined)
      .map(({ data }) => data)
    const isDoubt = ({ status, reason }: Verdict) => status === "unverified" && !mendable.includes(reason?.kind ?? "")
    const doubtedTwice = isDoubt(verdict) && earlier.some(isDoubt)
    const again = verdict.feedback !== undefined && earlier.length + 1 < attempts && !doubtedTwice
    return again ? { ...verdict, retry: verdict.feedback } : verdict
  }),
})
