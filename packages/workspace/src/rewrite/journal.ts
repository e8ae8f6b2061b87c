// A rewrite of the user's files, as a transaction. Every new file is made whole in a journal,
// and the plan is synced, before the first is renamed into place. Nothing is ever undone: a rewrite that is cut short
// is finished. Names are bytes, which `FileSystem` cannot take, and no fiber may yield in the midst of it.

import * as fs from "node:fs"
import { join, posix } from "node:path"
import { Predicate, Schema } from "effect"
import { nameOf, onDisk, type RawPath } from "../git.js"

const Path = Schema.String.pipe(Schema.brand("RawPath"))

/** Each side is a `fingerprint`. */
const Replacement = Schema.Struct({ path: Path, was: Schema.NullOr(Schema.String), will: Schema.NullOr(Schema.String) })

export type Replacement = typeof Replacement.Type

const Rewrite = Schema.Struct({
  /** Whose work it is. */
  by: Schema.String,
  /** In the order in which they are made. */
  replacements: Schema.Array(Replacement),
  /** Changed paths that a sparse checkout leaves out, so that git would not see the change. */
  skipped: Schema.Array(Path),
})

export type Rewrite = typeof Rewrite.Type

const Stored = Schema.fromJsonString(Rewrite)

/** Holds the new files, by their paths. */
export const draftsIn = (journal: string): string => join(journal, "new")

const planIn = (journal: string) => join(journal, "plan.json")

/** The folders that hold a path, outermost first. */
export const foldersOf = (path: RawPath): ReadonlyArray<RawPath> =>
  posix.dirname(path) === "." ? [] : [...foldersOf(posix.dirname(path) as RawPath), posix.dirname(path) as RawPath]

/** What is at a path. No link is followed on the way, since it may lead anywhere. */
export const entryAt = (root: string, path: RawPath): fs.Stats | undefined => {
  const at = (step: RawPath) => fs.lstatSync(onDisk(root, step), { throwIfNoEntry: false })
  return foldersOf(path).every((folder) => at(folder)?.isDirectory()) ? at(path) : undefined
}

/** A file's kind, mode and content, or `null` where there is none. A folder is no file. */
export const fingerprint = (root: string, path: RawPath): string | null => {
  const [entry, file] = [entryAt(root, path), onDisk(root, path)]
  if (!entry || entry.isDirectory()) return null
  const content = entry.isSymbolicLink() ? fs.readlinkSync(file, "latin1") : entry.isFile() ? fs.readFileSync(file) : ""
  return `${entry.mode.toString(8)} ${Bun.SHA256.hash(content, "hex")}`
}

const sync = (path: fs.PathLike) => {
  const descriptor = fs.openSync(path, "r")
  try {
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

/** From here on, the rewrite can be finished by any process. */
export const recordRewrite = (journal: string, rewrite: Rewrite): void => {
  for (const { path } of rewrite.replacements)
    if (entryAt(draftsIn(journal), path)?.isFile()) sync(onDisk(draftsIn(journal), path))
  fs.writeFileSync(`${planIn(journal)}.new`, Schema.encodeSync(Stored)(rewrite), { flush: true })
  fs.renameSync(`${planIn(journal)}.new`, planIn(journal))
  sync(journal)
}

export const recordedRewrite = (journal: string): Rewrite | undefined =>
  fs.existsSync(planIn(journal)) ? Schema.decodeSync(Stored)(fs.readFileSync(planIn(journal), "utf8")) : undefined

/** `other` is a file that somebody has changed since the plan was made, or whose draft is gone. */
export const stateOf = (root: string, journal: string, { path, was, will }: Replacement): "old" | "new" | "other" => {
  const now = fingerprint(root, path)
  if (now === will) return "new"
  return now === was && (will === null || fingerprint(draftsIn(journal), path) === will) ? "old" : "other"
}

/** Makes each replacement that is not yet made, and tells `onChange` of it. It throws at the first that it cannot. */
export const replaceAll = (
  root: string,
  journal: string,
  rewrite: Rewrite,
  onChange: (path: RawPath) => void,
): void => {
  for (const replacement of rewrite.replacements) {
    const { path, will } = replacement
    const state = stateOf(root, journal, replacement)
    if (state === "other") throw new Error(`${nameOf(path)} has just been changed.`)
    if (state === "old") {
      if (will === null) fs.unlinkSync(onDisk(root, path))
      else moveIn(root, journal, path)
      onChange(path)
    }
    if (will === null) removeEmptied(root, path)
  }
}

const moveIn = (root: string, journal: string, path: RawPath) => {
  for (const folder of foldersOf(path)) if (!entryAt(root, folder)?.isDirectory()) fs.mkdirSync(onDisk(root, folder))
  if (entryAt(root, path)?.isDirectory()) fs.rmdirSync(onDisk(root, path))
  const [draft, target] = [onDisk(draftsIn(journal), path), onDisk(root, path)]
  try {
    fs.renameSync(draft, target)
  } catch (error) {
    if (!Predicate.hasProperty(error, "code") || error.code !== "EXDEV") throw error
    // A rename cannot leave its mount. A copy beside the target can be renamed, and the next try replaces one that is left.
    const [near, { mode }] = [onDisk(root, `${path}.theseus-draft`), fs.lstatSync(draft)]
    fs.rmSync(near, { force: true })
    if (fs.lstatSync(draft).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(draft, "buffer"), near)
    else {
      fs.writeFileSync(near, fs.readFileSync(draft), { mode: 0o600, flush: true })
      fs.chmodSync(near, mode)
    }
    fs.renameSync(near, target)
  }
}

/** As git does. A folder that holds anything, or that may not be removed, stays. */
const removeEmptied = (root: string, path: RawPath) => {
  for (const folder of foldersOf(path).toReversed()) {
    try {
      if (entryAt(root, folder)?.isDirectory()) fs.rmdirSync(onDisk(root, folder))
    } catch {
      return
    }
  }
}
