import { homedir } from "node:os"
import { join } from "node:path"
import { Effect, FileSystem, Option } from "effect"
import { Machine, refuse, type Steps, type Task } from "../machine.js"
import { isWithin } from "../paths.js"
import { exec } from "../workspace/process.js"
import { type Cell, layerOf, type Sandbox } from "./sandbox.js"
import { systemFolders, systemSecrets, visibleFolders } from "./visible-folders.js"

const isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]

const tryOut = (...args: ReadonlyArray<string>) =>
  exec("bwrap", [...isolation, "--ro-bind", "/", "/", "--proc", "/proc", ...args, "true"])

/** Fails, naming the remedy, where bubblewrap is missing or may not make namespaces. */
export const probeBubblewrap: Task<void> = tryOut().pipe(
  Effect.asVoid,
  Effect.mapError(({ message }) => {
    const remedy = message.includes("not on PATH")
      ? "bubblewrap is not installed. Install it (`apt install bubblewrap`, `dnf install bubblewrap`)"
      : `bubblewrap cannot make its namespaces here (${message}). Allow unprivileged user namespaces (on Ubuntu, AppArmor restricts them)`
    return refuse(
      "sandbox",
      `There is no working sandbox: ${remedy}, or pass --sandbox off to let commands run as you.`,
    )
  }),
)

/** Overlays need bubblewrap 0.11, and a file system under `directory` that can hold their writes. */
const probeOverlays = Effect.fnUntraced(
  function* (directory: string) {
    const fs = yield* FileSystem.FileSystem
    const scratch = yield* fs.makeTempDirectoryScoped({ directory })
    const [lower, upper, work] = [join(scratch, "lower"), join(scratch, "upper"), join(scratch, "work")]
    yield* Effect.forEach([lower, upper, work], (path) => fs.makeDirectory(path))
    yield* tryOut("--overlay-src", lower, "--overlay", upper, work, lower)
    yield* fs.chmod(join(work, "work"), 0o700)
  },
  Effect.scoped,
  Effect.isSuccess,
)

export const bubblewrap = Effect.fnUntraced(function* (directory: string): Steps<Sandbox> {
  const fs = yield* FileSystem.FileSystem
  const machine = yield* Machine
  const home = machine.env.HOME ?? homedir()
  yield* probeBubblewrap
  const overlays = yield* probeOverlays(directory)
  const { toolchains, packages, caches, absent, sightings } = yield* visibleFolders()
  // These start empty. The private home and /tmp have room for any that lie in them.
  const fresh = [...absent, ...(overlays ? [] : caches)].filter(
    (path) => !isWithin(home, path) && !isWithin("/tmp", path),
  )
  const resolver = yield* Effect.orElseSucceed(fs.realPath("/etc/resolv.conf"), () => "/etc/resolv.conf")

  const readonly = (paths: ReadonlyArray<string>) => paths.flatMap((path) => ["--ro-bind-try", path, path])
  const folder = (path: string) => Effect.as(fs.makeDirectory(path, { recursive: true }), path)
  const overlay = Effect.fnUntraced(function* (state: string, source: string, at: string) {
    const layer = layerOf(state, source)
    // The kernel leaves a folder there that not even its owner can read, which would trip up whatever walks it.
    yield* Effect.addFinalizer(() => Effect.ignore(fs.chmod(`${layer}.work/work`, 0o700)))
    return ["--overlay-src", source, "--overlay", yield* folder(layer), yield* folder(`${layer}.work`), at]
  })
  const empty = (state: string, at: string) => Effect.map(folder(layerOf(state, at)), (layer) => ["--bind", layer, at])
  const hide = Effect.fnUntraced(function* (path: string) {
    const found = yield* Effect.option(fs.stat(path))
    if (Option.isNone(found)) return []
    const cover = found.value.type === "Directory" ? ["--tmpfs"] : ["--ro-bind", "/dev/null"]
    return (yield* sightings(path)).flatMap((at) => [...cover, at])
  })

  // A later mount covers an earlier one, so this goes from the widest to the narrowest.
  const launch = Effect.fnUntraced(function* (cell: Cell) {
    const { state, appearsAt } = cell
    const outside = (paths: ReadonlyArray<string>) => paths.filter((path) => !isWithin(appearsAt, path))
    const mounts = [
      readonly(systemFolders),
      ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/var/tmp", "--bind", yield* folder(join(state, "tmp")), "/tmp"],
      home === "/" ? [] : ["--bind", yield* folder(join(state, "home")), home],
      readonly(outside(overlays ? toolchains : [...toolchains, ...packages])),
      ...(yield* Effect.forEach(overlays ? outside([...packages, ...caches]) : [], (path) =>
        overlay(state, path, path),
      )),
      ...(yield* Effect.forEach(outside(fresh), (path) => empty(state, path))),
      ...(yield* Effect.forEach([...systemSecrets, machine.home, ...cell.hidden], hide)),
      cell.network ? ["--share-net", ...readonly([resolver])] : [],
      cell.overlaid ? yield* overlay(state, cell.checkout, appearsAt) : ["--bind", cell.checkout, appearsAt],
      ...(yield* Effect.forEach(cell.overlays, ({ source, path }) => overlay(state, source, join(appearsAt, path)))),
      readonly(cell.readable),
      ["--remount-ro", "/"],
    ]
    const prefix = ["bwrap", ...isolation, ...mounts.flat(), "--chdir", join(appearsAt, cell.folder), "--"]
    const { XDG_RUNTIME_DIR: _, ...env } = cell.env
    return { prefix, cwd: state, env: { ...env, HOME: home, TMPDIR: "/tmp" } }
  })

  return { name: "bubblewrap", relocates: true, overlays, launch }
})
