import { homedir } from "node:os"
import { join } from "node:path"
import { Effect, FileSystem, Option } from "effect"
import { isWithin } from "#toolchains"
import { exec } from "../process.js"
import { fault, Machine, type Task, type TaskGen } from "../system.js"
import { clearWayFor } from "./mount-points.js"
import { namespaceRemedy } from "./namespace-remedy.js"
import { type PackageFolder, packageFolders, usedLayers } from "./package-folders.js"
import { privateHomes } from "./private-home.js"
import { type Confinement, layerOf, type Sandbox, type Shown } from "./sandbox.js"
import { systemFolders, systemSecrets, visibleFolders } from "./visible-folders.js"

const isolation = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]

const nobody = ["--unshare-user", "--uid", "65534", "--gid", "65534"]

const tryOut = (...args: ReadonlyArray<string>) =>
  exec("bwrap", [...isolation, "--ro-bind", "/", "/", "--proc", "/proc", ...args, "true"])

/** Fails, naming the remedy, where bubblewrap is missing or may not make namespaces. */
export const probeBubblewrap: Task<void> = tryOut().pipe(
  Effect.asVoid,
  Effect.catch(
    Effect.fnUntraced(function* ({ message, ...error }) {
      const remedy =
        "kind" in error && error.kind === "missing"
          ? "bubblewrap is not installed. Install it (`apt install bubblewrap`, `dnf install bubblewrap`)."
          : `bubblewrap cannot make its namespaces here (${message}). ${yield* namespaceRemedy(message)}`
      return yield* fault(
        "sandbox",
        `There is no working sandbox: ${remedy}\nOr pass --sandbox off to let commands run as you.`,
      )
    }),
  ),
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

export const bubblewrap = Effect.fnUntraced(function* (directory: string, shown: Shown): TaskGen<Sandbox> {
  const fs = yield* FileSystem.FileSystem
  const machine = yield* Machine
  const home = machine.env.HOME ?? homedir()
  const overlays = yield* probeOverlays(directory)
  const [visible, privateHome] = [yield* visibleFolders(shown.folders), yield* privateHomes()]
  const isPrivate = (path: string) => isWithin(home, path) || isWithin("/tmp", path)
  const resolver = yield* Effect.orElseSucceed(fs.realPath("/etc/resolv.conf"), () => "/etc/resolv.conf")

  const readonly = (paths: ReadonlyArray<string>) => paths.flatMap((path) => ["--ro-bind-try", path, path])
  const folder = (path: string) => Effect.as(fs.makeDirectory(path, { recursive: true }), path)
  const mount = Effect.fnUntraced(function* ({ at, sources, layer }: PackageFolder) {
    if (layer === undefined) return readonly([at])
    if (sources.length === 0) return ["--bind", layer, at]
    // The kernel leaves a folder there that not even its owner can read, which would trip up whatever walks it.
    yield* Effect.addFinalizer(() => Effect.ignore(fs.chmod(`${layer}.work/work`, 0o700)))
    const below = sources.flatMap((source) => ["--overlay-src", source])
    return [...below, "--overlay", yield* folder(layer), yield* folder(`${layer}.work`), at]
  })
  const overlay = ([own, ...under]: Confinement["layers"], source: string, at: string) =>
    Effect.flatMap(usedLayers(under, source), (below) =>
      mount({ at, sources: [source, ...below], layer: layerOf(own, source) }),
    )
  const hide = Effect.fnUntraced(function* (path: string) {
    const found = yield* Effect.option(fs.stat(path))
    if (Option.isNone(found)) return []
    const cover = found.value.type === "Directory" ? ["--tmpfs"] : ["--ro-bind", "/dev/null"]
    return (yield* visible.sightings(path)).flatMap((at) => [...cover, at])
  })

  // A later mount covers an earlier one, so this goes from the widest to the narrowest.
  const launch = Effect.fnUntraced(function* (confinement: Confinement) {
    const { state, layers, appearsAt } = confinement
    const mounts = [
      readonly(systemFolders),
      [
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--tmpfs",
        "/var/tmp",
        "--bind",
        yield* folder(join(layers[0], "tmp")),
        "/tmp",
      ],
      home === "/" ? [] : ["--bind", yield* privateHome(state), home],
      readonly(visible.toolchains.filter((path) => !isWithin(appearsAt, path))),
      ...(yield* Effect.forEach(yield* packageFolders(visible, confinement, overlays, isPrivate), mount)),
      ...(yield* Effect.forEach([...systemSecrets, machine.home, ...shown.veiled, ...confinement.hidden], hide)),
      confinement.network ? ["--share-net", ...readonly([resolver])] : [],
      confinement.overlaid
        ? yield* overlay(layers, confinement.checkout, appearsAt)
        : ["--bind", confinement.checkout, appearsAt],
      ...(yield* Effect.forEach(confinement.overlays, ({ source, path }) =>
        overlay(layers, source, join(appearsAt, path)),
      )),
      readonly(confinement.readable),
      confinement.writable.flatMap((path) => ["--bind", path, path]),
      ["--remount-ro", "/"],
    ].flat()
    yield* clearWayFor(mounts)
    const user = confinement.purpose === "serves" && process.getuid?.() === 0 ? nobody : []
    const prefix = ["bwrap", ...isolation, ...user, ...mounts, "--chdir", join(appearsAt, confinement.folder), "--"]
    const { XDG_RUNTIME_DIR: _, ...env } = confinement.env
    return { prefix, cwd: state, env: { ...env, HOME: home, TMPDIR: "/tmp" } }
  })

  return { name: "bubblewrap", relocates: true, overlays, ownLoopback: true, launch }
})
