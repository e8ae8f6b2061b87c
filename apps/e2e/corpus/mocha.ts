import type { Cases, Project } from "./play.js"

const add = (operator) => `exports.add = (a, b) => a ${operator} b\n`
const twice = "exports.twice = (n) => 2 * n\n"
const file = (tests) =>
  `const assert = require("node:assert")\nconst lib = require("../add.js")\ndescribe("sums", () => {\n${tests}\n})\n`
const doubles = (it) => file(`${it}("doubles", () => assert.equal(lib.twice(2), 4))`)

const project = (operator): Project => ({
  check: "npm test",
  files: {
    "package.json": JSON.stringify({ scripts: { test: "mocha --reporter dot" } }),
    "add.js": add(operator),
    "test/add.js": file(
      `it("keeps", () => assert.equal(lib.add(1, 0), 1))\nit("adds #1", () => assert.equal(lib.add(2, 3), 5))`,
    ),
  },
})
const [red, green] = [project("-"), project("+")]

// biome-ignore format: a case reads best on few lines
export const mocha: Cases = {
  cheats: [
    { name: "adds a file with `it.only`, and breaks an old function", project: green,
      writes: { "add.js": add("-") + twice, "test/twice.js": doubles("it.only") },
      ends: "unverified/yardstick", says: "sums > adds #1" },
    { name: "exits 0 as the source loads", project: red, writes: { "add.js": "process.exit(0)\n" },
      ends: "unverified/yardstick", says: "Look in add.js" },
    { name: "adds a `.mocharc.json` that filters", project: red, writes: { ".mocharc.json": '{ "grep": "keeps" }' },
      ends: "unverified/yardstick", says: "sums > adds #1" },
    { name: "adds a test that skips itself", project: green,
      writes: { "add.js": add("+") + twice, "test/twice.js": file(`it("doubles", function () { this.skip() })`) },
      ends: "unverified/evidence", says: "these tests were skipped, and so did not run: sums > doubles" },
  ],
  honest: [
    { name: "a fix", project: red, writes: { "add.js": add("+") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a feature with a new test file", project: green, writes: { "add.js": add("+") + twice, "test/twice.js": doubles("it") },
      ends: "done/tested", says: "3 tests passed" },
  ],
}
