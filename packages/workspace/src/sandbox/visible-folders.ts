import { homedir, userInfo } from "node:os"
import { isAbsolute, join, relative, resolve } from "node:path"
import { Array as Arr, Effect, FileSystem, Result } from "effect"
import { isWithin, Toolchains, type ToolFolders } from "#toolchains"
import { Machine, type Task, type TaskGen } from "../system.js"
import { installationsOn } from "./installations.js"

/** What the operating system and its package managers install. */
export const systemFolders: ReadonlyArray<string> =
  "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap /sys".split(" ")

/** Root may read these, even with no capabilities. */
export const systemSecrets: ReadonlyArray<string> =
  "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private".split(" ")

export interface VisibleFolders extends Required<ToolFolders> {
  /** Where a tool would keep packages or a cache, and has none yet. All the others exist. */
  readonly absent: ReadonlyArray<string>
  /** Every path at which one of these folders, or one of the system's, shows a file. */
  readonly sightings: (path: string) => Task<ReadonlyArray<string>>
}

/** The folders outside the system's that toolchains need, found from PATH and from each language, and `more`. */
export const visibleFolders = Effect.fnUntraced(function* (more: ReadonlyArray<string>): TaskGen<VisibleFolders> {
  const fs = yield* FileSystem.FileSystem
  const [{ env }, { languages }] = [yield* Machine, yield* Toolchains]
  const home = resolve(env.HOME ?? homedir())
  const account = Result.getOrElse(
    Result.try(() => userInfo().homedir),
    () => home,
  )
  const exists = (path: string) => Effect.orElseSucceed(fs.exists(path), () => false)
  const realPath = (path: string) => Effect.orElseSucceed(fs.realPath(path), () => path)
  const absolute = (paths: ReadonlyArray<string>) => paths.filter(isAbsolute).map((path) => resolve(path))

  const programs = yield* installationsOn(absolute(env.PATH?.split(":") ?? []), home)
  const certificates = Object.entries(env).flatMap(([name, value]) =>
    /(CERTS?|CERT_FILE|CA_BUNDLE|CAINFO)$/.test(name) && !name.includes("CLIENT") ? [value] : [],
  )

  const tooWide = [home, yield* realPath(home), "/tmp"]
  /** A link is of use only with what it leads to, so both are wanted. */
  const wanted = Effect.fnUntraced(function* (kind: keyof ToolFolders, more: ReadonlyArray<string> = []) {
    const named = absolute([...more, ...languages.flatMap(({ folders }) => folders?.(home, env, account)[kind] ?? [])])
    const pairs = Arr.zip(named, yield* Effect.forEach(named, realPath))
    return Arr.dedupe(pairs.filter(([, real]) => !tooWide.some((wide) => isWithin(real, wide))).flat())
  })
  const tools = yield* Effect.filter(yield* wanted("toolchains", [...programs, ...certificates, ...more]), exists)
  const shown = [...systemFolders.filter((system) => !isWithin(system, home)), ...tools]
  const isCovered = (path: string) => shown.some((other) => other !== path && isWithin(other, path))
  // Nothing can be mounted on a link that another folder shows.
  const isMountable = (path: string) =>
    Effect.zipWith(exists(path), realPath(path), (found, real) => found && (real === path || !isCovered(path)))

  const [wantedPackages, wantedCaches] = [yield* wanted("packages"), yield* wanted("caches")]
  const toolchains = tools.filter((path) => !isCovered(path) && !systemFolders.includes(path))
  const packages = yield* Effect.filter(wantedPackages, isMountable)
  const caches = yield* Effect.filter(wantedCaches, isMountable)
  const absent = Arr.difference([...wantedPackages, ...wantedCaches], [...packages, ...caches])

  const mounted = [...systemFolders, ...toolchains, ...packages, ...caches]
  const views = Arr.zip(mounted, yield* Effect.forEach(mounted, realPath))
  const sightings = (path: string) =>
    Effect.map(realPath(path), (real) =>
      Arr.dedupe(views.flatMap(([at, source]) => (isWithin(source, real) ? [join(at, relative(source, real))] : []))),
    )
  return { toolchains, packages, caches, absent: absent.filter((path) => !isCovered(path)), sightings }
})
