import type { Scope } from "effect"
import type { Launch } from "../process.js"
import type { Environment, Task } from "../system.js"

/** What one command may see and do. Paths are absolute unless they say otherwise. */
export interface Confinement {
  /** The checkout on disk, and the user's own path, where it should appear. */
  readonly checkout: string
  readonly appearsAt: string
  /** Whether writes to the checkout itself are kept in a layer too. Only a sandbox with `overlays` is asked for that. */
  readonly overlaid: boolean
  /** Where the command starts, from the checkout's root. */
  readonly folder: string
  /** Lasts as long as the checkout, and holds its private home. */
  readonly state: string
  /** Folders of layers, each over the next. The first takes the writes, and holds /tmp. */
  readonly layers: readonly [string, ...Array<string>]
  /** Folders that appear in the checkout at `path`, with their writes kept in `layerOf(layers[0], source)`. */
  readonly overlays: ReadonlyArray<{ readonly source: string; readonly path: string }>
  /** A command that `fetches` can write every package folder. One that `serves` is never root, as databases insist. */
  readonly purpose?: "fetches" | "serves" | undefined
  /** The machine's own loopback ports that it may reach, where it has no network to itself. */
  readonly ports: ReadonlyArray<number>
  readonly readable: ReadonlyArray<string>
  /** Folders that it may write, at their own paths. */
  readonly writable: ReadonlyArray<string>
  readonly hidden: ReadonlyArray<string>
  readonly network: boolean
  readonly env: Environment
}

/** What a workspace's commands see of the machine, besides its toolchains. Paths are absolute. */
export interface Shown {
  readonly folders: ReadonlyArray<string>
  /** What is hidden in them. */
  readonly veiled: ReadonlyArray<string>
}

/** How a platform confines a command. To add one, fill this in and list it in `sandboxes.ts`. */
export interface Sandbox {
  readonly name: string
  /** Whether it shows the checkout at the user's path. If not, that path is rewritten in the carried folders. */
  readonly relocates: boolean
  /** Whether it mounts `Confinement.overlays`. If not, those folders are copied in. */
  readonly overlays: boolean
  /** Whether a command without the network has a loopback to itself. */
  readonly ownLoopback: boolean
  /** The scope lasts as long as the command. */
  readonly launch: (confinement: Confinement) => Task<Launch, Scope.Scope>
}

export const layerOf = (state: string, source: string): string =>
  `${state}/layers/${new Bun.CryptoHasher("sha256").update(source).digest("hex").slice(0, 16)}`
