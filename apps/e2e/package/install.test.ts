import { afterAll, beforeAll, describe, expect, test } from "bun:test"
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import manifest from "../../../package.json" with { type: "json" }
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, git, makeRepo, sandbox, write } from "../../../test/world.js"
import { checkout, freshClone, remove, run, userWithout } from "./machine.js"
import { packed } from "./pack.js"

const bundle = "dist/apps/cli/main.js"
const env = userWithout()
const source = freshClone()
const tarball = await packed()
const effect = `effect@${manifest.dependencies.effect}`
const example = readFileSync(join(checkout, "docs/examples/total.ts"), "utf8")
const entries = Object.keys(manifest.exports)
  .filter((subpath) => !subpath.endsWith(".json"))
  .map((subpath) => join(manifest.name, subpath))

afterAll(() => remove(source, env.HOME), 600_000)

test("the tarball holds the sources, the build and the bin, and no test", async () => {
  const files = (await run(["tar", "tzf", tarball], source, env)).stdout.trim().split("\n")
  const promised = [
    ...Object.values(manifest.exports).flatMap(targetsOf),
    manifest.bin.theseus,
    "LICENSE",
    `${bundle}.jsc`,
  ]
  expect(promised.filter((file) => !files.includes(join("package", file)))).toEqual([])
  expect(files.filter((file) => /\.test\.|\/test\/|\/recorded\/|e2e/.test(file))).toEqual([])
})

test("a clone runs its source, and not the bundle that was built before an edit", async () => {
  const clone = writeFiles(freshClone(), {
    [bundle]: 'console.log("built")',
    "apps/cli/src/main.ts": 'console.log("edited")',
  })
  symlinkSync(join(checkout, "node_modules"), join(clone, "node_modules"))
  const { stdout } = await run([join(clone, manifest.bin.theseus), "version"], clone, env)
  expect(stdout).toBe("edited\n")
})

function targetsOf(entry) {
  return typeof entry === "string" ? [entry] : Object.values(entry)
}

describe.each([
  // 9.2 also installs Bun's build for musl.
  ...["9.2.0", "10", "11"].map((version) => ({
    from: `npm ${version}, from a tarball`,
    add: ["npx", "--yes", `npm@${version}`, "install", tarball],
    built: true,
    onlyRuns: version !== "11",
  })),
  { from: "npm, from a git URL", add: ["npm", "install", `git+file://${source}`], built: true },
  { from: "bun, from a tarball", add: [process.execPath, "add", tarball], built: true },
  // Bun does not run a git dependency's build, so this one has no JavaScript for Node and no declarations.
  { from: "bun, from a git URL", add: [process.execPath, "add", `git+file://${source}`], built: false },
])("installed with $from", ({ add, built, onlyRuns }) => {
  const project = scratch({ "package.json": '{ "private": true, "type": "module" }', "total.ts": example })
  const theseus = join(project, "node_modules/.bin/theseus")
  beforeAll(async () => {
    await run([...add, effect], project, env)
    // So that what follows can only pass on the bundle.
    if (built) rmSync(join(project, "node_modules", manifest.name, "apps/cli/src/main.ts"))
  }, 600_000)
  afterAll(() => remove(project), 600_000)

  test("the bin runs a mission", async () => {
    const script = [call("grep", { pattern: "41" }), write("answer.txt", "42\n")]
    using server = serveModel("anthropic", (turn) => script[turn] ?? { text: "Done." })
    const repo = makeRepo({ "answer.txt": "41\n" })
    const flags = ["--check", "grep -q 42 answer.txt", "--model", server.ref, "--sandbox", sandbox, "--json"]
    const mission = JSON.parse(
      (await run([theseus, "dispatch", "42", ...flags], repo, { ...env, ...server.env })).stdout,
    )

    expect(mission).toMatchObject({ status: "done", evidence: "checked" })
    expect(git(repo, "show", `${mission.branch}:answer.txt`)).toBe("42")
    // These two come from packages that are loaded late: ripgrep and the prices.
    expect(JSON.stringify(server.requests[1].body.messages.at(-1))).toContain("answer.txt:1")
    expect(mission.usage.costUsd).toBeGreaterThan(0)
  })

  if (onlyRuns) return

  test("the library's example runs as written", async () => {
    expect((await run([process.execPath, "--no-install", "total.ts"], project, env)).stdout).toBe("done checked\n")
    expect(existsSync(join(project, "missions.db"))).toBe(true)
  })

  test("the bin starts a daemon, which serves the dashboard and answers the hook", async () => {
    const home = { ...env, THESEUS_HOME: join(scratch(), "home"), THESEUS_PORT: "0" }
    const ask = async (...args) => (await run([theseus, ...args], project, home)).stdout
    try {
      const headers = JSON.parse(await ask("token", "header", "--start"))
      const { port } = JSON.parse(await ask("daemon", "start", "--json"))
      const get = (path) => fetch(new URL(path, `http://127.0.0.1:${port}`), { headers, proxy: false })
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await get("/")).text())
      expect((await get(script)).headers.get("content-type")).toContain("javascript")
      expect(await ask("hook", join(checkout, "apps/plugin/compatibility.yaml"))).toContain("not set up")
    } finally {
      await ask("daemon", "stop")
    }
  })

  if (!built) return

  test("the example runs on Node with inMemory", async () => {
    const onNode = example
      .replace('{ sqlite } from "theseus-missions/store"', '{ inMemory } from "theseus-missions"')
      .replace(/sqlite\(.*?\)/, "inMemory")
    writeFiles(project, { "total.js": onNode })
    expect((await run(["node", "total.js"], project, env)).stdout).toBe("done checked\n")
  })

  test("a strict project type-checks against the published types", async () => {
    const compilerOptions = { module: "NodeNext", target: "ES2023", strict: true, noEmit: true, types: [] }
    const misuse = `
      ${entries.map((entry, n) => `export * as entry${n} from "${entry}"`).join("\n")}
      import { anthropic } from "theseus-missions/models"
      import { Missions } from "theseus-missions/harness"
      // @ts-expect-error the input's type comes from its schema
      defineTool({ name: "a", description: "a", input: Schema.Struct({ n: Schema.Int }), execute: ({ n }) => n.length })
      // @ts-expect-error a mission needs a model and a store
      Effect.runPromise(runMission(mission))
      // @ts-expect-error statuses are a closed set
      result.status === "finished"
      // @ts-expect-error a model has a name
      anthropic({ model: 5 })
      // @ts-expect-error a request's keys are the flags
      Missions.use((missions) => missions.dispatch({ goal: "a", chek: "b" }))`
    writeFiles(project, { "typed.ts": example + misuse, "tsconfig.json": JSON.stringify({ compilerOptions }) })
    expect((await run([join(checkout, "node_modules/.bin/tsc")], project, env)).stdout).toBe("")
  })
})
