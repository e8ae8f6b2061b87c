import { Effect } from "effect"
import { pathsUnder, resolve } from "../paths.js"
import { bunTest } from "../runners/bun-test.js"
import { jest } from "../runners/jest.js"
import { mocha } from "../runners/mocha.js"
import { nodeTest } from "../runners/node-test.js"
import { vitest } from "../runners/vitest.js"
import { expandJavaScript } from "./javascript-commands.js"
import { isCatalog, javascriptPackages, managerOf, yamlSections } from "./javascript-packages.js"
import type { Files, Language } from "./language.js"
import { asTable, graftJson } from "./manifest.js"
import { graftSections } from "./sections.js"

const code = "{js,cjs,mjs,jsx,ts,cts,mts,tsx}"

const testing = /node:test|(?<![.\w])(assert\b|(expect|test|it|describe)\()/

const yardstickKeys = [
  ...["scripts", "config", "wireit", "workspaces", "packageManager", "devEngines", "volta", "pnpm"],
  ...["patchedDependencies", "jest", "mocha", "ava", "tap", "babel", "nyc", "c8", "eslintConfig", "eslintIgnore"],
  ...["prettier", "xo", "standard"],
]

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
    "**/{test/mocha.opts,xo.config.*}",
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
      graft: (source, yardstick) => Effect.succeed(testing.test(yardstick) ? yardstick : source),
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
    pattern:
      /@ts-(?:nocheck|ignore|expect-error)|\b(?:eslint|oxlint)-disable|\bbiome-ignore|\b(?:istanbul|c8|v8) ignore/g,
    whole: /@ts-nocheck|\/\*\s*(es|ox)lint-disable(?!-)|biome-ignore-all|ignore file/,
  },
  expand: expandJavaScript,
  tools: ["tsc", "vue-tsc", "eslint", "oxlint", "biome", "prettier", "xo", "standard", "vite", "babel", "rimraf"],
  failAtEnd: (path, content) =>
    /\.[cm]?[jt]sx?$/.test(path)
      ? `${content.replaceAll("process.exit(", "process.exit(1, ")}\nthrow new Error("The end")\n`
      : undefined,
  runners: [nodeTest, bunTest, jest, vitest, mocha],
  testCommand: Effect.fnUntraced(function* (folder: string, files: Files) {
    const { manifest, manager } = yield* managerOf(folder, files)
    const script = asTable(manifest.scripts).test
    if (typeof script === "string" && !script.includes("no test specified")) {
      return manager === "bun" ? "bun run test" : `${manager} test`
    }
    if (!pathsUnder(folder, files).some((path) => /[._](test|spec)\.[cm]?[jt]sx?$/.test(path))) return undefined
    if (files.paths.has(resolve(folder, "pnpm-workspace.yaml"))) return "pnpm -r test"
    if (manager === "bun") return "bun test"
    return manager === "npm" && manifest.workspaces ? "npm test --workspaces --if-present" : undefined
  }),
  ...javascriptPackages,
  litter: ["node_modules/", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".turbo/", "npm-debug.log*"],
  folders: (home, env) => {
    const data = env.XDG_DATA_HOME ?? `${home}/.local/share`
    const cache = env.XDG_CACHE_HOME ?? `${home}/.cache`
    const both = (name: string) => [`${cache}/${name}`, `${home}/Library/Caches/${name}`]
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
        ...(env.PLAYWRIGHT_BROWSERS_PATH ? [env.PLAYWRIGHT_BROWSERS_PATH] : both("ms-playwright")),
        ...(env.CYPRESS_CACHE_FOLDER ? [env.CYPRESS_CACHE_FOLDER] : both("Cypress")),
        env.PUPPETEER_CACHE_DIR ?? `${home}/.cache/puppeteer`,
        `${home}/Library/pnpm`,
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
