import { project } from "./real-runner.js"

const head = `const { test, describe, it } = require("node:test")\n`
const reads = project("node", {
  "test/a.test.js": `${head}
test("adds # one", () => console.log("ok 9 - noise"))
test("fails", () => { throw new Error("ok 1 - no") })
test("skipped", { skip: true }, () => {})
test("todo", { todo: "later" }, () => { throw new Error("x") })
describe("suite", () => { it("inner", () => {}); describe("deep", () => it("bad", () => { throw new Error("x") })) })`,
  "test/unloadable.test.js": `require("./missing")`,
  "test/exits.test.js": `${head}process.exit(0)\ntest("never", () => {})`,
  "more/parent.js": `${head}test("parent", (t) => t.test("child", () => {}))`,
  "more/suite.js": `${head}describe("suite", () => { throw new Error("x") })`,
})

for (const reporter of ["tap", "spec"]) {
  const node = `node --test --test-reporter=${reporter}`
  reads(`${reporter}: tells tests from skips, suites and files`, `${node} test/*.js`, {
    passed: 2,
    failed: 2,
    passedNames: ["adds # one", "suite > inner"],
    failedNames: ["fails", "suite > deep > bad"],
    broken: ["test/unloadable.test.js"],
    hollow: ["test/exits.test.js"],
  })
  reads(
    `${reporter}: two runs add up, and a test with subtests is a test`,
    `${node} more/parent.js && ${node} more/parent.js`,
    {
      passed: 4,
      passedNames: ["parent > child", "parent", "parent > child", "parent"],
    },
  )
  reads(`${reporter}: a suite that throws is broken`, `${node} more/suite.js`, { broken: ["suite"] })
  reads(`${reporter}: the totals survive tail`, `${node} more/parent.js | tail -8`, { passed: 2 })
}
reads("a missing file is an empty report", "node --test missing.js", {})
reads("a script that is no test gives no report", `node -e 'console.log("ok 1 - fine")'`, undefined)
