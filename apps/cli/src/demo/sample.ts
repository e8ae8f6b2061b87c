/** A small project with two real faults: `toMinutes` reads only the first part of a duration, and knows no days. */
export const sampleFiles: Readonly<Record<string, string>> = {
  "package.json": `{
  "name": "durations",
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  "duration.js": `const minutesIn = { h: 60, m: 1 }

export function toMinutes(text) {
  const [, amount, unit] = text.match(/(\\d+)([a-z])/)
  return amount * minutesIn[unit]
}
`,
  "duration.test.js": `import assert from "node:assert/strict"
import { test } from "node:test"
import { toMinutes } from "./duration.js"

test("one part", () => assert.equal(toMinutes("2h"), 120))
test("several parts", () => assert.equal(toMinutes("1h30m"), 90))
test("days", () => assert.equal(toMinutes("1d2h"), 1560))
`,
}

export const sampleGoal = 'Make toMinutes understand durations such as "1h30m" and "1d2h", with any number of parts'
