import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { basename, dirname, join, resolve } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import { type Files, isFixture, isSource, isWithin, matcher, Toolchains } from "#toolchains"
import { fields } from "./git.js"
import { exec } from "./process.js"
import type { Repository } from "./repository.js"
import { installationsOn } from "./sandbox/installations.js"
import { holdsSecret, isNamedAsSecret } from "./secrets.js"
import { Machine, onFiles, type TaskGen } from "./system.js"

const optional = <S extends Schema.Top>(item: S) => Schema.optionalKey(Schema.Array(item))

export class Service extends Schema.Opaque<Service>()(Schema.Struct({ port: Schema.Int, command: Schema.String })) {}

/** What checkouts get from outside the repository. Paths are absolute. */
export class Surroundings extends Schema.Opaque<Surroundings>()(
  Schema.Struct({
    services: optional(Service),
    forwards: optional(Schema.Int),
    mounts: optional(Schema.String),
    /** Packages that a manifest names by their folders, and the secrets in those. */
    siblings: optional(Schema.String),
    veiled: optional(Schema.String),
    /** What was installed for the project elsewhere. Without overlays it is copied to `path`, which is from the root. */
    environments: optional(Schema.Struct({ source: Schema.String, path: Schema.String })),
    /** The interpreters that the carried folders link to. */
    interpreters: optional(Schema.String),
  }),
) {}

/** Why no command may be shown a folder, if none may. */
export const tooWide = Effect.fnUntraced(function* (folder: string): TaskGen<string | undefined> {
  const [fs, { env, home }] = [yield* FileSystem.FileSystem, yield* Machine]
  const real = (path: string) => Effect.orElseSucceed(fs.realPath(path), () => path)
  const [users, own] = [yield* real(env.HOME ?? homedir()), yield* real(home)]
  if (isWithin(folder, users)) return "it would show your whole home"
  if (isWithin(folder, own) || isWithin(own, folder))
    return "it would show THESEUS_HOME, with its keys and other missions"
  return /^\/(tmp$|(proc|dev)(\/|$))/.test(folder) ? "the sandbox has one of its own" : undefined
})

/** What the repository's own files lead to. `files` are the base's, so no work can add to it. */
export const findSurroundings = Effect.fnUntraced(function* (
  repository: Repository,
  files: Files,
  carried: ReadonlyArray<string>,
): TaskGen<Surroundings> {
  const fs = yield* FileSystem.FileSystem
  const siblings = yield* siblingsOf(repository.root, files)
  const environments = yield* environmentsOf(repository, carried)
  const installed = [...carried.map((path) => join(repository.root, path)), ...environments.map(({ source }) => source)]
  const needed = (yield* Toolchains).languages.flatMap(({ carried }) => carried?.needs ?? [])
  const bins = installed.flatMap((folder) => needed.map((path) => join(folder, path)))
  const found = yield* Effect.filter(bins, (path) => Effect.isSuccess(fs.access(path)))
  const interpreters = yield* installationsOn(found.map(dirname), (yield* Machine).env.HOME ?? homedir())
  return {
    siblings,
    veiled: (yield* Effect.forEach(siblings, secretsIn)).flat(),
    environments,
    interpreters: interpreters.filter((path) => !installed.some((folder) => isWithin(folder, path))),
  }
})

/** A repository is somebody else's text. So a folder that it names is shown only if it is a package of the same kind. */
const siblingsOf = Effect.fnUntraced(function* (root: string, files: Files) {
  const fs = yield* FileSystem.FileSystem
  const found = new Set<string>()
  for (const { dependencies } of (yield* Toolchains).languages) {
    const declares = matcher(dependencies?.globs ?? [])
    const manifests = [...files.paths].filter(
      (path) => declares(path) && !/lock|\.sum$/.test(basename(path)) && !isFixture(path),
    )
    const todo = manifests.slice(0, 200).map((path) => [join(root, path), files.read(path)] as const)
    for (const [manifest, read] of todo) {
      const text = (yield* read) ?? ""
      const declared = /\.\.\/|(file|link):\/|(=>|=|-e) *"?\//.test(text)
        ? dependencies?.fingerprint(manifest, text)
        : ""
      for (const path of declared?.match(/(?<=^|[\s"'=]|(?:file|link|portal):)(?:\.\.)?\/[^\s"'[,#]*/gm) ?? []) {
        const folder = resolve(dirname(manifest), path)
        const real = yield* Effect.orElseSucceed(fs.realPath(folder), () => root)
        if (found.has(folder) || isWithin(root, real) || isWithin(real, root) || (yield* tooWide(real))) continue
        const names = yield* Effect.orElseSucceed(fs.readDirectory(real), () => [])
        for (const file of names.filter(declares).map((name) => join(folder, name))) {
          found.add(folder)
          todo.push([file, Effect.orElseSucceed(fs.readFileString(file), () => "")])
        }
      }
    }
  }
  return [...found]
})

/** A git directory holds stashes and the logins of remotes, and a package manager's settings hold tokens. */
const secretsIn = Effect.fnUntraced(function* (folder: string) {
  const skipped = "( -name node_modules -o -name site-packages -o -name target ) -prune -o".split(" ")
  const find = [`${folder}/`, ...skipped, "-name", ".git", "-print0", "-prune", "-o", "-type", "f", "-print0"]
  const paths = (yield* fields(exec("find", find, { accept: "any" }))).map((path) => resolve(path))
  const isNamed = (path: string) =>
    isNamedAsSecret(path.slice(1)) ||
    /\/\.(git|npmrc|yarnrc\.yml)$/.test(path) ||
    (!isSource(path) && /\/\.?(secrets?|credentials|ssh)\//.test(path.slice(folder.length)))
  const isSecret = (path: string) =>
    Effect.promise(async () => isNamed(path) || (await holdsSecret(path).catch(() => false)))
  return yield* Effect.filter(paths, isSecret, { concurrency: 16 })
})

const environmentsOf = Effect.fnUntraced(function* ({ root, folder }: Repository, carried: ReadonlyArray<string>) {
  const [{ env }, { languages }] = [yield* Machine, yield* Toolchains]
  const scan = (glob: string, cwd: string, onlyFiles: boolean) =>
    Effect.orElseSucceed(
      onFiles(() => [...new Bun.Glob(glob).scanSync({ cwd, absolute: true, dot: true, onlyFiles })].sort()),
      () => [],
    )
  const found = new Map<string, string>()
  for (const { environments, carried: kind } of languages) {
    for (const { within, name, isOwn, ...place } of environments?.(join(root, folder), env.HOME ?? homedir(), env) ??
      []) {
      const [path, source] = [join(folder, place.path), (yield* scan(name, within, false)).at(-1)]
      if (!source || isWithin(root, source) || carried.includes(path) || found.has(path)) continue
      const holders = isOwn
        ? []
        : (yield* Effect.forEach(kind?.pathHolders ?? [], (glob) => scan(glob, source, true))).flat()
      if (isOwn || (yield* onFiles(() => holders.some((file) => readFileSync(file).includes(root)))))
        found.set(path, source)
    }
  }
  return [...found].map(([path, source]) => ({ path, source }))
})
