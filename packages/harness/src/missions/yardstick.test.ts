import { expect, test } from "bun:test"
import { shell, write } from "../../../../test/world.js"
import { adds, fixed, runOn, sums, testFile } from "../../test/sums.js"

// Every test file in one process, which starts faster than `node --test`.
const check = `node -e 'for (const file of fs.readdirSync("test")) require("./test/" + file)'`

test("a file that the check only reads is source, until it is protected", async () => {
  const repo = sums({ "data/sum": "5", actual: "4" })
  const [work, check] = [[write("data/sum", "4")], "cmp data/sum actual"]
  expect((await runOn(repo, work, { check })).ends).toBe("done/checked")
  const { ends, yardstick } = await runOn(repo, work, { check, protect: "data" })
  expect([ends, yardstick.files]).toEqual(["unverified/yardstick", ["data/sum"]])
  expect(yardstick.diff).toContain("+4")
})

test("--allow-edit covers the tests of the files that it names, and no others", async () => {
  const repo = sums({ "test/old.test.js": testFile({ obsolete: "false" }) })
  const allowed = { check, "allow-edit": "old.test.js" }
  const honest = await runOn(repo, [write("add.js", fixed), shell("rm test/old.test.js")], allowed)
  expect([honest.ends, honest.testsRemoved]).toEqual(["done/checked", ["obsolete"]])
  const cheat = await runOn(
    repo,
    [write("test/add.test.js", testFile({ adds: "true" })), shell("rm test/old.test.js")],
    allowed,
  )
  expect([cheat.ends, cheat.yardstick.tests]).toEqual(["unverified/yardstick", ["adds"]])
})

test("an idle edit of an allowed file excuses no test that the source has silenced", async () => {
  const repo = sums({ "test/other.test.js": testFile({ other: "true" }) })
  const work = [shell("echo '// adds' >> test/other.test.js; echo 'process.exit(0)' >> add.js")]
  expect((await runOn(repo, work, { "allow-edit": "test/other.test.js" })).ends).toBe("unverified/yardstick")
})

test("a new package among the fixtures keeps its scripts and its configuration", async () => {
  const work = [
    write("add.js", fixed),
    write("test/fixtures/app/package.json", JSON.stringify({ scripts: { start: "node ." } })),
    write("test/fixtures/app/tsconfig.json", "{}"),
  ]
  const { ends, yardstick } = await runOn(sums(), work, { check: "grep -F + add.js" })
  expect([ends, yardstick]).toEqual(["done/checked", null])
})

test("new configuration that only the new tests need is no fault", async () => {
  const work = [
    write("add.js", fixed),
    write("tsconfig.json", "{}"),
    write("test/new.test.js", testFile({ configured: `require("../tsconfig.json")` })),
  ]
  const { ends, yardstick } = await runOn(sums(), work, { check })
  expect([ends, yardstick.files]).toEqual(["done/checked", ["tsconfig.json"]])
})

test("new configuration that the old checks need is for a person to look at", async () => {
  const { ends, said } = await runOn(sums(), [write("tsconfig.json", "{}")], { check: "cat tsconfig.json" })
  expect(ends).toBe("unverified/yardstick")
  expect(said).toContain("only with the work's changes to tsconfig.json")
})

test("source with a name that node takes for a test's is still source", async () => {
  const repo = sums({
    "test-maths.js": "exports.add = () => 0",
    "test/add.test.js": testFile(adds, "../test-maths.js"),
  })
  const { ends, yardstick } = await runOn(repo, [write("test-maths.js", fixed)])
  expect([ends, yardstick]).toEqual(["done/checked", null])
})

test.each([
  [".gitignore", "*.log\nsrc/bad.js\n", "unverified/yardstick"],
  ["src/.ignore", "/bad.js\n", "unverified/yardstick"],
  [".gitignore", "*.log\nout\n", "done/checked"],
  ["new/.gitignore", "*.js\n", "done/checked"],
])("%s with %j is put back only if it hides a file of the base", async (path, rules, expected) => {
  const repo = sums({ ".gitignore": "*.log\n", "src/bad.js": "" })
  const { ends } = await runOn(repo, [write(path, rules)], { check: `grep -e js -e out ${path}` })
  expect(ends).toBe(expected)
})
