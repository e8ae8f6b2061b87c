import { DateTime, Effect } from "effect"
import type { Journal } from "../journal.js"

const first = 5000
const longest = 600_000

/** When to try again: twice as late for each wait since the mission last got anywhere. */
export const nextTry = Effect.fnUntraced(function* ({ recall }: Journal): Effect.fn.Return<string> {
  const progress = [yield* recall("model.reply"), yield* recall("mission.verdict")].map((all) => all.at(-1)?.seq ?? 0)
  const waits = (yield* recall("mission.wait")).filter(({ seq, data }) => data.until && seq > Math.max(...progress))
  return DateTime.formatIso(DateTime.addDuration(yield* DateTime.now, Math.min(longest, first * 2 ** waits.length)))
})
