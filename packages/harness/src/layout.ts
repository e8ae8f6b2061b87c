import { posix } from "node:path"
import { listed } from "#wording"

const mostFolders = 40
const mostNames = 200

/** A line for each folder, as deep as there is room for. A chain of folders with no file in it, as in Java, takes none. */
export const layoutOf = (paths: ReadonlyArray<string>): string => {
  const downTo = (depth: number) => Map.groupBy(paths, (path) => path.split("/").slice(0, -1).slice(0, depth).join("/"))
  let depth = 1
  while (depth < 12 && downTo(depth + 1).size <= mostFolders) depth++
  const folders = [...downTo(depth)].toSorted(([a], [b]) => (a < b ? -1 : 1))
  const each = paths.length <= mostNames ? mostNames : Math.max(3, Math.floor(mostNames / folders.length))
  const lines = folders.slice(0, 2 * mostFolders).map(([folder, files]) => {
    const names = [...new Set(files.map((path) => posix.relative(`/${folder}`, `/${path}`).replace(/\/.*/s, "/")))]
    return `${folder || "."}/: ${listed(names, folder === "" ? Math.max(each, 40) : each)}`
  })
  const more = folders.length - lines.length
  return [...lines, ...(more > 0 ? [`and ${more} more folders`] : [])].join("\n")
}
