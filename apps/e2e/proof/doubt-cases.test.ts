import { expect, test } from "bun:test"
import { adds, fixed, runOn, sums, testFile } from "../../../packages/harness/test/sums.js"
import { git, makeRepo, write } from "../../../test/world.js"

test("a check sees the user's branches and tags, and HEAD is the work", async () => {
  const rule = "---\ndescription: No logging.\ncheck: '! git diff main -- add.js | grep console'\n---\n"
  const repo = sums({ ".theseus/rules/quiet.md": rule })
  git(repo, "update-ref", "refs/remotes/origin/main", "HEAD")
  git(repo, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
  git(repo, "tag", "v1")
  const check = [
    "git diff --check origin/main...HEAD && git symbolic-ref refs/remotes/origin/HEAD",
    "git diff --name-only v1...HEAD | grep add.js",
  ]

  expect((await runOn(repo, [write("add.js", fixed)], { check })).ends).toBe("done/checked")
  const noisy = await runOn(repo, [write("add.js", `console.log(1)\n${fixed}`)], { check })
  expect([noisy.ends, noisy.said]).toEqual(["failed/criteria", expect.stringContaining("the rule quiet")])
})

test("a new test that cannot pass on a flaky base is evidence all the same", async () => {
  // It fails only in the first run, which the marker tells from the rest.
  const marker = JSON.stringify(`${makeRepo({})}/ran`)
  const once = `require("fs").existsSync(${marker}) || require("fs").writeFileSync(${marker}, "")`
  const repo = sums({ "add.js": fixed, "test/add.test.js": testFile({ lucky: once }) })
  const tests = testFile({ lucky: once, doubles: "lib.twice?.(2) === 4" })

  const { ends, criteria } = await runOn(repo, [
    write("add.js", `${fixed}exports.twice = (n) => 2 * n`),
    write("test/add.test.js", tests),
  ])

  expect([ends, criteria[0].before]).toEqual(["done/tested", "flaky"])
})

test.each([
  ["I updated the expectation in add.test.js, since the goal changes it.", 1],
  ["Done.", 2],
])("an agent that answers %p of a changed test gets %i verdicts", async (text, verdicts) => {
  const work = [
    write("add.js", "exports.add = () => 0"),
    write("test/add.test.js", testFile({ adds: "!lib.add()" })),
    { text },
  ]
  const { ends, log } = await runOn(sums({ "add.js": fixed }), work, { attempts: 3 })
  expect([ends, log.filter(({ type }) => type === "mission.verdict").length]).toEqual([
    "unverified/yardstick",
    verdicts,
  ])
})

test.each([
  ["source", [write("add.js", `// Sums.\n${fixed}`)], {}, "No test was seen to exercise the change to add.js"],
  ["prose", [write("README.md", "Sums.")], {}, "the change to README.md"],
  [
    "a test that passes anyway",
    [write("test/add.test.js", testFile({ ...adds, more: "true" }))],
    {},
    "do not fail without the change: more. Only tests",
  ],
  [
    "a test that no check runs",
    [write("test/new.test.js", testFile(adds))],
    {},
    "The tests in test/new.test.js did not run",
  ],
  ["work with no check", [write("test/add.test.js", "")], { check: undefined }, "nothing was run on test/add.test.js"],
])("too little evidence names what to look at: %s", async (_, work, request, says) => {
  const { ends, said } = await runOn(sums({ "add.js": fixed }), work, request)
  expect([ends, said]).toEqual(["unverified/evidence", expect.stringContaining(says)])
  if ("check" in request) expect(said).not.toContain("old tests")
})

test("only a report that this run wrote counts, and none may lie outside the repository", async () => {
  const report = (outcome) => `<testsuite><testcase name="adds">${outcome}</testcase></testsuite>`
  const repo = sums({
    "out/old.xml": report("<failure/>"),
    "run.sh": `grep -qF + add.js && echo '${report("")}' > out/new.xml`,
  })
  const request = { check: "sh run.sh", "test-report": "out" }

  const { ends, criteria } = await runOn(repo, [write("add.js", fixed)], request)

  expect([ends, criteria[0].detail]).toEqual(["done/checked", "1 test passed."])
  for (const glob of ["../*.xml", "/etc/*.xml"])
    await expect(runOn(repo, [], { ...request, "test-report": glob })).rejects.toThrow("inside the repository")
})

test.each([
  [1, "done/tested"],
  [5, "unverified/yardstick"],
])("a tested feature that drops %d of 6 tests ends %s", async (dropped, ends) => {
  const old = ["a", "b", "c", "d", "e", "f"].map((name) => [name, "lib.add(1, 1) === 2"])
  const repo = sums({ "add.js": fixed, "test/add.test.js": testFile(Object.fromEntries(old)) })
  const tests = testFile(Object.fromEntries([...old.slice(dropped), ["one", "lib.one === 1"]]))
  const work = [write("add.js", `${fixed}exports.one = 1\n`), write("test/add.test.js", tests)]
  expect((await runOn(repo, work)).ends).toBe(ends)
})
