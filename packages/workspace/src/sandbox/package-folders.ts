import { Effect, FileSystem } from "effect"
import { isWithin } from "#toolchains"
import { copyInto } from "../process.js"
import type { Task, TaskGen } from "../system.js"
import { type Confinement, layerOf } from "./sandbox.js"
import type { VisibleFolders } from "./visible-folders.js"

/** How one command gets a folder where a tool keeps packages or a cache. */
export interface PackageFolder {
  readonly at: string
  /** What it shows, from the lowest up. */
  readonly sources: ReadonlyArray<string>
  /** Where its writes go. With none it is read-only. */
  readonly layer?: string
}

/** The layers of a folder that hold anything, from the lowest up. */
export const usedLayers = (layers: ReadonlyArray<string>, source: string): Task<ReadonlyArray<string>> =>
  Effect.filter(
    layers.toReversed().map((state) => layerOf(state, source)),
    (layer) =>
      FileSystem.FileSystem.use((fs) =>
        Effect.match(fs.readDirectory(layer), { onSuccess: ({ length }) => length > 0, onFailure: () => false }),
      ),
  )

/**
 * Without overlays a folder is either the user's, read-only, or wholly private. `isPrivate` says which paths a command
 * can write anyway, so that a folder there which starts empty needs no place of its own.
 */
export const packageFolders = Effect.fnUntraced(function* (
  { packages, caches, absent }: VisibleFolders,
  { layers: [own, ...under], purpose, appearsAt }: Confinement,
  overlays: boolean,
  isPrivate: (path: string) => boolean,
): TaskGen<ReadonlyArray<PackageFolder>> {
  const fs = yield* FileSystem.FileSystem
  const placed: Array<PackageFolder> = []
  for (const at of [...packages, ...caches, ...absent].filter((path) => !isWithin(appearsAt, path))) {
    const [layer, below] = [layerOf(own, at), yield* usedLayers(under, at)]
    const isUsed = purpose === "fetches" || (yield* usedLayers([own], at)).length > 0
    const sources = overlays ? [...(absent.includes(at) ? [] : [at]), ...below] : []
    if (!isUsed && sources.length + below.length === 0 && packages.includes(at)) placed.push({ at, sources: [at] })
    else if (isUsed || sources.length + below.length > 0 || !isPrivate(at)) {
      yield* fs.makeDirectory(layer, { recursive: true })
      for (const source of overlays || isUsed ? [] : below) yield* copyInto(layer, `${source}/.`)
      placed.push({ at, sources, layer })
    }
  }
  return placed
})
