import { dirname, join } from "node:path"
import { Effect, FileSystem, Record, Struct } from "effect"
import { isWithin, relocated, Toolchains } from "#toolchains"
import { ensureCarried, siblingPlaces } from "./carry.js"
import type { Checkout } from "./checkout.js"
import { commandEnvironment } from "./environment.js"
import { isPlainPath } from "./plain-path.js"
import { runShell, type ShellResult } from "./process.js"
import { withRelays } from "./relay.js"
import type { Confinement } from "./sandbox/sandbox.js"
import { unconfined } from "./sandbox/unconfined.js"
import type { Surroundings } from "./surroundings.js"
import { type Environment, Machine, type Task } from "./system.js"
import { killTagged, tagged } from "./tag.js"
import { Workspace } from "./workspace.js"

export interface RunOptions {
  readonly timeoutMillis?: number | undefined
  /** How much output to keep. */
  readonly bytes: number
  /** From the root. By default, the origin's folder. */
  readonly folder?: string
  readonly network?: boolean
  /** The hidden files that this one command may read. */
  readonly reveal?: ReadonlyArray<string>
  readonly writable?: ReadonlyArray<string>
  readonly env?: (inherited: Environment) => Environment
  /** By default the checkout's own, over what was fetched for the workspace. */
  readonly layers?: Confinement["layers"]
  readonly purpose?: Confinement["purpose"]
  /** Stops it as a timeout does, with its output kept. */
  readonly until?: Effect.Effect<void>
}

/** Holds the packages that were missing from the user's home, for every checkout of a workspace. */
export const fetchedAt = (directory: string): string => join(directory, "fetched")

/** Runs a command in the sandbox. Nothing that it starts outlives it. */
export const runIn: (checkout: Checkout, command: string, options: RunOptions) => Task<ShellResult, Workspace> =
  Effect.fnUntraced(function* (checkout, command, options) {
    const fs = yield* FileSystem.FileSystem
    const { origin, directory, vault, sandbox } = yield* Workspace
    const {
      folder = origin.folder,
      network = origin.network,
      reveal = [],
      timeoutMillis = origin.timeoutMillis,
    } = options
    yield* ensureCarried
    if (!(yield* fs.exists(join(checkout.path, folder))))
      return { code: 1, output: `The folder ${folder} no longer exists.` }
    const mountable = (path: string) =>
      Effect.zipWith(isPlainPath(checkout.path, path), fs.exists(join(checkout.path, dirname(path))), (a, b) => a && b)
    const carried = sandbox.overlays ? yield* Effect.filter(origin.carried, mountable) : []
    const inherited = yield* environmentFor(network)
    const { sockets } = checkout
    const launch = yield* sandbox.launch({
      checkout: checkout.path,
      overlaid: checkout.overlaid ?? false,
      appearsAt: origin.root,
      folder,
      state: checkout.state,
      layers: options.layers ?? [checkout.state, fetchedAt(directory)],
      overlays: carried.map((path) => ({ source: join(origin.root, path), path })),
      purpose: options.purpose,
      ports: portsOf(origin),
      readable: [
        join(vault.path, "objects"),
        ...reveal,
        // A hook or a setting there would run outside the sandbox, at the user's next commit.
        ...(checkout.inPlace ? [join(checkout.path, ".git")] : []),
        ...(origin.mounts ?? []).filter((path) => isWithin(origin.root, path)),
        ...(yield* siblingPlaces(checkout.path)).map(([, place]) => place),
        ...(sockets ? [sockets, process.execPath] : []),
      ],
      writable: options.writable ?? [],
      hidden: origin.hidden.filter((path) => !reveal.includes(path)),
      network,
      env: { ...inherited, ...options.env?.(inherited) },
    })
    const tag = join(checkout.state, crypto.randomUUID())
    // Where a sandbox has no namespace for them, a process can leave its group.
    const sweep = sandbox.relocates ? Effect.void : Effect.ignore(killTagged(tag))
    const prefix = [...launch.prefix, ...(sockets && sandbox.ownLoopback && !network ? withRelays(sockets) : [])]
    return yield* Effect.ensuring(
      runShell({ ...launch, prefix, env: tagged(launch.env, tag) }, command, { ...options, timeoutMillis }),
      sweep,
    )
  }, Effect.scoped)

export const portsOf = ({ services = [], forwards = [] }: Surroundings): ReadonlyArray<number> => [
  ...services.map(({ port }) => port),
  ...forwards,
]

/** Whether commands can reach the network, and so whatever else runs on this machine. */
export const isOnline = ({ origin, sandbox }: Workspace["Service"]): boolean =>
  origin.network || sandbox.name === unconfined.name

const environmentFor = Effect.fnUntraced(function* (network: boolean) {
  const [{ origin, sandbox }, { env }, { languages }] = [yield* Workspace, yield* Machine, yield* Toolchains]
  const copies = sandbox.overlays ? [] : (origin.environments ?? [])
  const moved = (value: string) =>
    copies.reduce((text, { source, path }) => relocated(text, source, join(origin.root, path)), value)
  const offline =
    network || sandbox.name === unconfined.name ? [] : languages.flatMap(({ offline = {} }) => Object.entries(offline))
  return {
    ...Record.map(commandEnvironment(Struct.omit(env, origin.secretVariables ?? [])), moved),
    ...Object.fromEntries(offline),
  }
})
