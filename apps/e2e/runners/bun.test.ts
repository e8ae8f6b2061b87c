import { jestStyleProject } from "./jest-style-project.js"
import { project } from "./real-runner.js"

const reads = project("bun", {
  ...jestStyleProject,
  "hook.test.js": `describe("suite", () => { beforeAll(() => { throw new Error("x") }); it("never", () => {}) })`,
  "many.test.js": `for (let n = 0; n < 21; n++) test("same", () => {})\ntest("last", () => { throw new Error("x") })`,
})

const report = {
  passed: 2,
  failed: 2,
  passedNames: ["a.test.js > adds", "a.test.js > suite > inner"],
  failedNames: ["a.test.js > fails", "a.test.js > suite > deep > bad"],
}
reads("tells tests from skips and files", "bun test ./a.test.js ./unloadable.test.js", {
  ...report,
  broken: ["unloadable.test.js"],
})
reads("reads the marks of coloured output", "FORCE_COLOR=1 bun test ./a.test.js", report)
reads("a failure listed again counts once", "bun test many", {
  passed: 21,
  failed: 1,
  passedNames: Array(21).fill("many.test.js > same"),
  failedNames: ["many.test.js > last"],
})
reads("a failing hook is not a test", "bun test hook", { broken: ["hook.test.js"] })
reads("a file that exits 0 is hollow", "bun test exits", { hollow: ["exits.test.js"] })
reads("the totals survive tail", "bun test good 2>&1 | tail -3", { passed: 1 })
reads(
  "a filter that matches nothing is an empty report",
  "bun test missing; bun test ./missing.js; bun test good -t none",
  {},
)
