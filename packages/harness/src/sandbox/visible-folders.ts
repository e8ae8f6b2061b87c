import { homedir } from "node:os"
import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { languages } from "../languages/index.js"
import type { ToolFolders } from "../languages/language.js"
import { Machine, type Steps } from "../machine.js"
import { isWithin } from "../paths.js"

/** What the operating system and its package managers install. */
export const systemFolders: ReadonlyArray<string> =
  "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap /sys".split(" ")

/** Root may read these, even with no capabilities. */
export const systemSecrets: ReadonlyArray<string> =
  "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private".split(" ")

export interface FoundFolders extends Required<ToolFolders> {
  /** Where a tool would keep packages or a cache, and has none yet. All the others exist. */
  readonly absent: ReadonlyArray<string>
}

/** The folders outside the system's that toolchains need, found from PATH and from each language. */
export const toolFolders = Effect.fnUntraced(function* (): Steps<FoundFolders> {
  const fs = yield* FileSystem.FileSystem
  const { env } = yield* Machine
  const home = resolve(env.HOME ?? homedir())
  const exists = (path: string) => Effect.orElseSucceed(fs.exists(path), () => false)

  // A program often loads files from beside its folder, as a Node from nvm does from ../lib.
  const installation = Effect.fnUntraced(function* (bin: string) {
    const prefix = dirname(bin)
    if (basename(bin) === ".bin") return [prefix]
    const shared = isWithin(prefix, home) || prefix === join(home, ".local") || (yield* exists(join(prefix, ".git")))
    return basename(bin) === "bin" && !shared && (yield* exists(join(prefix, "lib"))) ? [prefix] : [bin]
  })
  const onPath = yield* Effect.forEach(
    (env.PATH ?? "")
      .split(":")
      .filter(isAbsolute)
      .map((bin) => resolve(bin)),
    installation,
  )
  const certificates = Object.entries(env).flatMap(([name, value]) =>
    /(CERTS?|CERT_FILE|CA_BUNDLE|CAINFO)$/.test(name) && !name.includes("CLIENT") ? [value] : [],
  )

  const declared = languages.map((language) => language.folders?.(home, env) ?? {})
  const wanted = (kind: keyof ToolFolders, more: ReadonlyArray<string> = []) =>
    [
      ...new Set(
        [...more, ...declared.flatMap((folders) => folders[kind] ?? [])]
          .filter(isAbsolute)
          .map((path) => resolve(path)),
      ),
    ].filter((path) => !isWithin(path, home) && path !== "/tmp")
  const toolchains = yield* Effect.filter(wanted("toolchains", [...onPath.flat(), ...certificates]), exists)
  const packages = yield* Effect.filter(wanted("packages"), exists)
  const caches = yield* Effect.filter(wanted("caches"), exists)
  const covered = (path: string) =>
    [...systemFolders.filter((system) => !isWithin(system, home)), ...toolchains].some(
      (other) => other !== path && isWithin(other, path),
    )
  return {
    toolchains: toolchains.filter((path) => !covered(path) && !systemFolders.includes(path)),
    packages,
    caches,
    absent: [...wanted("packages"), ...wanted("caches")].filter(
      (path) => !packages.includes(path) && !caches.includes(path) && !covered(path),
    ),
  }
})
