import { jestStyleProject } from "./jest-style-project.js"
import { project } from "./real-runner.js"

const reads = project("vitest", {
  ...jestStyleProject,
  "empty.test.js": "",
  "stray.test.js": `test("stray", async () => { Promise.reject(new Error("x")); await new Promise((done) => setTimeout(done)) })`,
})

const vitest = "vitest run --globals --maxWorkers=1"
const failedNames = ["a.test.js > fails", "a.test.js > suite > deep > bad"]
reads("gives counts and the failures", `${vitest} a.test good unloadable exits`, {
  passed: 3,
  failed: 2,
  failedNames,
  broken: ["unloadable.test.js", "exits.test.js"],
})
reads("the verbose reporter gives every name", `${vitest} --reporter=verbose a.test`, {
  passed: 2,
  failed: 2,
  passedNames: ["a.test.js > adds", "a.test.js > suite > inner"],
  failedNames,
})
reads("a file with no tests is hollow", `${vitest} --passWithNoTests empty`, { hollow: ["empty.test.js"] })
reads("an unhandled error is broken", `${vitest} stray`, { passed: 1, broken: ["an error outside any test"] })
reads("the totals survive tail", `${vitest} good | tail -5`, { passed: 1 })
reads("a filter that matches nothing is an empty report", `${vitest} --passWithNoTests missing`, {})
