import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { Result } from "effect"
import { isWithin } from "#toolchains"
import { onFiles, type Task } from "../system.js"

/** What the programs in these folders need in order to run, those that are links to elsewhere included. */
export const installationsOn = (path: ReadonlyArray<string>, home: string): Task<ReadonlyArray<string>> => {
  // A folder that holds other things too, such as somebody's checkout.
  const isShared = (folder: string) =>
    isWithin(folder, home) || folder === join(home, ".local") || existsSync(join(folder, ".git"))

  // A program often loads files from beside its folder, as a Node from nvm does from ../lib.
  const ofFolder = (bin: string) => {
    const prefix = dirname(bin)
    if (basename(bin) === ".bin") return prefix
    return basename(bin) === "bin" && !isShared(prefix) && existsSync(join(prefix, "lib")) ? prefix : bin
  }

  // Its folder is its own if it is laid out as an installation, or is named for it. Otherwise only the file is shown.
  const ofProgram = (file: string, name: string) => {
    const [packages, folder] = [/^.*?\/node_modules(?=\/)/.exec(file)?.[0], dirname(file)]
    if (packages) return packages
    if (basename(folder) === "bin" && ofFolder(folder) !== folder) return dirname(folder)
    const own = basename(folder) === "bin" ? dirname(folder) : folder
    return !isShared(own) && basename(own).split(/[-_ ]\D*\d/)[0] === name ? own : file
  }

  const targetsOf = (link: string, hops = 8): ReadonlyArray<string> => {
    if (hops === 0 || !lstatSync(link).isSymbolicLink()) return []
    const target = resolve(dirname(link), readlinkSync(link))
    return [target, ...targetsOf(target, hops - 1)]
  }

  const linkedFrom = (bin: string) =>
    readdirSync(bin, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .flatMap(({ name }) =>
        orNone(() => {
          const info = statSync(join(bin, name))
          return info.isFile() && info.mode & 0o111
            ? targetsOf(join(bin, name)).map((file) => ofProgram(file, name))
            : []
        }),
      )

  const isPackaged = (bin: string) => /^(\/usr)?\/s?bin$/.test(bin)
  return onFiles(() =>
    path.flatMap((bin) => [ofFolder(bin), ...(isPackaged(bin) ? [] : orNone(() => linkedFrom(bin)))]),
  )
}

/** A folder on PATH need not exist, and a link may lead nowhere. */
const orNone = (look: () => ReadonlyArray<string>) => Result.getOrElse(Result.try(look), () => [])
