import * as fs from "node:fs"
import { nameOf, onDisk, type RawPath } from "../git.js"
import { entryAt, foldersOf, type Replacement } from "./journal.js"

/** Why the user's files cannot be rewritten. It is known before the first is touched. */
export interface Obstacle {
  readonly kind: "conflict" | "unwritable"
  readonly message: string
}

export const inTheWay = (path: RawPath): Obstacle => ({
  kind: "conflict",
  message: `${nameOf(path)} is in the way of the work, and git has no copy of it. Move it, and apply again.`,
})

/** What would stop a replacement, given that those in `removed` are made too. */
export const obstacleTo = (
  root: string,
  { path, will }: Replacement,
  removed: ReadonlySet<RawPath>,
): Obstacle | undefined => {
  const folders = foldersOf(path)
  const notFolder = folders.find((folder) => entryAt(root, folder)?.isDirectory() === false)
  const inside = will !== null && entryAt(root, path)?.isDirectory() ? leavesOf(root, path) : []
  const stranger = [...(notFolder ? [notFolder] : []), ...inside].find((other) => !removed.has(other))
  if (stranger) return inTheWay(stranger)

  // A folder that a file replaces must be emptied of its folders too.
  const emptied = inside.flatMap(foldersOf).filter((folder) => folder.length >= path.length)
  const parent = folders.findLast((folder) => entryAt(root, folder)?.isDirectory()) ?? ("." as RawPath)
  const locked = [parent, ...new Set(emptied)].find((folder) => !mayChange(onDisk(root, folder)))
  return (
    locked && {
      kind: "unwritable",
      message: `${nameOf(path)} cannot be changed: you may not write in the folder ${nameOf(locked)}.`,
    }
  )
}

/** The files and the empty folders in a folder, at any depth. */
const leavesOf = (root: string, folder: RawPath): ReadonlyArray<RawPath> =>
  fs.readdirSync(onDisk(root, folder), "latin1").flatMap((name) => {
    const path = `${folder}/${name}` as RawPath
    const below = entryAt(root, path)?.isDirectory() ? leavesOf(root, path) : []
    return below.length > 0 ? below : [path]
  })

const mayChange = (folder: Buffer): boolean => {
  try {
    fs.accessSync(folder, fs.constants.W_OK | fs.constants.X_OK)
    return true
  } catch {
    return false
  }
}
