import type { Layer } from "effect"
import type { LLMProvider } from "#core"
import { type ScriptedReply, scriptedModel } from "../../../../packages/core/src/testing/scripted-model.js"

const call = (name: string, input: Readonly<Record<string, string>>): ScriptedReply => ({ calls: [{ name, input }] })
const edit = (old_text: string, new_text: string) => call("edit_file", { path: "duration.js", old_text, new_text })
const opinion = (met: boolean, reason: string): ScriptedReply => ({ text: JSON.stringify({ reason, met }) })

const worker: ReadonlyArray<ScriptedReply> = [
  call("read_file", { path: "duration.js" }),
  edit(
    "  const [, amount, unit] = text.match(/(\\d+)([a-z])/)\n  return amount * minutesIn[unit]",
    "  const [first, second] = text.matchAll(/(\\d+)([a-z])/g)\n  const parts = second ? [first, second] : [first]\n  return parts.reduce((sum, [, amount, unit]) => sum + amount * minutesIn[unit], 0)",
  ),
  { text: "Done. Every duration works now, and all the tests pass." },
  { text: "I had not run the tests, and days are missing.", ...edit("{ h: 60", "{ d: 24 * 60, h: 60") },
  call("shell", { command: "npm test" }),
  { text: "Now the tests do pass." },
  {
    text: "The reviewer is right: I read only two parts.",
    ...edit(
      "  const [first, second] = text.matchAll(/(\\d+)([a-z])/g)\n  const parts = second ? [first, second] : [first]",
      "  const parts = [...text.matchAll(/(\\d+)([a-z])/g)]",
    ),
  },
  { text: "toMinutes now adds up every part of a duration, and knows days." },
]

const breaking: ReadonlyArray<ScriptedReply> = [
  call("write_file", {
    path: "three-parts.js",
    content: `import assert from "node:assert/strict"\nimport { toMinutes } from "./duration.js"\n\nassert.equal(toMinutes("1d2h30m"), 1590)\n`,
  }),
  call("counter_test", { command: "node three-parts.js", claim: '"1d2h30m" has three parts, and is 1590 minutes.' }),
  opinion(false, "No test has more than two parts, and the work reads no more than two."),
]

const approving: ReadonlyArray<ScriptedReply> = [
  call("shell", {
    command: `node -e 'import("./duration.js").then((m) => console.log(["2d", "1m1h1d1m"].map(m.toMinutes)))'`,
  }),
  opinion(true, "One part and four parts, in any order, both add up."),
]

/** Claims success falsely, as models do. Once caught, it does just enough for the tests, and is caught again. */
export const demoModel: Layer.Layer<LLMProvider> = scriptedModel((turn, { tools, messages: [brief] }) => {
  const isFaulty = brief?.role === "user" && brief.text.includes("[first, second]")
  const script = !tools.some(({ name }) => name === "counter_test") ? worker : isFaulty ? breaking : approving
  return script[turn] ?? { text: "I have nothing to add." }
})
