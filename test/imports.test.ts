import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { isBuiltin } from "node:module"
import { join, posix } from "node:path"
import manifest from "../package.json" with { type: "json" }

/** The packages that each part may import. An app may use any, and the CLI also starts the daemon. */
const mayImport = {
  "packages/core": [],
  "packages/models": ["core"],
  "packages/store": ["core"],
  "packages/mcp": ["core"],
  "packages/cluster": ["core", "store"],
  "packages/schemas": ["core"],
  "packages/wording": ["core", "schemas"],
  "packages/api": ["core", "schemas"],
  "packages/toolchains": [],
  "packages/workspace": ["wording", "toolchains"],
  "packages/proof": ["core", "schemas", "wording", "toolchains", "workspace"],
  "packages/harness": ["core", "models", "store", "mcp", "schemas", "wording", "toolchains", "workspace", "proof"],
  "apps/web": ["core", "schemas", "wording", "api"],
  "apps/daemon": "any",
  "apps/cli": "any",
  "apps/plugin": [],
}

/** Within the harness, lowest first. The files at its root are below them all. */
const floors = ["tools", "rules", "crew", "challenge", "pool", "review", "campaign", "forge", "missions"]
const floorOf = (file) =>
  /^packages\/harness\/src\/(index|unlisted)/.test(file) ? floors.length : floors.indexOf(file.split("/")[3])

const partOf = (path) => path.split("/").slice(0, 2).join("/")

// Biome keeps the form regular. A transpiler's list would leave out the imports of types.
const statement = /^(?:import|(?:import|export)\b[^"'`=;()]*?\bfrom) "([^"]+)"|\b(?:import|require)\(\s*"([^"]+)"/gm
const specifiersIn = (source) => [...source.matchAll(statement)].map(([, declared, called]) => declared ?? called)

/** The file of the project that a specifier names, if it names one. */
const targetOf = (file, specifier) => {
  if (specifier.startsWith(".")) return posix.join(posix.dirname(file), specifier).replace(/\.js$/, ".ts")
  if (specifier.startsWith("#")) return posix.normalize(manifest.imports["#*"].bun.replace("*", specifier.slice(1)))
  if (specifier.split("/")[0] !== manifest.name) return undefined
  return posix.normalize(manifest.exports[specifier.replace(manifest.name, ".")].bun)
}

const faultIn = (file, specifier) => {
  const [part, target] = [partOf(file), targetOf(file, specifier)]
  if (target === undefined) {
    const name = /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0]
    if (part === "packages/core") return name === "effect" ? undefined : "core imports only effect"
    if (part === "apps/plugin") return specifier.startsWith("node:") ? undefined : "the plugin stands alone"
    const isPure = part === "packages/toolchains" || file.startsWith("packages/proof/src/grading/")
    if (isPure && /^(node:(?!path)|bun:|@effect\/)/.test(specifier)) return "it must stay pure"
    const installed = name in manifest.dependencies || isBuiltin(specifier) || specifier.startsWith("bun:")
    return installed ? undefined : "users get only the root's dependencies"
  }
  const other = partOf(target)
  if (other === part) {
    if (file.includes("/grading/") && !target.includes("/grading/")) return "grading runs nothing"
    return part === "packages/harness" && floorOf(target) > floorOf(file) ? "that is a floor above" : undefined
  }
  if (mayImport[part] !== "any")
    return mayImport[part].includes(other.replace("packages/", "")) ? undefined : "imports run one way"
  const isAllowed =
    other.startsWith("packages/") || target === "package.json" || `${part} ${other}` === "apps/cli apps/daemon"
  return isAllowed ? undefined : "imports run one way"
}

const faultsIn = (file, source) => {
  if (!(partOf(file) in mayImport)) return [`${file}: ${partOf(file)} is in no layer`]
  return specifiersIn(source).flatMap((specifier) => {
    const fault = faultIn(file, specifier)
    return fault ? [`${file} imports ${specifier}: ${fault}`] : []
  })
}

/** The files that import themselves by some way round, types included. */
const inCircles = (files) => {
  const stem = (file) => file?.replace(/\.tsx?$/, "")
  const edges = new Map(
    files.map(([file, source]) => [stem(file), specifiersIn(source).map((one) => stem(targetOf(file, one)))]),
  )
  return [...edges.keys()].filter((start) => {
    const reached = new Set(edges.get(start))
    for (const file of reached) for (const next of edges.get(file) ?? []) reached.add(next)
    return reached.has(start)
  })
}

const root = join(import.meta.dir, "..")
// A runner's hook is a program for somebody else's process.
const shipped = [...new Bun.Glob("{packages,apps}/*/{src,hooks,scripts}/**/*.{ts,tsx,js,mjs}").scanSync(root)]
  .filter((file) => !/^apps\/(bench|e2e)\/|\.test\.tsx?$/.test(file))
  .map((file) => [file, readFileSync(join(root, file), "utf8").replace(/hook = String\.raw`[^`]*`/, "")])

test("imports run one way, from the apps down to core", () => {
  expect(shipped.map(([file]) => file)).toContainValues(["packages/core/src/tool.ts", "apps/cli/src/main.ts"])
  expect(shipped.flatMap(([file, source]) => faultsIn(file, source))).toEqual([])
})

test("no file is in a circle of imports", () => {
  expect(inCircles(shipped)).toEqual([])
  const [a, b, c] = ["./b.js", "./a.js", "./a.js"].map((other) => `import type { X } from "${other}"`)
  expect(inCircles(Object.entries({ "a.ts": a, "b.ts": b, "c.ts": c }))).toEqual(["a", "b"])
})

test("grading uses no Effect, and so can run nothing", () => {
  const grading = shipped.filter(([file]) => file.startsWith("packages/proof/src/grading/"))
  expect(grading.length).toBeGreaterThan(5)
  expect(grading.filter(([, source]) => /\b(Effect|Bun|Date|process)\.\w/.test(source)).map(([file]) => file)).toEqual(
    [],
  )
})

test("only two files ask where they are, since the bundle is somewhere else", () => {
  const asking = shipped.filter(([file, source]) => file.includes("/src/") && /import\.meta|__dirname/.test(source))
  // The second only wants to know when that place has changed.
  expect(asking.map(([file]) => file).toSorted()).toEqual([
    "apps/daemon/src/package-root.ts",
    "packages/proof/src/kept-trials.ts",
  ])
})

test("core uses no global of Bun or Node", () => {
  const core = shipped.filter(([file]) => partOf(file) === "packages/core")
  expect(core.filter(([, source]) => /\b(Bun|Buffer|process)\.\w/.test(source)).map(([file]) => file)).toEqual([])
})

test.each([
  ["packages/core/src", 'import { join } from "node:path"', "only effect"],
  ["packages/core/src", 'import type { Database } from "bun:sqlite"', "only effect"],
  ["packages/core/src", 'export * from "@effect/platform-bun"', "only effect"],
  ["packages/core/src", 'const sdk = await import("openai")', "only effect"],
  ["packages/store/src", 'import {\n  type Missions,\n} from "theseus-missions/harness"', "one way"],
  ["packages/mcp/src", 'import "theseus-missions/models"', "one way"],
  ["packages/cluster/src", 'import { serve } from "../../../apps/daemon/src/serve.js"', "one way"],
  ["packages/workspace/src", 'import { grade } from "#proof"', "one way"],
  ["packages/proof/src", 'import { sqlite } from "theseus-missions/store"', "one way"],
  ["packages/proof/src/grading", 'import { Trials } from "../trials.js"', "runs nothing"],
  ["packages/toolchains/src", 'import { spawn } from "node:child_process"', "pure"],
  ["packages/harness/src/tools", 'import { deliver } from "../missions/deliver.js"', "a floor above"],
  ["apps/web/src", 'import { plain } from "../../cli/src/terminal.js"', "one way"],
  ["apps/cli/src", 'import { peers } from "../../bench/src/peers.js"', "one way"],
  ["apps/cli/src", 'import { format } from "@biomejs/biome"', "the root's dependencies"],
  ["apps/plugin/src", 'import { Effect } from "effect"', "stands alone"],
  ["packages/extras/src", "", "in no layer"],
])("%s may not %j", (folder, source, fault) => {
  expect(faultsIn(`${folder}/a.ts`, source)).toEqual([expect.stringContaining(fault)])
})
