import { jestStyleProject } from "./jest-style-project.js"
import { project } from "./real-runner.js"

const reads = project("jest", jestStyleProject)

const failedNames = ["a.test.js > fails", "a.test.js > suite > deep > bad"]
reads("several files give counts and the failures", "jest -i a.test good unloadable", {
  passed: 3,
  failed: 2,
  failedNames,
  broken: ["unloadable.test.js"],
})
reads("one file gives every name, in colour too", "FORCE_COLOR=1 jest a.test", {
  passed: 2,
  failed: 2,
  passedNames: ["a.test.js > adds", "a.test.js > suite > inner"],
  failedNames,
})
reads("an exit is not a pass", "jest exits", { broken: ["a call of process.exit"] })
reads("the totals survive tail", "jest good 2>&1 | tail -5", { passed: 1 })
reads("a filter that matches nothing is an empty report", "jest missing --passWithNoTests; jest good -t none", {})
