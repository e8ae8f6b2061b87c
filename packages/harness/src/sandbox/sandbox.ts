import type { Scope } from "effect"
import type { Environment, Task } from "../machine.js"
import type { Launch } from "../workspace/process.js"

/** What one command may see and do. Paths are absolute unless they say otherwise. */
export interface Cell {
  /** The checkout on disk, and the user's own path, where it should appear. */
  readonly checkout: string
  readonly appearsAt: string
  /** Whether writes to the checkout itself are kept in a layer too. Only a sandbox with `overlays` is asked for that. */
  readonly overlaid: boolean
  /** Where the command starts, from the checkout's root. */
  readonly folder: string
  /** Lasts as long as the checkout. Private writes belong here. */
  readonly state: string
  /** Folders that appear in the checkout at `path`, with their writes kept in `layerOf(state, source)`. */
  readonly overlays: ReadonlyArray<{ readonly source: string; readonly path: string }>
  readonly readable: ReadonlyArray<string>
  readonly hidden: ReadonlyArray<string>
  readonly network: boolean
  readonly env: Environment
}

/** How a platform confines a command. To add one, fill this in and list it in `sandboxes.ts`. */
export interface Sandbox {
  readonly name: string
  /** Whether it shows the checkout at the user's path. If not, that path is rewritten in the carried folders. */
  readonly relocates: boolean
  /** Whether it mounts `Cell.overlays`. If not, those folders are copied in. */
  readonly overlays: boolean
  /** The scope lasts as long as the command. */
  readonly launch: (cell: Cell) => Task<Launch, Scope.Scope>
}

export const layerOf = (state: string, source: string): string =>
  `${state}/layers/${new Bun.CryptoHasher("sha256").update(source).digest("hex").slice(0, 16)}`
