import { Effect } from "effect"
import { nearest, resolve } from "../paths.js"
import type { Files, Language } from "./language.js"
import { asTable, canonical, fingerprintOf, parseJson, type Table } from "./manifest.js"
import { sectionsAt } from "./sections.js"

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

export const yamlSections: ReturnType<typeof sectionsAt> = sectionsAt(/^["']?([\w-]+)["']?[ \t]*:/gm)
export const isCatalog = (name: string): boolean => /^catalogs?$/.test(name)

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

/** The package manager that a folder uses, and where its lockfile is, if it has one. */
export const managerOf = Effect.fnUntraced(function* (
  folder: string,
  files: Files,
): Effect.fn.Return<{ manifest: Table; manager: string; root: string | undefined; isBerry: boolean }> {
  const manifest = parseJson((yield* files.read(resolve(folder, "package.json"))) ?? "") ?? {}
  const root = nearest(folder, Object.keys(lockfiles), files)
  const locked = Object.entries(lockfiles).find(([name]) => files.paths.has(resolve(root ?? folder, name)))?.[1]
  const manager = /^(npm|pnpm|yarn|bun)@/.exec(String(manifest.packageManager))?.[1] ?? locked ?? "npm"
  const lock = (yield* files.read(resolve(root ?? folder, "yarn.lock"))) ?? ""
  const isBerry = lock.includes("__metadata:") || /^yarn@(?!1\.)/.test(String(manifest.packageManager))
  return { manifest, manager, root, isBerry: manager === "yarn" && isBerry }
})

/** By package manager: the install that keeps to the lockfile, the one that updates it, and what turns scripts off. */
const installs: Readonly<Record<string, readonly [string, string, string]>> = {
  npm: ["npm ci", "npm install", "--ignore-scripts --no-audit --no-fund"],
  // It asks before it replaces a node_modules that was made elsewhere, and nobody is there to answer.
  pnpm: [
    "pnpm install --frozen-lockfile",
    "pnpm install --no-frozen-lockfile",
    "--ignore-scripts --config.confirmModulesPurge=false",
  ],
  yarn: ["yarn install --frozen-lockfile", "yarn install", "--ignore-scripts"],
  berry: ["yarn install --immutable", "yarn install --no-immutable", "--mode=skip-build"],
  bun: ["bun install --frozen-lockfile", "bun install", "--ignore-scripts"],
}

export const javascriptPackages: Pick<Language, "dependencies" | "recipe" | "offline" | "companions" | "carried"> = {
  dependencies: {
    globs: [`**/{package.json,pnpm-workspace.yaml,${Object.keys(lockfiles).join(",")}}`],
    settings: [
      "**/.{npmrc,yarnrc,yarnrc.yml,pnpmfile.cjs,pnpmfile.mjs}",
      "**/.yarn/{releases,plugins}/**",
      "**/bunfig.toml",
    ],
    fingerprint,
    install: Effect.fnUntraced(function* (folder: string, files: Files) {
      const { manager, root, isBerry } = yield* managerOf(folder, files)
      const [frozen, update, flags] = installs[isBerry ? "berry" : manager] ?? []
      if (root !== undefined) return { command: `${frozen} ${flags}`, update: `${update} ${flags}`, folder: root }
      const unlocked = { npm: " --no-package-lock", bun: " --no-save" }[manager] ?? (isBerry ? "" : " --no-lockfile")
      return { command: `${update} ${flags}${unlocked}`, folder, unpinned: true }
    }),
  },
  recipe: Effect.fnUntraced(function* (folder, files, carried) {
    if (!files.paths.has(resolve(folder, "package.json"))) return undefined
    const { manifest, manager, root, isBerry } = yield* managerOf(folder, files)
    const [frozen = "", update = ""] = installs[isBerry ? "berry" : manager] ?? []
    const names = Object.keys({ ...asTable(manifest.dependencies), ...asTable(manifest.devDependencies) })
    // A program need not have its package's name. With nothing installed, any that a script starts with is missing.
    const isBare = names.length > 0 && !carried.some((path) => path.endsWith("node_modules"))
    const programs = isBare
      ? Object.values(asTable(manifest.scripts))
          .join(";")
          .match(/(?<=^|[;&|] *)\w[\w-]*/g)
      : []
    const script = ["build", "compile"].find((name) => name in asTable(manifest.scripts))
    return {
      install: root === undefined ? update : frozen,
      brings: [...names, ...(programs ?? []), ...(isBerry ? ["node_modules"] : [])],
      build: script && `${manager} run ${script}`,
    }
  }),
  offline: { npm_config_fetch_retries: "0", npm_config_update_notifier: "false" },
  companions: {
    globs: ["**/.pnp.{cjs,js,loader.mjs,data.json}", "**/.yarn{,/cache,/unplugged,/install-state.gz}"],
    // It names Yarn's cache by a relative path.
    repairs: { ".pnp.cjs": "yarn install --mode=skip-build" },
  },
  carried: {
    matches: (name) => name === "node_modules",
    pathHolders: [".bin/*", ".pnpm/node_modules/.bin/*", ".modules.yaml", ".pnpm-workspace-state*.json"],
  },
}
