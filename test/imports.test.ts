import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { isBuiltin } from "node:module"
import { join, posix } from "node:path"
import manifest from "../package.json" with { type: "json" }

/** Lowest first. A part imports only from the layers before its own, but one app may use another. */
const layers = [
  ["packages/core"],
  ["packages/models", "packages/store", "packages/mcp"],
  ["packages/harness", "packages/api", "packages/cluster"],
  ["apps/cli", "apps/daemon", "apps/web", "apps/plugin"],
]
const layerOf = (part) => layers.findIndex((layer) => layer.includes(part))
const partOf = (path) => path.split("/").slice(0, 2).join("/")

// Biome keeps the form regular. A transpiler's list would leave out the imports of types.
const statement = /^(?:import|(?:import|export)\b[^"'`=;()]*?\bfrom) "([^"]+)"|\b(?:import|require)\(\s*"([^"]+)"/gm

const faultIn = (file, specifier) => {
  const part = partOf(file)
  if (specifier.startsWith(".")) {
    const target = posix.join(posix.dirname(file), specifier)
    if (partOf(target) === part) return undefined
    if (part === "apps/plugin") return "the plugin stands alone"
    const amongApps = layerOf(part) === 3 && (layerOf(partOf(target)) === 3 || target === "package.json")
    return amongApps ? undefined : `another package is imported as ${manifest.name}/NAME`
  }
  const [, name, subpath] = /^((?:@[^/]+\/)?[^/]+)\/?(.*)/.exec(specifier)
  if (part === "packages/core") return name === "effect" ? undefined : "core imports only effect"
  if (part === "apps/plugin") return specifier.startsWith("node:") ? undefined : "the plugin stands alone"
  if (name === manifest.name) {
    const target = layerOf(`packages/${subpath === "" || subpath === "testing" ? "core" : subpath}`)
    return target >= 0 && target < layerOf(part) ? undefined : "imports run one way"
  }
  const installed = name in manifest.dependencies || isBuiltin(specifier) || specifier.startsWith("bun:")
  return installed ? undefined : "users get only the root's dependencies"
}

const faultsIn = (file, source) => {
  if (layerOf(partOf(file)) < 0) return [`${file}: ${partOf(file)} is in no layer`]
  return [...source.matchAll(statement)].flatMap(([, declared, called]) => {
    const fault = faultIn(file, declared ?? called)
    return fault ? [`${file} imports ${declared ?? called}: ${fault}`] : []
  })
}

const root = join(import.meta.dir, "..")
const shipped = [...new Bun.Glob("{packages,apps}/*/{src,hooks,scripts}/**/*.{ts,tsx,js,mjs}").scanSync(root)]
  .filter((file) => !/^apps\/(bench|e2e)\/|\.test\.tsx?$/.test(file))
  .map((file) => [file, readFileSync(join(root, file), "utf8")])

test("imports run one way, from the apps down to core", () => {
  expect(shipped.map(([file]) => file)).toContainValues(["packages/core/src/tool.ts", "apps/cli/src/main.ts"])
  expect(shipped.flatMap(([file, source]) => faultsIn(file, source))).toEqual([])
})

test("only package-root.ts asks where it is, since the bundle is somewhere else", () => {
  const asking = shipped.filter(([file, source]) => file.includes("/src/") && /import\.meta|__dirname/.test(source))
  expect(asking.map(([file]) => file)).toEqual(["apps/daemon/src/package-root.ts"])
})

test("core uses no global of Bun or Node", () => {
  const core = shipped.filter(([file]) => partOf(file) === "packages/core")
  expect(core.filter(([, source]) => /\b(Bun|Buffer|process)\.\w/.test(source)).map(([file]) => file)).toEqual([])
})

test.each([
  ["packages/core", 'import { join } from "node:path"', "only effect"],
  ["packages/core", 'import type { Database } from "bun:sqlite"', "only effect"],
  ["packages/core", 'export * from "@effect/platform-bun"', "only effect"],
  ["packages/core", 'const sdk = await import("openai")', "only effect"],
  ["packages/store", 'import {\n  type Missions,\n} from "theseus-missions/harness"', "one way"],
  ["packages/mcp", 'import "theseus-missions/models"', "one way"],
  ["packages/api", 'export { entity } from "theseus-missions/cluster"', "one way"],
  ["packages/cluster", 'import { serve } from "../../../apps/daemon/src/serve.js"', "another package"],
  ["apps/daemon", 'import { plan } from "../../../packages/harness/src/plan.js"', "another package"],
  ["apps/cli", 'import { peers } from "../../bench/src/peers.js"', "another package"],
  ["apps/cli", 'import { format } from "@biomejs/biome"', "the root's dependencies"],
  ["apps/plugin", 'import { Effect } from "effect"', "stands alone"],
  ["packages/extras", "", "in no layer"],
])("%s may not %j", (part, source, fault) => {
  expect(faultsIn(`${part}/src/a.ts`, source)).toEqual([expect.stringContaining(fault)])
})

test.each([
  ["packages/mcp", 'import { defineTool } from "theseus-missions"'],
  ["packages/cluster", 'import { postgres } from "theseus-missions/store"'],
  ["apps/daemon", 'import { contract } from "theseus-missions/api"'],
  ["apps/cli", 'import { serve } from "../../daemon/src/serve.js"'],
])("%s may %j", (part, source) => {
  expect(faultsIn(`${part}/src/a.ts`, source)).toEqual([])
})
