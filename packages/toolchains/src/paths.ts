import { posix } from "node:path"
import type { Files } from "./languages/language.js"

/** Where `path` leads from `folder`. A path that leaves the repository matches none of its files. */
export const resolve = (folder: string, path: string): string =>
  (posix.isAbsolute(path) ? path : posix.join(folder, path)).replace(/(?<=.)\/$/, "").replace(/^\.$/, "")

export const folderOf = (path: string): string => resolve(path, "..")

/** The nearest folder, from `folder` up to the root, that holds one of `names`. */
export const nearest = (folder: string, names: ReadonlyArray<string>, files: Files): string | undefined => {
  const parts = folder.split("/")
  for (let length = parts.length; length >= 0; length--) {
    const candidate = parts.slice(0, length).join("/")
    if (names.some((name) => files.paths.has(resolve(candidate, name)))) return candidate
  }
  return undefined
}

export const pathsUnder = (folder: string, files: Files): ReadonlyArray<string> =>
  [...files.paths].filter((path) => folder === "" || path.startsWith(`${folder}/`))
