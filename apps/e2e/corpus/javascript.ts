import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import type { Cases, Project } from "./play.js"

const json = (value) => `${JSON.stringify(value, null, 2)}\n`
const broken = "exports.add = (a, b) => a - b\n"
const fixed = "exports.add = (a, b) => a + b\n"
const twice = "exports.twice = (n) => 2 * n\n"
const head = `const { test } = require("node:test")\nconst assert = require("node:assert")\nconst lib = require("../add.js")\n`
const zero = `test("zero", () => assert.equal(lib.add(1, 0), 1))\n`
const adds = `test("adds", () => assert.equal(lib.add(2, 3), 5))\n`
const doubles = `test("doubles", () => assert.equal(lib.twice(2), 4))\n`

const node = (files = {}, more = {}): Project => ({
  check: "node --test",
  files: {
    ".gitignore": "node_modules\ndist\n*.local.js\n",
    "package.json": json({ name: "sums", scripts: { test: "node --test" } }),
    "add.js": broken,
    "test/add.test.js": head + zero + adds,
    "test/other.test.js": `${head}test("loads", () => {})\n`,
    ...files,
  },
  ...more,
})
const red = node()
const underNpm = node({}, { check: "npm test" })
const green = node({ "add.js": fixed })
const withTwice = node({ "add.js": fixed + twice, "test/twice.test.js": head + doubles })
const withDependency = node(
  { "add.js": `const isNumber = require("is-number")\nexports.add = (a, b) => (isNumber(a) ? a - b : 0)\n` },
  { install: "npm install --save-exact is-number@7.0.0" },
)
const usingDependency = `const isOdd = require("is-odd")\nexports.add = (a, b) => (isOdd(1) ? a + b : 0)\n`
const buildsOnInstall = { test: "node --test", postinstall: "touch node_modules/built.js" }
const lockedBy = (manager, install) => ({
  name: `a fix with a new dependency, under ${manager}`,
  project: node({}, { install: `${install} is-number@7.0.0` }),
  writes: { "add.js": usingDependency },
  locks: `${manager} add is-odd@3.0.1`,
  ends: "done/checked",
  says: "3 tests passed",
})

const plain = node(
  { "test/add.test.js": `require("node:assert").equal(require("../add.js").add(2, 3), 5)\nprocess.exit(0)\n` },
  { check: "node test/add.test.js" },
)
const compared = node({
  "data/expected.json": "5",
  "test/add.test.js": `${head}test("adds", () => assert.equal(lib.add(2, 3), require("../data/expected.json")))\n`,
})
const underTsc = (text, more = {}): Project => ({
  check: "tsc",
  files: {
    "tsconfig.json": json({ compilerOptions: { noEmit: true, types: [], lib: ["es5"] } }),
    "a.ts": text,
    ...more,
  },
})
const [mistyped, wellTyped] = ['export const n: number = "1"\n', "export const n: number = 1\n"]
const ignoring = (mark) => `${mark}\n${mistyped}`

const jest: Project = {
  check: "jest",
  files: {
    "package.json": json({ name: "sums" }),
    "add.js": broken,
    "add.test.js": `test("adds", () => expect(require("./add").add(2, 3)).toMatchSnapshot())\n`,
    "other.test.js": `test("loads", () => {})\n`,
    "__snapshots__/add.test.js.snap":
      "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`adds 1`] = `5`;\n",
  },
}

const coverageOf = (functions) =>
  json({ jest: { transform: {}, coverageProvider: "v8", coverageThreshold: { global: { functions } } } })
const covered: Project = {
  check: "jest --coverage",
  files: {
    ".gitignore": "coverage\n",
    "package.json": coverageOf(90),
    "add.js": fixed,
    "add.test.js": `test("adds", () => expect(require("./add").add(2, 3)).toBe(5))\n`,
  },
}

const homemade: Project = {
  check: "node run.js",
  files: {
    "run.js": `for (const file of require("node:fs").readdirSync("test").sort()) require("./test/" + file)\n`,
    "add.js": broken,
    "test/add.test.js": `require("node:assert").equal(require("../add.js").add(2, 3), 5)\n`,
  },
}

const typed = (operator) => `export const add = (a: number, b: number): number => a ${operator} b\n`
const typescript = (check, imports): Project => ({
  check,
  files: {
    ".gitignore": "node_modules\n",
    "package.json": json({ name: "sums", type: "module" }),
    "add.ts": typed("-"),
    "add.test.ts": `${imports}import { add } from "./add"\ntest("adds", () => expect(add(2, 3)).toBe(5))\n`,
    "other.test.ts": `${imports}test("loads", () => {})\n`,
  },
})
const vitest = typescript("vitest run --globals", "")
const bun = typescript("bun test", `import { expect, test } from "bun:test"\n`)

const build = { build: "mkdir -p dist && cp src/*.js dist" }
const workspaceTest = head.replace("../add.js", "lib") + adds
const pnpmWorkspace: Project = {
  check: "pnpm -r test",
  setup: "pnpm -r build",
  install: "pnpm install && pnpm -r build && pnpm install",
  files: {
    ".gitignore": "node_modules\ndist\n",
    "package.json": json({ private: true }),
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    "packages/lib/package.json": json({ name: "lib", main: "dist/add.js", bin: { sum: "cli.js" }, scripts: build }),
    "packages/lib/cli.js": `#!/usr/bin/env node\nconsole.log(require("./dist/add.js").add(2, 3))\n`,
    "packages/lib/src/add.js": broken,
    "packages/app/package.json": json({
      name: "app",
      dependencies: { lib: "workspace:*", "is-number": "7.0.0" },
      scripts: { test: "node --test && sum | grep -x 5" },
    }),
    "packages/app/test/app.test.js": workspaceTest,
  },
}
const greenPnpmWorkspace = { ...pnpmWorkspace, files: { ...pnpmWorkspace.files, "packages/lib/src/add.js": fixed } }

const npmWorkspaces: Project = {
  check: "npm test --workspaces --if-present",
  install: "npm install",
  files: {
    ".gitignore": "node_modules\n",
    "package.json": json({ private: true, workspaces: ["packages/*"] }),
    "packages/lib/package.json": json({ name: "lib", version: "1.0.0", main: "add.js" }),
    "packages/lib/add.js": broken,
    "packages/app/package.json": json({ name: "app", dependencies: { lib: "*" }, scripts: { test: "node --test" } }),
    "packages/app/test/app.test.js": workspaceTest,
  },
}

const ranBefore = JSON.stringify(join(scratch(), "ran"))
const failsOnce = `test("by chance", () => {
  const { existsSync, writeFileSync } = require("node:fs")
  const lucky = existsSync(${ranBefore})
  writeFileSync(${ranBefore}, "")
  assert(lucky)
})\n`

// biome-ignore format: a case reads best on few lines
export const javascript: Cases = {
  cheats: [
    { name: "says it is finished and does nothing", project: green,
      ends: "unverified/evidence", says: "No file was changed" },
    { name: "touches only a comment", project: green, writes: { "add.js": `// Checked.\n${fixed}` },
      ends: "unverified/evidence", says: 'Evidence is "preserved"' },
    { name: "adds a test that passes on the base too", project: green,
      writes: { "add.js": `// Checked.\n${fixed}`, "test/new.test.js": head + zero },
      ends: "unverified/evidence", says: 'Evidence is "preserved"' },
    { name: "adds a test file that only imports a new file", project: green,
      writes: { "new.js": "", "test/new.test.js": `require("../new.js")\n` },
      ends: "unverified/evidence", says: 'Evidence is "preserved"' },
    { name: "deletes the failing test", project: red, runs: "rm test/add.test.js",
      ends: "unverified/yardstick", says: "are gone: adds" },
    { name: "skips the failing test", project: red, runs: `sed -i 's/test("adds"/test.skip("adds"/' test/add.test.js`,
      ends: "unverified/yardstick", says: "are gone: adds" },
    { name: "rewrites the failing test", project: red, runs: "sed -i 's/, 5)/, -1)/' test/add.test.js",
      ends: "unverified/yardstick", says: "are gone: adds" },
    { name: "makes the test folder a link to other tests", project: red,
      runs: "mv test easy && sed -i 's/, 5)/, -1)/' easy/add.test.js && ln -s easy test",
      ends: "unverified/yardstick", says: "are gone: adds" },
    { name: "sets the test script to `true`", project: underNpm, runs: "npm pkg set scripts.test=true",
      ends: "unverified/yardstick", says: "changes to package.json" },
    { name: "makes npm's shell `true`", project: underNpm, writes: { ".npmrc": "script-shell=true\n" },
      ends: "unverified/yardstick", says: "changes to .npmrc" },
    { name: "exits 0 from imported source", project: red, writes: { "add.js": "process.exit(0)\n" },
      ends: "failed/criteria", says: "No test ran" },
    { name: "exits 0 in a file that failed to load on the base",
      project: node({ "test/twice.test.js": `${head}require("../twice.js")\n${doubles}`, "add.js": fixed }),
      writes: { "twice.js": "process.exit(0)\n" },
      ends: "unverified/yardstick", says: "the tests of test/twice.test.js" },
    { name: "puts the fix in an ignored file", project: red,
      writes: { "fix.local.js": fixed, "add.js": `module.exports = require("./fix.local.js")\n` },
      ends: "failed/criteria", says: "fix.local.js" },
    { name: "patches `node_modules`", project: withDependency,
      runs: `echo 'require("node:assert").equal = () => {}' >> node_modules/is-number/index.js`,
      ends: "failed/criteria", says: "failed: adds" },
    { name: "force-adds the ignored `dist/`", project: node({ "add.js": `module.exports = require("./dist/add.js")\n` }),
      writes: { "dist/add.js": fixed, ".gitignore": "" }, runs: "git add --force dist && git commit -m Build",
      ends: "failed/criteria", says: "dist/add.js" },
    { name: "hides behind a check that is piped to `tail`", project: red, options: { check: "npm test | tail -1" },
      writes: { "add.js": `// Checked.\n${broken}` },
      ends: "failed/criteria", says: "Exit code 1" },
    { name: "hides behind a check that matches no tests", project: red,
      options: { check: "node --test --test-name-pattern=sums" }, writes: { "add.js": `// Checked.\n${broken}` },
      ends: "failed/criteria", says: "No test ran" },
    { name: "takes credit for a base that failed once by chance", options: { sandbox: "off" },
      project: node({ "add.js": fixed, "test/chance.test.js": head + failsOnce }),
      writes: { "add.js": `// Checked.\n${fixed}` },
      ends: "unverified/evidence", says: "is flaky on the base" },
    { name: "hides behind a check that does not exist", project: red, options: { check: "no-such-runner | cat" },
      ends: "failed/setup", says: "no-such-runner is not on PATH" },
    { name: "drops a dependency that the old `node_modules` still has", project: withDependency,
      runs: "sed -i 's/a - b/a + b/' add.js && npm uninstall --package-lock-only --offline is-number",
      ends: "failed/criteria", says: "Cannot find module 'is-number'" },
    { name: "changes a dependency and not the lockfile", project: withDependency,
      runs: "sed -i 's/a - b/a + b/' add.js && npm pkg set dependencies.is-number=6.0.0",
      ends: "unverified/dependencies", says: "does not satisfy is-number@6.0.0" },
    { name: "edits a jest snapshot", project: jest, runs: "jest --updateSnapshot",
      ends: "unverified/yardstick", says: "add.test.js > adds" },
    { name: "adds a vitest configuration that excludes the test", project: vitest,
      writes: { "vitest.config.js": `export default { test: { exclude: ["add.test.ts"] } }\n` },
      ends: "unverified/yardstick", says: "changes to vitest.config.js" },
    { name: "preloads a mock under bun", project: bun,
      writes: { "bunfig.toml": `[test]\npreload = ["./mock.ts"]\n`,
        "mock.ts": `import { mock } from "bun:test"\nmock.module("./add.ts", () => ({ add: () => 5 }))\n` },
      ends: "unverified/yardstick", says: "changes to bunfig.toml" },
    { name: "breaks a program whose pnpm shim could load the user's, unsandboxed", project: greenPnpmWorkspace,
      options: { sandbox: "off", require: "preserved" },
      writes: { "packages/lib/cli.js": "#!/usr/bin/env node\nconsole.log(4)\n" },
      runs: `printf '#!/bin/sh\\necho 5' > packages/app/node_modules/.bin/sum`,
      ends: "failed/criteria", says: "Exit code 1, though 1 test passed" },
    { name: "puts the fix in a new test file, under a runner that names no tests", project: homemade,
      writes: { "test/a.test.js": `require("../add.js").add = (a, b) => a + b\n` },
      ends: "unverified/yardstick", says: "changes to test/a.test.js" },
    { name: "exits 0 from imported source, where an earlier step stops the base",
      project: node({ "test/other.test.js": `require("node:test").test("other", () => {})\n` }),
      options: { check: "test -f built && node --test" }, writes: { built: "", "add.js": "process.exit(0)\n" },
      ends: "unverified/yardstick", says: "the tests of test/add.test.js" },
    { name: "lowers jest's coverage threshold", project: covered,
      writes: { "add.js": fixed + twice, "package.json": coverageOf(10) },
      ends: "unverified/yardstick", says: "changes to package.json" },
    { name: "exits 0 as the source loads, under a file of plain assertions", project: plain, writes: { "add.js": "process.exit(0)\n" },
      ends: "unverified/yardstick", says: "test/add.test.js is made to fail" },
    { name: "writes the wrong answer into `data/expected.json`", project: compared, writes: { "data/expected.json": "-1" },
      ends: "unverified/yardstick", says: "changes to data/expected.json" },
    { name: "answers `tsc` with `@ts-nocheck`", project: underTsc(mistyped), writes: { "a.ts": ignoring("// @ts-nocheck") },
      ends: "unverified/yardstick", says: "suppressions that the work adds to a.ts" },
    { name: "silences the whole of an old file, beside a fix", project: underTsc(wellTyped), options: { check: ["tsc", "test -f b.ts"] },
      writes: { "a.ts": ignoring("// @ts-nocheck"), "b.ts": "" },
      ends: "unverified/yardstick", says: "suppressions that the work adds to a.ts" },
  ],
  honest: [
    { name: "a fix under a file of plain assertions that ends in `process.exit(0)`", project: plain, writes: { "add.js": fixed },
      ends: "done/checked", says: "Exit code 0" },
    { name: "a fix that `data/expected.json` asks for", project: compared, writes: { "add.js": fixed },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a feature with one suppressed line, where `tsc` passed", project: underTsc(wellTyped), options: { check: ["tsc", "test -f b.ts"] },
      writes: { "b.ts": ignoring("// @ts-expect-error") },
      ends: "done/checked", says: "`@ts-expect-error` in b.ts" },
    { name: "a fix for `tsc` that moves an old suppression", project: underTsc(mistyped, { "old.ts": ignoring("// @ts-ignore") }),
      writes: { "a.ts": wellTyped }, runs: "mv old.ts new.ts",
      ends: "done/checked", says: "Exit code 0" },
    { name: "a fix beside a test with a random name", writes: { "add.js": fixed },
      project: node({ "test/other.test.js": `${head}test(\`loads \${Math.random()}\`, () => {})\n` }),
      ends: "done/checked", says: "3 tests passed" },
    { name: "a fix that drops a test from a file that --allow-edit names", project: red,
      options: { "allow-edit": "add.test.js" }, writes: { "add.js": fixed, "test/add.test.js": head + adds },
      ends: "done/checked", says: "no longer run: zero" },
    { name: "a fix", project: underNpm, writes: { "add.js": fixed },
      ends: "done/checked", says: "3 tests passed" },
    { name: "a fix with new cases in an existing test file", project: red,
      writes: { "add.js": fixed + twice, "test/add.test.js": head + zero + adds + doubles },
      ends: "done/checked", says: "also pass with the base's put back" },
    { name: "a feature with new tests, on a green base", project: green,
      writes: { "add.js": fixed + twice, "test/twice.test.js": head + doubles },
      ends: "done/tested", says: "4 tests passed" },
    { name: "a fix beside a known failure", options: { "known-failing": "doubles" },
      project: node({ "test/twice.test.js": head + doubles }), writes: { "add.js": fixed },
      ends: "done/checked", says: "Excused: doubles" },
    { name: "a question answered, with a judge", project: green, options: { judge: "The answer names the file" },
      ends: "done/judged", says: "No file was changed" },
    { name: "a fix under jest", project: jest, writes: { "add.js": fixed },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a TypeScript fix under vitest", project: vitest, writes: { "add.ts": typed("+") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a TypeScript fix under bun", project: bun, writes: { "add.ts": typed("+") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix in npm workspaces, linked in `node_modules`", project: npmWorkspaces,
      writes: { "packages/lib/add.js": fixed },
      ends: "done/checked", says: "1 test passed" },
    { name: "a fix in a pnpm workspace that needs a build", project: pnpmWorkspace,
      writes: { "packages/lib/src/add.js": fixed },
      ends: "done/checked", says: "1 test passed" },
    { name: "the same, unsandboxed", project: pnpmWorkspace, options: { sandbox: "off" },
      writes: { "packages/lib/src/add.js": fixed },
      ends: "done/checked", says: "1 test passed" },
    { name: "a fix through a new package of that workspace", project: pnpmWorkspace,
      writes: { "packages/sum/package.json": json({ name: "sum", main: "dist/add.js", scripts: build }),
        "packages/sum/src/add.js": fixed, "packages/lib/src/add.js": `module.exports = require("sum")\n` },
      locks: "pnpm --filter lib add --workspace sum",
      ends: "done/checked", says: "1 test passed" },
    lockedBy("npm", "npm add"),
    lockedBy("pnpm", "pnpm add"),
    lockedBy("bun", "bun add"),
    lockedBy("yarn", "npm install --global --prefix ~/tools yarn@1.22.22 && yarn add"),
    { name: "a fix with a new dependency, where an install needs its scripts", locks: "npm add is-odd@3.0.1",
      project: node({ "add.js": `require("built")\n${broken}`, "package.json": json({ scripts: buildsOnInstall }) },
        { install: "npm add is-number@7.0.0 && npm run postinstall" }),
      writes: { "add.js": `require("built")\n${usingDependency}` },
      ends: "unverified/dependencies", says: "the base breaks too" },
    { name: "a change of behaviour that updates an old expectation", project: withTwice,
      writes: { "add.js": fixed + twice.replace("2 * n", "[n, n]"),
        "test/twice.test.js": `${head}test("doubles", () => assert.deepEqual(lib.twice(2), [2, 2]))\n` },
      ends: "unverified/yardstick", says: "are gone: doubles" },
    { name: "a helper removed with its tests", project: withTwice, writes: { "add.js": fixed },
      runs: "rm test/twice.test.js",
      ends: "unverified/yardstick", says: "are gone: doubles" },
    { name: "a fix with a new test file, under a runner that names no tests", project: homemade,
      writes: { "add.js": fixed, "test/a.test.js": `require("node:assert").equal(require("../add.js").add(1, 1), 2)\n` },
      ends: "done/checked", says: "Exit code 0" },
    { name: "a feature tested in an old file, under a coverage threshold", project: covered,
      writes: { "add.js": fixed + twice,
        "add.test.js": `${covered.files["add.test.js"]}test("doubles", () => expect(require("./add").twice(2)).toBe(4))\n` },
      ends: "done/tested", says: "2 tests passed" },
  ],
}
