import { basename, dirname, join, relative } from "node:path"
import { Effect, FileSystem } from "effect"
import { isWithin, relocated, Toolchains } from "#toolchains"
import { listed } from "#wording"
import { fields } from "./git.js"
import { isPlainPath } from "./plain-path.js"
import { copyInto, exec, removeTree } from "./process.js"
import { fault, type Task, type TaskGen } from "./system.js"
import { Workspace } from "./workspace.js"

/** Fails while something that checkouts get from the user's is away. A check that lacked it would say nothing of the work. */
export const ensureCarried: Task<void, Workspace> = Effect.gen(function* () {
  const fs = yield* FileSystem.FileSystem
  const { root, carried, copied, submodules } = (yield* Workspace).origin
  if (carried.length + copied.length + submodules.length === 0) return
  const isAway = (path: string) => Effect.map(Effect.isSuccess(fs.access(join(root, path))), (found) => !found)
  if (yield* isAway(".git")) return yield* fault("repository", `The repository is no longer at ${root}. Put it back.`)
  const missing = yield* Effect.filter([...carried, ...copied], isAway)
  if (missing.length === 0) return
  const remedy = "Put that back, or leave an empty folder there if the checks do not need it."
  return yield* fault("repository", `The checks get ${listed(missing)} from ${root}, where it is missing. ${remedy}`)
})

/** Brings into a fresh checkout what git does not: what is installed, `--copy` files, submodules and sibling packages. */
export const carryIn = Effect.fnUntraced(function* (checkout: string): TaskGen<void, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { origin, sandbox } = yield* Workspace
  const { root, companions = [], environments = [] } = origin
  yield* ensureCarried
  const inRepository = [
    ...(sandbox.overlays ? [] : origin.carried),
    ...origin.submodules,
    ...origin.copied,
    ...companions,
  ]
  const wanted = [
    ...inRepository.map((path) => ({ path, source: join(root, path) })),
    ...(sandbox.overlays ? [] : environments),
  ]
  for (const { path, source } of wanted) {
    const target = join(checkout, path)
    if (!(yield* fs.exists(source)) || !(yield* isPlainPath(checkout, path))) continue
    yield* fs.makeDirectory(dirname(target), { recursive: true })
    // A link to the user's folder would let a command write there, so it is followed.
    const isFolder = (yield* fs.stat(source)).type === "Directory"
    yield* isFolder ? copyInto(target, `${source}/.`) : exec("cp", ["-p", source, target])
    const unwanted = [`${path}/.git`, ...(origin.withheld ?? []).filter((secret) => isWithin(path, secret))]
    for (const file of origin.submodules.includes(path) ? unwanted : []) yield* removeTree(join(checkout, file))
    if (!isWithin(root, source)) yield* repoint(target, source, join(root, path))
    if (isFolder && !sandbox.relocates) yield* repoint(target, root, checkout)
  }
  for (const [sibling, place] of yield* siblingPlaces(checkout)) {
    if (!(yield* fs.exists(sibling)) || (yield* fs.exists(place))) continue
    yield* fs.makeDirectory(place, { recursive: true })
    const names = (yield* fs.readDirectory(sibling)).filter((name) => name !== ".git" && name !== "target")
    yield* copyInto(place, ...names.map((name) => join(sibling, name)))
    for (const secret of origin.veiled?.filter((path) => isWithin(sibling, path)) ?? [])
      yield* removeTree(join(place, relative(sibling, secret)))
  }
})

/** Where a checkout is not at the user's path, each sibling package is copied to where its relative path leads. */
export const siblingPlaces = (checkout: string): Task<ReadonlyArray<readonly [string, string]>, Workspace> =>
  Workspace.useSync(({ origin: { root, siblings = [] }, directory, sandbox }) =>
    siblings
      .map((sibling) => [sibling, join(checkout, relative(root, sibling))] as const)
      .filter(([, place]) => !sandbox.relocates && isWithin(directory, place)),
  )

/** Takes out what `carryIn` copied, where dependency folders are overlays. */
export const carryOut = Effect.fnUntraced(function* (checkout: string): TaskGen<void, Workspace> {
  const { origin } = yield* Workspace
  for (const path of [...origin.copied, ...origin.submodules, ...(origin.companions ?? [])]) {
    if (yield* isPlainPath(checkout, dirname(path))) yield* removeTree(join(checkout, path))
  }
})

/** Links, shims and editable installs hold the user's path. Left so, checks would load the user's code. */
export const repoint = Effect.fnUntraced(function* (folder: string, from: string, to: string): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  for (const link of yield* fields(exec("find", [folder, "-type", "l", "-lname", "/*", "-print0"]))) {
    const target = yield* fs.readLink(link)
    if (!isWithin(from, target)) continue
    yield* fs.remove(link)
    yield* fs.symlink(join(to, relative(from, target)), link)
  }

  const entries = yield* fs.readDirectory(folder)
  const globs = (yield* Toolchains).languages.flatMap(({ carried }) =>
    carried?.matches(basename(folder), entries) ? carried.pathHolders : [],
  )
  for (const glob of globs) {
    // This finds regular files only, and follows no link.
    for (const file of new Bun.Glob(glob).scanSync({ cwd: folder, dot: true, absolute: true })) {
      const bytes = Buffer.from(yield* fs.readFile(file))
      if (!bytes.includes(from) || bytes.includes(0)) continue
      yield* fs.writeFileString(file, relocated(bytes.toString(), from, to))
    }
  }
})
