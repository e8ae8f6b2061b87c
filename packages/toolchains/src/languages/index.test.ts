import { describe, expect, test } from "bun:test"
import { Effect, Glob } from "effect"
import { filesOf } from "../../test/files-of.js"
import { toolchainsWith } from "../toolchains.js"
import { parseToml } from "./manifest.js"

const { languages } = toolchainsWith([])

const matches = (globs: ReadonlyArray<string> | undefined, path: string) =>
  globs?.some((glob) => Glob.match(Glob.make(glob, { dot: true }), path)) ?? false

const mixedFor = (path: string) =>
  languages.flatMap(({ mixed }) => mixed ?? []).find(({ globs }) => matches(globs, path))

const kindOf = (path: string) => {
  if (languages.some(({ configuration }) => matches(configuration, path))) return "configuration"
  if (languages.some(({ tests }) => matches(tests, path))) return "tests"
  return mixedFor(path) && !path.endsWith(".py") ? "mixed" : "source"
}

test.each(
  Object.entries({
    source: `src/testing.ts packages/spec/index.js src/fixtures.py src/fixtures/a.js src/commands/test.ts src/setup.ts
      src/contest.js app/plugins/pytest.py latest.go src/config.js README.md`,
    tests: `a.test.ts src/a.spec.jsx test/helper.js src/__snapshots__/a.js.snap pkg/test_a.py a_test.go
      fixtures/a.json internal/testutil/eq.go pkg/testdata/go.mod tests/it.rs tests/shared/mod.rs src/tests.rs test/fixtures/app/package.json`,
    configuration: `jest.config.js web/vitest.config.mts .mocharc.yml .babelrc bunfig.toml .npmrc tsconfig.build.json
      src/setupTests.ts __mocks__/fs.js tests/conftest.py src/sitecustomize.py pytest.py pytest/__main__.py .pytest.ini
      tox.ini .cargo/config.toml go.work .theseus/config.json`,
    mixed:
      "package.json packages/a/package.json pnpm-workspace.yaml pyproject.toml setup.cfg Cargo.toml src/lib.rs test-a.js",
  }),
)("files that are %s", (kind, paths) => {
  expect(paths.split(/\s+/).filter((path) => kindOf(path) !== kind)).toEqual([])
})

const graft = (path: string, source: string, yardstick: string, unknown?) =>
  Effect.runPromise(mixedFor(path).graft(source, yardstick, unknown))

test("a file named `test-*.js` is a test only if it reads as one", async () => {
  expect(await graft("src/test-runner.js", "new", "exports.run = (name) => /a/.test(name)")).toBe("new")
  expect(await graft("src/test-sums.js", "new", "assert.equal(1, 1)")).toBe("assert.equal(1, 1)")
})

describe("grafting a manifest", async () => {
  test("package.json gets its scripts back, loses new runner keys and keeps new dependencies", async () => {
    const source = JSON.stringify({ scripts: { test: "true" }, jest: { roots: [] }, dependencies: { a: "1" } })
    const scripts = { test: "jest" }
    expect(JSON.parse(await graft("package.json", source, JSON.stringify({ scripts })))).toEqual({
      scripts,
      dependencies: { a: "1" },
    })
  })

  test("one that does not parse is put back whole", async () => {
    expect(await graft("package.json", "{ scripts", "{}")).toBe("{}")
  })

  test("pyproject.toml loses runner keys however they are written, and nothing else", async () => {
    const rest = `[project]\nname = "a\\n\\"b"\nurls = { "Bug tracker" = "x" }\n[[tool.uv.index]]\nexplicit = true\n`
    const source = `tool.pytest.ini_options.addopts = "-k none"\n${rest}`
    expect(parseToml(await graft("pyproject.toml", source, ""))).toEqual(parseToml(rest) ?? {})
  })

  test("Cargo.toml gets its test keys back", async () => {
    const grafted = await graft("Cargo.toml", `[lib]\ntest = false\n[dependencies]\na = "1"`, `[[test]]\nname = "it"`)
    expect(parseToml(grafted)).toEqual({ dependencies: { a: "1" }, test: [{ name: "it" }] })
  })

  test.each([
    ["Cargo.toml", "workspace"],
    ["pyproject.toml", "tool.uv.workspace"],
  ])("a workspace in %s keeps its new members and gets its old ones back", async (path, table) => {
    const listing = (...members) => `[${table}]\nmembers = ${JSON.stringify(members)}\n`
    expect(parseToml(await graft(path, listing("a", "c"), listing("a", "b")))).toEqual(
      parseToml(listing("a", "c", "b")) ?? {},
    )
    expect(await graft(path, listing("c", "a"), listing("a"))).toBe(listing("c", "a"))
  })

  test("setup.cfg and pnpm-workspace.yaml get their sections back", async () => {
    expect(
      await graft("setup.cfg", "[tool:pytest]\naddopts = -k none\n[metadata]\nversion = 2", "[tool:pytest]\nx = 1"),
    ).toBe("[metadata]\nversion = 2\n[tool:pytest]\nx = 1\n")
    expect(await graft("pnpm-workspace.yaml", "packages: []\ncatalog:\n  a: 2\n", "packages:\n  - a\n")).toBe(
      "catalog:\n  a: 2\npackages:\n  - a\n",
    )
  })

  test.each([
    ["package.json", `{"version":"2", "scripts":{"a":"b"}}`, `{"scripts": {"a": "b"}}`],
    ["pyproject.toml", `# why\n[project]\nversion = "2"`, ""],
    ["setup.cfg", "[tool:pytest]\nx = 1\n\n[metadata]\nversion = 2", "[tool:pytest]\nx = 1"],
  ])("%s is left as written when its yardstick is the same", async (path, source, yardstick) => {
    expect(await graft(path, source, yardstick)).toBe(source)
  })
})

test.each<[string, (version: string, dependency: string) => string]>([
  ["package.json", (v, d) => JSON.stringify({ version: v, description: v, dependencies: { a: d } })],
  [
    "package-lock.json",
    (v, d) => JSON.stringify({ version: v, packages: { "": { version: v }, "node_modules/a": { version: d } } }),
  ],
  ["bun.lock", (v, d) => `{ "workspaces": { "b": { "version": "${v}" } }, "packages": { "a": ["a@${d}"], }, }`],
  ["pyproject.toml", (v, d) => `[project]\nversion = "${v}"\ndependencies = ["a==${d}"]`],
  ["setup.cfg", (v, d) => `[metadata]\nversion = ${v}\n[options]\ninstall_requires =\n  a==${d}\n`],
  ["requirements-dev.txt", (v, d) => `# for ${v}\na==${d}`],
  ["uv.lock", (v, d) => `[[package]]\nversion = "${v}"\nsource = { editable = "." }\n[[package]]\nversion = "${d}"`],
  ["go.mod", (v, d) => `module m // ${v}\nrequire a v${d}`],
  ["Cargo.toml", (v, d) => `[package]\nversion = "${v}"\n[dependencies]\na = "${d}"`],
  ["Cargo.lock", (v, d) => `[[package]]\nversion = "${v}"\n[[package]]\nversion = "${d}"\nsource = "registry"`],
])("in %s a new dependency is a change, and a new version of the project is not", (path, content) => {
  const dependencies = languages.find((language) => matches(language.dependencies?.globs, path))?.dependencies
  const before = dependencies?.fingerprint(path, content("1", "1"))
  expect(dependencies?.fingerprint(path, content("2", "1"))).toBe(before)
  expect(dependencies?.fingerprint(path, content("1", "2"))).not.toBe(before)
})

const firstOf = <A>(effects: ReadonlyArray<Effect.Effect<A | undefined> | undefined>) =>
  effects.map((effect) => effect && Effect.runSync(effect)).find((found) => found !== undefined)

const scripts = (test: string) => JSON.stringify({ scripts: { test } })

test.each<[string | undefined, Record<string, string>, Array<string>]>([
  ["npm test", { "package.json": scripts("jest") }, []],
  ["pnpm test", { "package.json": scripts("jest"), "pnpm-lock.yaml": "" }, []],
  ["bun test", { "bun.lock": "", "a.test.ts": "" }, []],
  [undefined, { "package.json": scripts(`echo "Error: no test specified" && exit 1`) }, []],
  [".venv/bin/python -m pytest", { "tests/test_a.py": "def test_a(): pass" }, ["node_modules", ".venv"]],
  ["python3 -m unittest discover -s tests", { "tests/test_a.py": "import unittest" }, []],
  ["go test ./...", { "go.mod": "", "a.go": "" }, []],
  ["cargo test --workspace", { "Cargo.toml": "[workspace]" }, []],
  ["make check", { Makefile: "check:\n\ttrue" }, []],
])("the usual test command is %s", (command, files, carried) => {
  expect(firstOf(languages.map(({ testCommand }) => testCommand?.("", filesOf(files), carried)))).toBe(command)
})

test.each<[string, string, Array<string>, string | undefined]>([
  ["package-lock.json", "", [], "npm ci --ignore-scripts"],
  ["yarn.lock", "__metadata:", [], "yarn install --immutable"],
  ["package.json", "{}", [], "npm install --ignore-scripts"],
  ["uv.lock", "", [], "uv sync"],
  ["app/requirements.txt", "a[b]==1 ; python_version > '3'", [".venv"], "../.venv/bin/python -I -m pip install"],
  ["app/requirements.txt", "-e ../a", [".venv"], undefined],
  ["app/requirements.txt", "a==1", [], undefined],
  ["Cargo.lock", "", [], "cargo fetch --locked"],
])("%s holding %p, with %p carried, is installed by %p", (path, content, carried, start) => {
  const dependencies = languages.find((language) => matches(language.dependencies?.globs, path))?.dependencies
  const install = firstOf([dependencies?.install("app", filesOf({ [path]: content }), { carried, files: filesOf({}) })])
  expect(install?.command.slice(0, start?.length)).toBe(start)
})

test("no folder that the sandbox shows holds credentials", () => {
  const shown = languages.flatMap(({ folders }) => Object.values(folders?.("/home/u", {}) ?? {}).flat())
  const secrets =
    `.npmrc .yarnrc.yml .bunfig.toml .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .pypirc
    .config/pypoetry/auth.toml .local/share/uv/credentials/credentials.toml .config/go/env .npm/_logs/a.log`.split(
      /\s+/,
    )
  expect(shown).toContain("/home/u/.cargo/registry")
  expect(secrets.filter((secret) => shown.some((folder) => `/home/u/${secret}/`.startsWith(`${folder}/`)))).toEqual([])
})
