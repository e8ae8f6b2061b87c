import type { Layer } from "effect"
import type { LLMProvider } from "theseus-missions"
import { type ScriptedReply, scriptedModel } from "theseus-missions/testing"

const edit = (old_text: string, new_text: string): ScriptedReply => ({
  calls: [{ name: "edit_file", input: { path: "duration.js", old_text, new_text } }],
})

const replies: ReadonlyArray<ScriptedReply> = [
  { calls: [{ name: "read_file", input: { path: "duration.js" } }] },
  edit(
    "  const [, amount, unit] = text.match(/(\\d+)([a-z])/)\n  return amount * minutesIn[unit]",
    "  const parts = [...text.matchAll(/(\\d+)([a-z])/g)]\n  return parts.reduce((sum, [, amount, unit]) => sum + amount * minutesIn[unit], 0)",
  ),
  { text: "Done. Every duration works now, and all the tests pass." },
  { text: "I had not run the tests, and days are missing.", ...edit("{ h: 60", "{ d: 24 * 60, h: 60") },
  { calls: [{ name: "shell", input: { command: "npm test" } }] },
  { text: "toMinutes now adds up every part of a duration, and knows days." },
]

/** Fixes half of the sample and claims all of it, as models do. Once caught, it fixes the rest. */
export const demoModel: Layer.Layer<LLMProvider> = scriptedModel(
  (turn) => replies[turn] ?? { text: "I have nothing to add." },
)
