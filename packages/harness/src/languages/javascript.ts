import { Effect } from "effect"
import { bunTest } from "../runners/bun-test.js"
import { jest } from "../runners/jest.js"
import { nodeTest } from "../runners/node-test.js"
import { vitest } from "../runners/vitest.js"
import { expandJavaScript } from "./javascript-commands.js"
import type { Files, Language } from "./language.js"
import { asTable, canonical, fingerprintOf, graftJson, parseJson, type Table } from "./manifest.js"
import { nearest, pathsUnder, resolve } from "./paths.js"
import { graftSections, sectionsAt } from "./sections.js"

const code = "{js,cjs,mjs,jsx,ts,cts,mts,tsx}"

const testing = /node:test|(?<![.\w])(assert\b|(expect|test|it|describe)\()/

const yardstickKeys = [
  ...["scripts", "config", "wireit", "workspaces", "packageManager", "devEngines", "volta", "pnpm"],
  ...["patchedDependencies", "jest", "mocha", "ava", "tap", "babel", "nyc", "c8", "eslintConfig", "eslintIgnore"],
  ...["prettier", "xo", "standard"],
]

const dependencyKeys = [
  ...["dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions"],
  ...["patchedDependencies", "pnpm", "catalog", "catalogs", "workspaces.catalog", "workspaces.catalogs"],
]

const lockfiles = {
  "pnpm-lock.yaml": "pnpm",
  "yarn.lock": "yarn",
  "bun.lock": "bun",
  "bun.lockb": "bun",
  "package-lock.json": "npm",
  "npm-shrinkwrap.json": "npm",
}

const yamlSections = sectionsAt(/^["']?([\w-]+)["']?[ \t]*:/gm)
const isCatalog = (name: string) => /^catalogs?$/.test(name)

/** npm's and bun's lockfiles repeat the name and version of each of the repository's own packages. */
const lockedPackages = (lock: Table): string => {
  const entries = Object.entries({ ...asTable(lock.packages), ...asTable(lock.workspaces) }).flatMap(([key, entry]) => {
    const isOwn = !Array.isArray(entry) && !key.includes("node_modules/")
    const value = isOwn ? fingerprintOf(asTable(entry), dependencyKeys) : canonical(entry)
    return value === "" ? [] : [`${key} ${value}`]
  })
  return entries.join("\n") + fingerprintOf(lock, dependencyKeys)
}

const fingerprint = (path: string, content: string): string => {
  if (path.endsWith("pnpm-workspace.yaml")) {
    const sections = yamlSections(content).filter(({ name }) => isCatalog(name) || /^(overrides|patched)/.test(name))
    return sections.map(({ text }) => text.trim()).join("\n")
  }
  // Bun's lockfile is JSON but for its trailing commas.
  const text = path.endsWith("bun.lock") ? content.replace(/,(?=\s*[}\]])/g, "") : content
  const table = /\.json$|bun\.lock$/.test(path) ? parseJson(text) : undefined
  if (!table) return content
  return path.endsWith("package.json") ? fingerprintOf(table, dependencyKeys) : lockedPackages(table)
}

const lockOf = (folder: string, files: Files) => {
  const root = nearest(folder, Object.keys(lockfiles), files)
  if (root === undefined) return undefined
  return { root, manager: Object.entries(lockfiles).find(([name]) => files.paths.has(resolve(root, name)))?.[1] }
}

export const javascript: Language = {
  tests: [
    `**/*{.test,.spec,_test,_spec,.test-d,.e2e-spec}.${code}`,
    `{test,tests}.${code}`,
    `**/spec/**/*Spec.${code}`,
    "**/{__tests__,__snapshots__}/**",
    "**/*.{test,spec}.*.snapshot",
  ],
  configuration: [
    "**/{jest,vitest,vite,babel,ava,playwright,cypress,eslint,prettier,nyc}.config.*",
    `**/{jest,vitest}.*.config.${code}`,
    "**/vitest.{workspace,projects}.*",
    `**/{jest,vitest,mocha,test,tests}{.,-}{setup,global-setup,teardown}.${code}`,
    `**/{setupTests,setup-tests,setupJest,setup-jest,testSetup}.${code}`,
    "**/.{mocharc,babelrc,swcrc,taprc,nycrc,c8rc,eslintrc,prettierrc,oxlintrc}{,.*}",
    "**/.{eslintignore,prettierignore,npmrc,yarnrc,yarnrc.yml,pnpmfile.cjs,pnpmfile.mjs,nvmrc,node-version}",
    "**/{tsconfig,jsconfig}{,.*}.json",
    "**/{bunfig.toml,biome.json,biome.jsonc,turbo.json,nx.json,lerna.json,node.config.json,jasmine.json}",
    // Jest applies a mock of a package without being asked, so a new one can change what old tests see.
    "**/__mocks__/**",
    "**/.yarn/{releases,plugins,patches}/**",
    "**/patches/*.patch",
  ],
  mixed: [
    {
      // Node runs these as tests, but source has such names too, as a `test` command does.
      globs: ["**/{test,test-*,*-test}.{js,cjs,mjs}"],
      holds: "tests",
      graft: (source, yardstick) => (testing.test(yardstick) ? yardstick : source),
    },
    { globs: ["**/package.json"], holds: "configuration", graft: graftJson(yardstickKeys) },
    {
      globs: ["**/pnpm-workspace.yaml"],
      holds: "configuration",
      graft: graftSections(yamlSections, (name) => !isCatalog(name)),
    },
  ],
  suppressions: {
    globs: [`**/*.${code}`, "**/*.{vue,svelte,astro}"],
    pattern: /@ts-(?:nocheck|ignore|expect-error)|\b(?:eslint|oxlint)-disable|\bbiome-ignore/g,
  },
  expand: expandJavaScript,
  runners: [nodeTest, bunTest, jest, vitest],
  testCommand: Effect.fnUntraced(function* (folder: string, files: Files) {
    const manifest = parseJson((yield* files.read(resolve(folder, "package.json"))) ?? "") ?? {}
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifest.packageManager))?.[1]
    const manager = declared ?? lockOf(folder, files)?.manager ?? "npm"
    const script = asTable(manifest.scripts).test
    if (typeof script === "string" && !script.includes("no test specified")) {
      return manager === "bun" ? "bun run test" : `${manager} test`
    }
    if (!pathsUnder(folder, files).some((path) => /[._](test|spec)\.[cm]?[jt]sx?$/.test(path))) return undefined
    if (files.paths.has(resolve(folder, "pnpm-workspace.yaml"))) return "pnpm -r test"
    if (manager === "bun") return "bun test"
    return manager === "npm" && manifest.workspaces ? "npm test --workspaces --if-present" : undefined
  }),
  dependencies: {
    globs: [`**/{package.json,pnpm-workspace.yaml,${Object.keys(lockfiles).join(",")}}`],
    fingerprint,
    install: Effect.fnUntraced(function* (folder: string, files: Files) {
      const lock = lockOf(folder, files)
      if (!lock) return undefined
      if (lock.manager === "npm") return { command: "npm ci --ignore-scripts --no-audit --no-fund", folder: lock.root }
      const isBerry = (yield* files.read(resolve(lock.root, "yarn.lock")))?.includes("__metadata:")
      const flags =
        lock.manager === "yarn" && isBerry ? "--immutable --mode=skip-build" : "--frozen-lockfile --ignore-scripts"
      // pnpm asks before it replaces a node_modules that was made elsewhere, and nobody is there to answer.
      const unasked = lock.manager === "pnpm" ? " --config.confirmModulesPurge=false" : ""
      return { command: `${lock.manager} install ${flags}${unasked}`, folder: lock.root }
    }),
  },
  carried: {
    matches: (name) => name === "node_modules",
    pathHolders: [".bin/*", ".pnpm/node_modules/.bin/*", ".modules.yaml", ".pnpm-workspace-state*.json"],
  },
  litter: ["node_modules/", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/", "npm-debug.log*"],
  folders: (home, env) => {
    const data = env.XDG_DATA_HOME ?? `${home}/.local/share`
    const cache = env.XDG_CACHE_HOME ?? `${home}/.cache`
    const bun = env.BUN_INSTALL ?? `${home}/.bun`
    const volta = env.VOLTA_HOME ?? `${home}/.volta`
    return {
      toolchains: [
        `${env.NVM_DIR ?? `${home}/.nvm`}/versions`,
        `${env.FNM_DIR ?? `${data}/fnm`}/node-versions`,
        `${volta}/bin`,
        `${volta}/tools`,
        `${bun}/bin`,
        `${bun}/install/global/node_modules`,
      ],
      packages: [
        env.PNPM_HOME ?? `${data}/pnpm`,
        env.COREPACK_HOME ?? `${cache}/node/corepack`,
        `${home}/.yarn/berry/cache`,
      ],
      caches: [
        `${env.npm_config_cache ?? `${home}/.npm`}/_cacache`,
        `${bun}/install/cache`,
        `${cache}/yarn`,
        `${cache}/pnpm`,
      ],
    }
  },
}
