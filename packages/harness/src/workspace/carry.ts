import { basename, dirname, join, relative } from "node:path"
import { Effect, FileSystem } from "effect"
import { languages } from "../languages/index.js"
import type { Steps } from "../machine.js"
import { isWithin, relocated } from "../paths.js"
import { fields } from "./git.js"
import { exec, removeTree } from "./process.js"
import { Workspace } from "./workspace.js"

/** Brings into a fresh checkout what git does not: dependency folders, `--copy` files and submodules. */
export const carryIn = Effect.fnUntraced(function* (checkout: string): Steps<void, Workspace> {
  const fs = yield* FileSystem.FileSystem
  const { spec, sandbox } = yield* Workspace

  for (const path of [...(sandbox.overlays ? [] : spec.carried), ...spec.copied, ...spec.submodules]) {
    const [source, target] = [join(spec.root, path), join(checkout, path)]
    if (!(yield* fs.exists(source)) || !(yield* isPlainPath(checkout, path))) continue
    yield* fs.makeDirectory(dirname(target), { recursive: true })
    // A link to the user's folder would let a command write there, so it is followed.
    const isFolder = (yield* fs.stat(source)).type === "Directory"
    yield* exec("cp", isFolder ? ["-pRP", `${source}/.`, target] : ["-p", source, target])
    if (spec.submodules.includes(path)) yield* fs.remove(join(target, ".git"), { recursive: true, force: true })
    if (isFolder && !sandbox.relocates) yield* repoint(target, spec.root, checkout)
  }
})

/** Takes out what `carryIn` copied, where dependency folders are overlays. */
export const carryOut = Effect.fnUntraced(function* (checkout: string): Steps<void, Workspace> {
  const { spec } = yield* Workspace
  for (const path of [...spec.copied, ...spec.submodules]) {
    if (yield* isPlainPath(checkout, dirname(path))) yield* removeTree(join(checkout, path))
  }
})

/** Whether `path` can be written without following a link, which the work may have aimed anywhere. */
export const isPlainPath = Effect.fnUntraced(function* (root: string, path: string): Steps<boolean> {
  const fs = yield* FileSystem.FileSystem
  const type = yield* Effect.orElseSucceed(
    Effect.map(fs.lstat(join(root, path)), ({ type }) => type),
    () => "Directory",
  )
  return type === "Directory" && (dirname(path) === "." || (yield* isPlainPath(root, dirname(path))))
})

/** Links, shims and editable installs hold the user's path. Left so, checks would load the user's code. */
const repoint = Effect.fnUntraced(function* (folder: string, from: string, to: string) {
  const fs = yield* FileSystem.FileSystem
  for (const link of yield* fields(exec("find", [folder, "-type", "l", "-lname", "/*", "-print0"]))) {
    const target = yield* fs.readLink(link)
    if (!isWithin(from, target)) continue
    yield* fs.remove(link)
    yield* fs.symlink(join(to, relative(from, target)), link)
  }

  const entries = yield* fs.readDirectory(folder)
  const globs = languages.flatMap(({ carried }) =>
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
