import { describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { everyWay } from "../../../packages/harness/test/agent.js"
import { pathWithoutOverlays } from "../../../packages/harness/test/stand-ins.js"
import { scratch } from "../../../test/scratch.js"
import { call, makeRepo, openMissions, scratchEnv, shell, trust, write } from "../../../test/world.js"

const tools = scratch()
const sh = (command, cwd, env) => execFileSync("bash", ["-c", command], { cwd, env, stdio: "pipe" })
sh(
  "python3 -m venv py && py/bin/pip install -q uv poetry && npm i --no-audit --prefix . @yarnpkg/cli-dist@4 && mkdir bin && ln -s ../py/bin/{uv,poetry} ../node_modules/.bin/yarn bin",
  tools,
  scratchEnv(trust),
)

const ways = [...everyWay, ["bubblewrap without overlays", { sandbox: "required" }, { PATH: pathWithoutOverlays() }]]
const [plain, older] = [ways[0], ways.at(-1)]

/** Sets a project up as its user would, and runs one mission on it. */
const run = async (files, setUp, script, request = {}, [, way, chosen] = plain) => {
  const env = scratchEnv({
    ...trust,
    ...chosen,
    // Only the modules are to be cold. Compiling Go's standard library in each checkout takes minutes.
    GOCACHE: compiled,
    UV_NATIVE_TLS: "1",
    YARN_ENABLE_TELEMETRY: "0",
    YARN_NPM_REGISTRY_SERVER: registry,
  })
  Object.assign(env, { PATH: `${tools}/bin:${env.PATH}`, MAVEN_OPTS: `-Duser.home=${env.HOME}` })
  const repo = scratch(files)
  sh(setUp, repo, env)
  await using missions = openMissions(script, env)
  const mission = await missions.dispatch({ repo: makeRepo({}, repo), attempts: 1, ...way, ...request })
  const ends = `${mission.status}/${mission.reason?.kind ?? mission.evidence}`
  return { ...mission, ends, env, told: missions.requests.length > 1 ? missions.heard("tool") : [] }
}
const compiled = execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim()
const registry = sh("npm config get registry", tools, scratchEnv()).toString().trim()

describe("with a cold cache", () => {
  const module = (version) => `module example.test/sums\n\ngo ${version}\n\nrequire github.com/google/uuid v1.6.0\n`
  const source = (sign) =>
    `package sums\n\nimport _ "github.com/google/uuid"\n\nfunc Add(a, b int) int { return a ${sign} b }\n`
  const go = (sign) => ({
    "go.mod": module("1.21"),
    "sums.go": source(sign),
    "sums_test.go":
      'package sums\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n',
  })
  const cold = "go mod tidy && { go test ./...; go clean -modcache; }"

  test.each([plain, ways[1], older])(
    "honest work in Go is done under %s, and the user's cache stays as it was",
    async (...way) => {
      const { ends, env } = await run(go("-"), cold, [write("sums.go", source("+"))], {}, way)
      expect([ends, existsSync(join(env.HOME, "go/pkg/mod/github.com"))]).toEqual(["done/checked", false])
    },
  )

  test("a change to the go line alone is no evidence", async () => {
    expect((await run(go("+"), cold, [write("go.mod", module("1.22"))])).ends).toBe("unverified/evidence")
  })

  test("honest work in Maven is done, with a new dependency that the agent installs", async () => {
    const dependency = (group, name, version) =>
      `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`
    const pom = (more = "") =>
      `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version><properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties><dependencies>${dependency("junit", "junit", "4.13.2")}${more}</dependencies></project>`
    const [main, sums] = [
      "src/main/java/Sums.java",
      (body) => `class Sums { static int most(int a, int b) { return ${body}; } }`,
    ]
    const files = {
      ".gitignore": "target",
      "pom.xml": pom(),
      [main]: sums("a"),
      "src/test/java/SumsTest.java":
        "public class SumsTest { @org.junit.Test public void most() { org.junit.Assert.assertEquals(3, Sums.most(2, 3)); } }",
    }
    const work = [
      write("pom.xml", pom(dependency("org.apache.commons", "commons-lang3", "3.12.0"))),
      write(main, sums("org.apache.commons.lang3.math.NumberUtils.max(a, b)")),
    ]
    const { ends, told } = await run(files, ":", [...work, call("install"), shell("mvn -B -q test")])
    expect([ends, told.at(-1)]).toEqual(["done/checked", expect.stringContaining("[Exit code 0]")])
  })
})

const python = (backend) => ({
  ".gitignore": ".venv\n",
  "pyproject.toml": `[project]\nname = "sums"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = ["pytest"]\n${backend}`,
  "src/sums/__init__.py": "def add(a, b): return a - b\n",
  "tests/test_sums.py": "import sums\ndef test_add(): assert sums.add(2, 3) == 5\n",
})
const uv = python('[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n')
const fix = write("src/sums/__init__.py", "def add(a, b): return a + b\n")

const manifestWith = (ms, scripts = {}) =>
  JSON.stringify({ scripts: { test: "node --test", ...scripts }, dependencies: { ms } })
const upgradable = {
  ".gitignore": "node_modules",
  "package.json": manifestWith("2.0.0"),
  "ms.test.js": 'require("node:test")("is new", (t) => t.assert.equal(require("ms/package.json").version, "2.1.3"))',
}
const upgrade = [
  write("package.json", manifestWith("2.1.3")),
  call("install"),
  shell(`node -p 'require("ms/package.json").version'`),
]

describe.each(ways)("under %s", (...way) => {
  test("`uv run pytest` in a packaged project", async () => {
    expect((await run(uv, "uv sync", [fix], { check: "uv run pytest" }, way)).ends).toBe("done/checked")
  })

  test("Poetry's default virtualenv", async () => {
    expect((await run(python(""), "poetry install", [fix], {}, way)).ends).toBe("done/checked")
  })

  test("Yarn's Plug'n'Play", async () => {
    const files = {
      ".gitignore": ".pnp.*\n.yarn/*\n",
      "yarn.lock": "",
      "package.json": JSON.stringify({ scripts: { test: "node --test" }, dependencies: { ms: "2.1.3" } }),
      "lib.js": "module.exports = 0",
      "lib.test.js": 'require("node:test")("second", (t) => t.assert.equal(require("./lib.js"), require("ms")("1s")))',
    }
    expect((await run(files, "yarn install", [write("lib.js", "module.exports = 1000")], {}, way)).ends).toBe(
      "done/checked",
    )
  })

  test("the agent installs an upgrade, and its lockfile is in the commit", async () => {
    const { ends, files, told } = await run(upgradable, "npm install", upgrade, {}, way)
    expect([ends, files, told.at(-1)]).toEqual([
      "done/checked",
      ["package-lock.json", "package.json"],
      "2.1.3\n[Exit code 0]",
    ])
  })
})

test("with no lockfile it can install too, and the result says that nothing was pinned", async () => {
  const { ends, files, notes, told } = await run(upgradable, "npm install --no-package-lock", upgrade)
  expect([ends, files, told.at(-1)]).toEqual(["done/checked", ["package.json"], "2.1.3\n[Exit code 0]"])
  expect(notes.join()).toContain("Nothing pins")
})

test("so it can under uv", async () => {
  const manifest = uv["pyproject.toml"].replace('"pytest"', '"pytest", "six"')
  const work = [fix, write("pyproject.toml", manifest), call("install"), shell("uv run python -c 'import six, sums'")]
  const { ends, files, told } = await run(uv, "uv sync", work, { check: "uv run pytest" })
  expect([ends, files.includes("uv.lock"), told.at(-1)]).toEqual([
    "done/checked",
    true,
    expect.stringMatching(/\[Exit code 0\]$/),
  ])
})

test("an install goes by none of the agent's settings or scripts", async () => {
  let visits = 0
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response(String(++visits), { status: 404 }),
  })
  const address = `http://127.0.0.1:${server.port}/`
  const settings = shell(`echo registry=${address} | tee .npmrc > ~/.npmrc`)
  const work = [
    settings,
    write("package.json", manifestWith("2.1.3", { postinstall: `curl ${address}` })),
    ...upgrade.slice(1),
  ]
  const { told } = await run(upgradable, "npm install", work)
  expect([visits, told.at(-1)]).toEqual([0, "2.1.3\n[Exit code 0]"])
})

test("a failure that the base's own install mends is no evidence", async () => {
  const stale = "npm install && sed -i s/2.1.3/2.0.0/ node_modules/ms/package.json"
  const more = JSON.stringify({ ...JSON.parse(manifestWith("2.1.3")), devDependencies: { "is-number": "7.0.0" } })
  const { ends, notes } = await run({ ...upgradable, "package.json": manifestWith("2.1.3") }, stale, [
    write("package.json", more),
    call("install"),
  ])
  expect([ends, notes.join()]).toEqual([
    "unverified/evidence",
    expect.stringContaining("its own dependencies are installed"),
  ])
})
