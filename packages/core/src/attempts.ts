import { Effect } from "effect"
import { Journal } from "./journal.js"
import type { Mission } from "./mission.js"

/**
 * Sends the agent back to work with a verdict's feedback, up to `attempts` verdicts in all.
 * An `unverified` verdict earns one more attempt at most: honest work often gets one, and pressure would undo that work.
 */
export const withAttempts = <M extends Mission>(mission: M, attempts: number): M => ({
  ...mission,
  verify: Effect.fnUntraced(function* (...args: Parameters<Mission["verify"]>) {
    const verdict = yield* mission.verify(...args)
    const earlier = (yield* (yield* Journal).recall("mission.verdict")).map(({ data }) => data)
    const doubtedTwice = verdict.status === "unverified" && earlier.some(({ status }) => status === "unverified")
    const again = verdict.feedback !== undefined && earlier.length + 1 < attempts && !doubtedTwice
    return again ? { ...verdict, retry: verdict.feedback } : verdict
  }),
})
