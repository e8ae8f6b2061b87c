import { join, posix } from "node:path"
import { Effect, FileSystem } from "effect"
import { isWithin } from "#toolchains"
import { type Commit, fields, type Git, userGit } from "#workspace"
import { refuse, type Task, type TaskGen } from "./errors.js"
import { decodeText } from "./front-matter.js"

/** A repository's files as text, by their paths from its root. A link is followed, but never out of the repository. */
export interface TextFiles {
  readonly paths: ReadonlyArray<string>
  /** The files at any depth in a folder, by their paths from it. None if there is no such folder. */
  readonly list: (folder: string) => Task<ReadonlyArray<string>>
  /** Nothing if there is no such file. */
  readonly read: (path: string) => Task<string | undefined>
}

/** What git keeps of a file: its bytes, which for a link are its target. */
interface Blob {
  readonly isLink: boolean
  readonly bytes: Uint8Array
}

const largestFile = 2 ** 20
const mostLinks = 8

const filesOf = (paths: ReadonlyArray<string>, blobAt: (path: string) => Task<Blob | undefined>): TextFiles => {
  const tracked = new Set(paths)

  const follow = Effect.fnUntraced(function* (asked: string): TaskGen<{ path: string; blob: Blob | undefined }> {
    let path = posix.normalize(asked)
    for (let links = 0; links <= mostLinks && !/^(\.\.(\/|$)|\/)/.test(path); links++) {
      const entry = lineage(path).find((step) => tracked.has(step))
      const blob = entry === undefined ? undefined : yield* blobAt(entry)
      if (entry === undefined || !blob?.isLink) return { path, blob: entry === path ? blob : undefined }
      const target = Buffer.from(blob.bytes).toString()
      const from = posix.isAbsolute(target) ? "/" : posix.dirname(entry)
      path = posix.join(from, target, path.slice(entry.length)).replace(/(?<=.)\/$/, "")
    }
    return yield* refuse("config", `${asked} leads out of the repository, or round in a circle.`)
  })

  return {
    paths,
    list: (folder) =>
      Effect.map(follow(folder), ({ path }) =>
        paths.filter((file) => file !== path && isWithin(path, file)).map((file) => file.slice(path.length + 1)),
      ),
    read: Effect.fnUntraced(function* (path: string) {
      const { blob } = yield* follow(path)
      if (blob && blob.bytes.length > largestFile) return yield* refuse("config", `${path} is over the limit of 1 MiB.`)
      return blob && (yield* decodeText(path, blob.bytes))
    }),
  }
}

/** The root, which is "", and each step from there down to `path`. */
export const lineage = (path: string): ReadonlyArray<string> => [
  "",
  ...(path === "" ? [] : path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"))),
]

/** Those of a commit, which no work can change. */
export const committedFiles = Effect.fnUntraced(function* (git: Git, commit: Commit): TaskGen<TextFiles> {
  const entries = new Map(
    (yield* fields(git(["ls-tree", "-r", "-z", commit]))).map((entry) => {
      const tab = entry.indexOf("\t")
      return [entry.slice(tab + 1), entry.slice(0, tab).split(" ")]
    }),
  )
  return filesOf([...entries.keys()], (path) => {
    const [mode, type, id = ""] = entries.get(path) ?? []
    if (type !== "blob") return Effect.undefined
    return Effect.map(git(["cat-file", "blob", id]), ({ bytes }) => ({ isLink: mode === "120000", bytes }))
  })
})

/** What the base would hold if it were taken now. */
export const workingFiles = Effect.fnUntraced(function* (root: string): TaskGen<TextFiles> {
  const fs = yield* FileSystem.FileSystem
  const git = userGit(root)
  const entries = yield* fields(
    git(["ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard"]),
  )
  // A file that is deleted is listed twice, and its later tag is R. One that a sparse checkout leaves out has S.
  const tags = new Map(entries.map((entry) => [entry.slice(2), entry.charAt(0)]))
  return filesOf(
    [...tags.keys()].filter((path) => tags.get(path) !== "R").sort(),
    Effect.fnUntraced(function* (path: string) {
      if (tags.get(path) === "S")
        return { isLink: false, bytes: (yield* git(["cat-file", "blob", `:0:${path}`])).bytes }
      const file = join(root, path)
      const target = yield* Effect.orElseSucceed(fs.readLink(file), () => undefined)
      if (target !== undefined) return { isLink: true, bytes: Buffer.from(target) }
      return (yield* fs.stat(file)).type === "File" ? { isLink: false, bytes: yield* fs.readFile(file) } : undefined
    }),
  )
})
