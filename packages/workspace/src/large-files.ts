import { createReadStream } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, FileSystem } from "effect"
import { fields, type Git, nameOf, nulSeparated, ownGit, type RawPath, rawFields, rawInput, type Tree } from "./git.js"
import { isPlainPath } from "./plain-path.js"
import type { TaskGen } from "./system.js"
import type { Vault } from "./vault.js"
import { Workspace } from "./workspace.js"

// Git LFS. Trees hold pointers, as the user's do, and checkouts hold the files. git-lfs itself is never run here,
// since a repository can tell it where to connect.

const pointerOf = (id: string, size: number) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${size}\n`

const idIn = (text: string) => /^version https:\/\/git-lfs\S+\noid sha256:(\w{64})\nsize \d+\n$/.exec(text)?.[1]

const objectIn = (store: string, id: string) => join(store, "objects", id.slice(0, 2), id.slice(2, 4), id)

const storeOf = (vault: Vault) => join(vault.path, "lfs")

const stored = ":(attr:filter=lfs)"

const digestOf = (file: string) =>
  Effect.promise(async () => {
    const hasher = new Bun.CryptoHasher("sha256")
    for await (const chunk of createReadStream(file)) hasher.update(chunk)
    return hasher.digest("hex")
  })

/** The regular file at a path, with the id that it points to, if it is a pointer. */
const fileAt = Effect.fnUntraced(function* (root: string, path: string) {
  const [fs, file] = [yield* FileSystem.FileSystem, join(root, path)]
  const info = yield* Effect.orElseSucceed(fs.lstat(file), () => undefined)
  if (info?.type !== "File" || !(yield* isPlainPath(root, dirname(path)))) return undefined
  return { file, info, id: Number(info.size) < 200 ? idIn(yield* fs.readFileString(file)) : undefined }
})

/** Puts each file in its pointer's place. One that the user has not pulled stays a pointer, as theirs is. */
export const fillLargeFiles = Effect.fnUntraced(function* (checkout: string): TaskGen<void, Workspace> {
  const [fs, { origin, vault }] = [yield* FileSystem.FileSystem, yield* Workspace]
  if (!origin.largeFiles) return
  const filled: Array<string> = []
  for (const path of yield* fields(ownGit(checkout)(["ls-files", "-z", "--", stored]))) {
    const pointer = yield* fileAt(checkout, path)
    if (!pointer?.id) continue
    const objects = [storeOf(vault), origin.largeFiles].map((store) => objectIn(store, pointer.id ?? ""))
    const [object] = yield* Effect.filter(objects, (one) => fs.exists(one))
    const users = object ? undefined : (yield* fileAt(origin.root, path))?.file
    const source = object ?? (users && (yield* digestOf(users)) === pointer.id ? users : undefined)
    if (!source) continue
    yield* Effect.andThen(fs.copyFile(source, pointer.file), fs.chmod(pointer.file, pointer.info.mode))
    filled.push(path)
  }
  yield* ownGit(checkout)(["update-index", "-z", "--assume-unchanged", "--stdin"], { input: nulSeparated(filled) })
})

/** Sets the pointers in an index of the clone's files, and keeps what is new. `fresh` are the files that it lacks. Gives those that it took. */
export const addLargeFiles = Effect.fnUntraced(function* (
  git: Git,
  clone: string,
  fresh: ReadonlyArray<RawPath>,
): TaskGen<ReadonlySet<RawPath>, Workspace> {
  const [fs, { origin, vault }] = [yield* FileSystem.FileSystem, yield* Workspace]
  if (!origin.largeFiles) return new Set()
  const filled = (yield* rawFields(git(["ls-files", "-z", "-v"]))).flatMap((entry) => /^h (.*)/s.exec(entry)?.[1] ?? [])
  const added = (yield* rawFields(git(["ls-files", "-z", "--others", "--", stored]))).filter((path) =>
    fresh.includes(path),
  )
  const lines: Array<string> = []
  const taken = new Set([...(filled as Array<RawPath>), ...added])
  for (const raw of taken) {
    const found = yield* fileAt(clone, nameOf(raw))
    if (!found) {
      lines.push(`0 ${"0".repeat(origin.base.length)}\t${raw}`)
      continue
    }
    const id = found.id ?? (yield* digestOf(found.file))
    const object = objectIn(storeOf(vault), id)
    if (!found.id && !(yield* fs.exists(objectIn(origin.largeFiles, id)))) yield* keep(found.file, object)
    const text = found.id ? yield* fs.readFileString(found.file) : pointerOf(id, Number(found.info.size))
    lines.push(`${found.info.mode & 0o100 ? "100755" : "100644"} ${yield* vault.write(text)}\t${raw}`)
  }
  yield* git(["update-index", "-z", "--index-info"], { input: rawInput(lines) })
  return taken
})

const keep = Effect.fnUntraced(function* (file: string, object: string) {
  const fs = yield* FileSystem.FileSystem
  if (yield* fs.exists(object)) return
  yield* fs.makeDirectory(dirname(object), { recursive: true })
  yield* Effect.andThen(fs.copyFile(file, `${object}.new`), fs.rename(`${object}.new`, object))
})

/** Gives the user's store the files that the work's pointers lead to. */
export const deliverLargeFiles = Effect.fnUntraced(function* (tree: Tree): TaskGen<void, Workspace> {
  const [fs, { origin, vault }] = [yield* FileSystem.FileSystem, yield* Workspace]
  if (!origin.largeFiles || !(yield* fs.exists(dirname(origin.largeFiles)))) return
  for (const { after } of yield* vault.changes(origin.base, tree)) {
    const id = idIn(yield* vault.read(after))
    if (id && (yield* fs.exists(objectIn(storeOf(vault), id))))
      yield* keep(objectIn(storeOf(vault), id), objectIn(origin.largeFiles, id))
  }
})
