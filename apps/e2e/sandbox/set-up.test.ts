import { expect, test } from "bun:test"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { adds, broken, fixed, offline, oneFile, runOn, sums, testFile } from "../../../packages/harness/test/sums.js"
import { writeFiles } from "../../../test/scratch.js"
import { cli, git, hasSandbox, makeRepo, openMissions, sandbox, scratchEnv, write } from "../../../test/world.js"

const fix = [write("add.js", `require("./version.js")\n${fixed}`)]
const clutter = Object.fromEntries(["a", "b", "c", "d", "e"].map((name) => [`${name}.log`, ""]))

/** A project that needs two generated files, of which only one is named when it fails. */
const stamped = (add = broken) =>
  writeFiles(sums({ "add.js": `require("./version.js")\n${add}`, ".gitignore": "version.js\nstamp.js\n*.log\n" }), {
    ...clutter,
    "version.js": 'require("./stamp.js")',
    "stamp.js": 'console.log("only on the user\'s disk")',
  })

/** A project whose tests load what its build script writes. */
const built = (add = broken) =>
  writeFiles(
    sums({
      "add.js": add,
      "test/add.test.js": testFile(adds, "../dist/add.js"),
      "package.json": JSON.stringify({ scripts: { build: "mkdir -p dist && cp add.js dist", test: oneFile } }),
      ".gitignore": "dist\n*.log\n",
    }),
    { ...clutter, "dist/add.js": add },
  )

test("a generated source file stops the mission, and the dry run, with the flags that then let it finish", async () => {
  const repo = stamped()
  const { ends, reason, requests, log } = await runOn(repo, fix, { sandbox })
  await using missions = openMissions([], scratchEnv(offline))

  expect([ends, requests]).toEqual(["failed/setup", []])
  expect(reason.message).toEndWith("Pass --copy version.js --copy stamp.js")
  expect(JSON.stringify(log)).not.toContain("only on the user")
  expect((await missions.use((service) => service.dryRun({ repo, check: oneFile, sandbox }))).best.reason).toEqual(
    reason,
  )
  expect((await runOn(repo, fix, { sandbox, copy: ["version.js", "stamp.js"] })).ends).toBe("done/checked")
})

test("build output is mended with --setup, since a copy would not change with the work", async () => {
  const { ends, reason } = await runOn(built(), [])
  expect([ends, reason.message]).toEqual([
    "failed/setup",
    expect.stringMatching(/need dist, .* Pass --setup 'npm run build'$/),
  ])
})

/** A project with an optional compiled module, whose test is skipped where `needs` is absent. */
const accelerated = (needs) =>
  writeFiles(
    sums({
      "fast.c": "",
      "test/fast.test.js": `require("node:test")("is fast", { skip: !require("node:fs").existsSync("${needs}") }, () => {})`,
      "package.json": JSON.stringify({ scripts: { build: "cp fast.c fast.node", test: "node --test" } }),
      ".gitignore": "*.node\n*.log\n",
    }),
    { ...Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`a${n || ""}.log`, ""])), "fast.node": "" },
  )

test("tests that are skipped for want of the user's compiled module stop the mission, and init builds it", async () => {
  const repo = accelerated("fast.node")
  const { ends, reason, requests } = await runOn(repo, [], { check: "npm test" })
  expect([ends, requests, reason.message]).toEqual([
    "failed/setup",
    [],
    "On the base, some of the tests do not run: they need fast.node, which git ignores. Pass --setup 'npm run build'",
  ])
  const mended = await runOn(repo, [write("add.js", fixed)], { check: "npm test", setup: "npm run build" })
  expect(mended.ends).toBe("done/checked")

  git(writeFiles(repo, { "add.js": fixed }), "commit", "-qam", "Fix")
  const { json } = await cli(["init", "--dry-run", "--json", "--sandbox", sandbox], scratchEnv(offline), repo)
  expect(json.settings).toEqual({ check: ["npm test"], setup: "npm run build" })
})

test("a compiled module that wakes no test stops nothing, whatever another ignored file would wake", async () => {
  const { ends } = await runOn(accelerated("a.log"), [write("add.js", fixed)], { check: "node --test" })
  expect(ends).toBe("done/checked")
})

/** A Python project with a compiled module, and a fault in `add`. */
const withExtension = (files) =>
  writeFiles(makeRepo({ "add.py": "add = max", ".gitignore": "*.so\n__pycache__\n", ...files }), { "fast.so": "" })
const hasExtension = '__import__("os").path.exists("fast.so")'

test("nor does one that mends a base that stops at its first failure, as it will once the user has built their fix", async () => {
  const repo = withExtension({
    "test_add.py": `from add import add\ndef test_a(): assert ${hasExtension} or add(2, 3) == 5\ndef test_b(): pass\n`,
  })
  expect((await runOn(repo, [write("add.py", "from operator import add")], { check: "pytest -x" })).ends).toBe(
    "done/checked",
  )
})

test.each([
  [
    "beside a check that runs no test",
    ["pytest", "test -f wanted"],
    `@pytest.mark.skipif(not ${hasExtension}, reason="")`,
  ],
  ["when the runner does not name them", "pytest -q", `@pytest.mark.skipif(not ${hasExtension}, reason="")`],
  ["when their whole file is skipped", "pytest", `if not ${hasExtension}: pytest.importorskip("fast")`],
])("skipped tests are noticed on a failing base, %s", async (_, check, guard) => {
  const repo = withExtension({
    "test_add.py": "from add import add\ndef test_add(): assert add(2, 3) == 5\n",
    "test_fast.py": `import pytest\n${guard}\ndef test_fast(): pass\n`,
  })
  const { ends, said } = await runOn(repo, [], { check })
  expect([ends, said]).toEqual(["failed/setup", expect.stringContaining("do not run: they need fast.so")])
})

test("a base that does no better as the user has it may be the goal, so work goes on", async () => {
  const repo = writeFiles(sums({ "add.js": "(", ".gitignore": "*.log" }), clutter)
  expect((await runOn(repo, [write("add.js", fixed)])).ends).toBe("done/checked")
})

test.each([
  ["mocha", { devDependencies: { mocha: "11" } }, { "package-lock.json": "{}" }, "--setup 'npm ci'"],
  ["no-such-tsc", { devDependencies: { typescript: "5" } }, {}, "--setup 'npm install'"],
  [`node -e 'require("@a/b/c")'`, { dependencies: { "@a/b": "1" } }, {}, "--setup 'npm install'"],
])("%s, which is declared and not installed, stops the mission", async (test, manifest, files, flag) => {
  const repo = makeRepo({ "package.json": JSON.stringify({ ...manifest, scripts: { test } }), ...files })
  const { ends, reason, requests } = await runOn(repo, [], { check: "npm test" })
  expect([ends, requests, reason.message]).toEqual([
    "failed/setup",
    [],
    expect.stringContaining(`is not installed. Pass ${flag}`),
  ])
})

test("so does a virtual environment whose Python is gone", async () => {
  const repo = writeFiles(makeRepo({ "test_a.py": "def test_a(): pass", ".gitignore": ".venv" }), {
    ".venv/pyvenv.cfg": "",
    ".venv/bin/pip": "",
  })
  symlinkSync("/no/such/python3", join(repo, ".venv/bin/python"))
  const { ends, reason } = await runOn(repo, [], { sandbox, check: undefined })
  expect([ends, reason.message]).toEqual([
    "failed/setup",
    expect.stringContaining("--setup 'python3 -m venv --clear .venv"),
  ])
})

test.if(hasSandbox).each([
  ["sh build.sh", (visit) => ({ "build.sh": visit })],
  ["npm run --silent build", (visit) => ({ "package.json": JSON.stringify({ scripts: { build: visit } }) })],
])("once the work edits what %p runs, that runs offline, over what the base's fetched", async (setup, filesOf) => {
  const heard = new Set()
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: ({ url }) => new Response(String(heard.add(url.split("/").at(-1)).size)),
  })
  const visit = (who) => `curl -sf 127.0.0.1:${server.port}/${who} -o ${who}.got; true`
  const repo = sums({ ...filesOf(visit("base")), ".gitignore": "*.got" })
  const edits = Object.entries(filesOf(visit("work"))).map(([path, text]) => write(path, text))

  const { ends } = await runOn(repo, [...edits, write("add.js", fixed)], {
    sandbox,
    setup,
    check: `test -s base.got && ${oneFile}`,
  })

  expect([ends, [...heard]]).toEqual(["done/checked", ["base"]])
})

test("init finds the check, the setup and what fails already, and prove then needs no flag", async () => {
  const [repo, env] = [built(fixed), scratchEnv(offline)]
  const commit = (files) => git(writeFiles(repo, files), "commit", "-qam", "More")
  commit({ "test/add.test.js": testFile({ ...adds, old: "false" }, "../dist/add.js") })
  commit({
    "add.js": `${fixed}exports.one = 1\n`,
    "test/add.test.js": testFile({ ...adds, old: "false", one: "lib.one" }, "../dist/add.js"),
  })
  writeFiles(repo, { "dist/add.js": `${fixed}exports.one = 1\n` })
  const [file, flags] = [join(repo, ".theseus/config.yaml"), ["--json", `--sandbox=${sandbox}`]]
  const prove = async () => (await cli(["prove", "HEAD", "--base=HEAD^", ...flags], env, repo)).json

  const { code, json } = await cli(["init", ...flags], env, repo)

  const settings = { check: ["npm test"], setup: "npm run build", "known-failing": ["old"] }
  expect([code, json.settings, Bun.YAML.parse(readFileSync(file, "utf8"))]).toEqual([0, settings, settings])
  expect(await prove()).toMatchObject({ status: "done", evidence: "tested" })
  expect((await cli(["init", ...flags], env, repo)).json.error.message).toContain("overwrites nothing")
  // Anybody could have written any other.
  writeFiles(repo, { ".theseus/config.yaml": "check: test -e add.js" })
  expect((await prove()).reason.kind).toBe("setup")
})

test("init finds what to copy, but leaves a secret to the user, and writes nothing that does not work", async () => {
  await using missions = openMissions([], scratchEnv(offline))
  const init = (repo, check = oneFile) => missions.use((service) => service.init({ repo, check, sandbox }))
  const secret = writeFiles(sums({ ".gitignore": ".env" }), { ".env": "" })

  expect((await init(stamped(fixed))).settings).toEqual({ check: [oneFile], copy: ["version.js", "stamp.js"] })
  const found = await init(secret, `cat .env && ${oneFile}`)
  expect([found.settings, found.notes.join(), existsSync(found.file)]).toEqual([
    null,
    expect.stringContaining("looks like a secret"),
    false,
  ])
  await expect(init(makeRepo({ a: "" }), [])).rejects.toThrow("--check")
})

test("a generated file that is loaded only inside a test stops the mission too", async () => {
  const add = 'exports.add = (a, b) => (require("./v.gen.js"), a - b)\n'
  const repo = writeFiles(sums({ "add.js": add, ".gitignore": "v.gen.js" }), { "v.gen.js": "" })
  expect((await runOn(repo, [])).mend).toEqual(["--copy", "v.gen.js"])
})

test("a source file that the usual build writes is built, and not copied", async () => {
  const files = { "add.js": `require("./rates.js")\n${broken}`, "table.json": "1", ".gitignore": "rates.js" }
  const manifest = JSON.stringify({ scripts: { build: "cp table.json rates.js", test: oneFile } })
  const repo = writeFiles(sums({ ...files, "package.json": manifest }), { "rates.js": "1" })
  expect((await runOn(repo, [])).mend).toEqual(["--setup", "npm run build"])
})

test.each([".", "test"])("a mount of %j, which would stand in for tracked files, is refused", (folder) => {
  const repo = sums()
  return expect(runOn(repo, [], { mount: join(repo, folder) })).rejects.toThrow("git tracks")
})

test("init says what its file cannot hold, and which check still fails", async () => {
  const args = ["init", "--check", oneFile, "--check", "false", "--network", "--sandbox", sandbox, "--json"]
  const { json } = await cli(args, scratchEnv(offline), sums({ "add.js": fixed }))
  expect(json.notes.join("\n")).toMatch(/may not set --network.*`false` still fails/s)
})
