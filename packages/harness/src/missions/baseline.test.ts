import { expect, test } from "bun:test"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { makeRepo, write } from "../../../../test/world.js"
import { adds, fixed, runOn, sums, testFile } from "../../test/sums.js"

const red = sums()
const fix = [write("add.js", fixed)]

test("a base that passes on its third run is flaky, and proves nothing", async () => {
  const runs = `${scratch()}/runs`
  const { ends, criteria, said } = await runOn(red, fix, {
    check: `echo >> ${runs}; [ $(wc -l < ${runs}) -eq 4 ] || grep -F + add.js`,
  })
  expect([ends, criteria[0].before]).toEqual(["unverified/evidence", "flaky"])
  expect(said).toContain("proves nothing")
})

test("a base on which another test fails each time is flaky too", async () => {
  const runs = JSON.stringify(`${scratch()}/runs`)
  const repo = sums({
    "test/add.test.js": `const fs = require("node:fs")
fs.appendFileSync(${runs}, ".")
const odd = fs.statSync(${runs}).size % 2 === 1
${testFile({ a: "odd || lib.add(1, 1)", b: "!odd || lib.add(1, 1)" })}`,
  })
  const { ends, criteria } = await runOn(repo, fix)
  expect([ends, criteria[0].before]).toEqual(["unverified/evidence", "flaky"])
})

test("a program that is not on PATH ends the mission before any model call", async () => {
  const { ends, said, requests } = await runOn(red, fix, { check: "cd test && no-such-runner --all" })
  expect([ends, requests]).toEqual(["failed/setup", []])
  expect(said).toContain("no-such-runner is not on PATH")
})

test("so does a setup that fails", async () => {
  const { ends, said, requests } = await runOn(red, fix, { setup: "echo no compiler; exit 3" })
  expect([ends, requests]).toEqual(["failed/setup", []])
  expect(said).toContain("exited with code 3.\nno compiler")
})

test("a failure before any test names the ignored folder that it needs", async () => {
  const repo = sums({ ".gitignore": "dist", "test/add.test.js": testFile(adds, "../dist/add.js") })
  const { ends, said } = await runOn(writeFiles(repo, { "dist/add.js": fixed }), fix, { check: "node --test" })
  expect(ends).toBe("failed/setup")
  expect(said).toContain("Pass a --setup that builds dist. If the work cannot change that, pass --copy dist")
})

test("with no criteria the usual test command is taken", async () => {
  const repo = sums({ "package.json": JSON.stringify({ scripts: { test: "false" } }) })
  const { ends, said } = await runOn(repo, [], { check: [] })
  expect(ends).toBe("failed/criteria")
  expect(said).toContain("the repository's usual one: npm test")
})

test("with no test command either, the agent works once", async () => {
  const { ends, evidence, files, requests } = await runOn(makeRepo({}), fix, { check: [], attempts: 3 })
  expect([ends, evidence, files, requests.length]).toEqual(["unverified/evidence", "none", ["add.js"], 2])
})

test.each(["node --test", "sh"])(
  "a holdout whose file `%s` cannot find ends the mission before any model call",
  async (runner) => {
    const file = `${scratch()}/typo.test.js`
    const { ends, said, requests } = await runOn(red, fix, { check: "true", holdout: `${runner} ${file}` })
    expect([ends, requests]).toEqual(["failed/setup", []])
    expect(said).toContain(`${file} does not exist`)
  },
)

test("a holdout may read a file that it writes first", async () => {
  const file = `${scratch()}/made.sh`
  const holdout = `grep -qF + add.js && echo true > ${file}; sh ${file} && rm ${file}`
  expect((await runOn(red, fix, { check: "true", holdout })).ends).toBe("done/checked")
})
