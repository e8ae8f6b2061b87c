import { isAbsolute, join, relative } from "node:path"
import { Effect, FileSystem, Option } from "effect"
import { isWithin } from "#toolchains"
import { layerOf, type System, type SystemError, WorkingCopy, Workspace } from "#workspace"
import type { ToolServices } from "./built-in.js"
import { failure, type ToolFailure } from "./tool-failure.js"

export interface Located {
  /** From the repository's root, with every link followed. */
  readonly path: string
  /** Where it is on disk, or would be. */
  readonly real: string
}

type Locating = Effect.fn.Return<Located, ToolFailure | SystemError, ToolServices>

/** Finds a path as the agent's shell would see it, and refuses one that leads out of the checkout. */
export const locate = Effect.fnUntraced(function* (given: string): Locating {
  const fs = yield* FileSystem.FileSystem
  const [{ origin, sandbox }, checkout] = [yield* Workspace, yield* WorkingCopy]
  const outside = failure(`${given} is outside the repository. Use a path relative to the working folder.`)

  // An overlay exists only inside the sandbox. Out here, a file that was written there covers the user's.
  const onDisk = Effect.fnUntraced(function* (path: string) {
    const carried = sandbox.overlays ? origin.carried.find((folder) => isWithin(folder, path)) : undefined
    if (carried === undefined) return join(checkout.path, path)
    const [source, rest] = [join(origin.root, carried), relative(carried, path)]
    const [upper, lower] = [join(layerOf(checkout.state, source), rest), join(yield* fs.realPath(source), rest)]
    const written = yield* Effect.option(fs.lstat(upper))
    if (Option.isNone(written)) return lower
    const isFolder = (info: FileSystem.File.Info) => info.type === "Directory"
    return isFolder(written.value) && Option.exists(yield* Effect.option(fs.lstat(lower)), isFolder) ? lower : upper
  })

  const done: Array<string> = []
  const todo: Array<string> = []
  const follow = (path: string): boolean => {
    const root = isAbsolute(path) ? [checkout.path, origin.root].find((root) => isWithin(root, path)) : ""
    if (root === undefined) return false
    if (root !== "") done.length = 0
    todo.unshift(
      ...path
        .slice(root.length)
        .split("/")
        .filter((name) => name !== "" && name !== "."),
    )
    return true
  }

  if (!follow(isAbsolute(given) ? given : `./${origin.folder}/${given}`)) return yield* outside
  for (let links = 0, name = todo.shift(); name !== undefined; name = todo.shift()) {
    if (name === "..") {
      if (done.pop() === undefined) return yield* outside
      continue
    }
    const target = yield* Effect.option(fs.readLink(yield* onDisk([...done, name].join("/"))))
    if (Option.isNone(target)) done.push(name)
    else if (++links > 40) return yield* failure(`${given} is a loop of links.`)
    else if (!follow(target.value)) return yield* outside
  }
  return { path: done.join("/"), real: yield* onDisk(done.join("/")) }
})

/** A regular file, or the place for a new one, that the commit can hold. */
export const locateWritable = Effect.fnUntraced(function* (given: string): Locating {
  const { origin } = yield* Workspace
  const located = yield* locate(given)
  if (given.endsWith("/")) return yield* failure(`${given} ends in a slash. Name a file: its folders are made for you.`)
  if ((yield* WorkingCopy).inPlace && /(^|\/)\.git(\/|$)/i.test(located.path))
    return yield* failure(`${given} is git's own, and may not be written.`)
  const foreign = [...origin.carried, ...origin.submodules].find((folder) => isWithin(folder, located.path))
  if (foreign)
    return yield* failure(
      `${foreign} is not part of the commit, so a change there would be lost. Change the project's own files.`,
    )
  const found = yield* Effect.option((yield* FileSystem.FileSystem).stat(located.real))
  if (Option.exists(found, ({ type }) => type !== "File")) return yield* failure(`${given} is not a regular file.`)
  return located
})

const largestFile = 64 * 2 ** 20

export const readBytes = Effect.fnUntraced(function* (
  { real }: Located,
  given: string,
): Effect.fn.Return<Buffer, ToolFailure | SystemError, System> {
  const fs = yield* FileSystem.FileSystem
  const { type, size } = yield* fs.stat(real)
  if (type !== "File") return yield* failure(`${given} is not a regular file.`)
  if (Number(size) > largestFile) return yield* failure(`${given} is over 64 MiB. Use grep, or the shell.`)
  return Buffer.from(yield* fs.readFile(real))
})
