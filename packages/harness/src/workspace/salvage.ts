// Writing a large checkout and removing it again is most of what a mission costs. So the files that no command has
// touched move on from each checkout to the next.
import { spawn } from "node:child_process"
import { type BigIntStats, lstatSync, mkdirSync, renameSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { Context, Effect, Ref, Result, type Scope } from "effect"
import { constVoid } from "effect/Function"
import type { System } from "../machine.js"
import { removeTree } from "./process.js"

/** Each file and folder of a checkout, as git wrote it. Only the kernel sets a ctime, and it does so at any change. */
export type Inventory = ReadonlyMap<string, string | undefined>

/** A checkout that has served its trial. */
export interface Spare {
  readonly state: string
  readonly path: string
  readonly commit: string
  readonly inventory: Inventory
}

const Shelf = Context.Reference<Ref.Ref<Spare | undefined> | undefined>("theseus/Shelf", {
  defaultValue: () => undefined,
})

const discard = (spare: Spare | undefined) => (spare ? Effect.ignore(removeTree(spare.state)) : Effect.void)

/** Removing a whole checkout can take longer than its mission did, so nobody is kept waiting for it. */
const discardLater = (spare: Spare | undefined) =>
  Effect.sync(() => {
    if (!spare) return
    const script = 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }'
    const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, detached: true, stdio: "ignore" } as const
    // What it leaves goes with the mission's folder.
    spawn("/bin/sh", ["-c", script, spare.state], options).on("error", constVoid).unref()
  })

/** For the length of `work`, the last trial's checkout is kept for the next checkout to take files from. */
export const keepingSpare = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.acquireUseRelease(
    Ref.make<Spare | undefined>(undefined),
    (shelf) => Effect.provideService(work, Shelf, shelf),
    (shelf) => Effect.flatMap(Ref.get(shelf), discardLater),
  )

export const leaveSpare = (spare: Spare): Effect.Effect<void, never, System> =>
  Shelf.use((shelf) => (shelf ? Effect.flatMap(Ref.getAndSet(shelf, spare), discard) : discard(spare)))

/** Gives the spare, if there is one. What is left of it is removed when the scope closes. */
export const takeSpare: Effect.Effect<Spare | undefined, never, System | Scope.Scope> = Effect.acquireRelease(
  Shelf.use((shelf) => (shelf ? Ref.getAndSet(shelf, undefined) : Effect.undefined)),
  discard,
)

/** Fewer are written as quickly as they are checked. */
const worthwhile = 1000

const statOf = (path: string) => Result.getOrUndefined(Result.try(() => lstatSync(path, { bigint: true })))

const stampOf = ({ dev, ino, ctimeNs }: BigIntStats) => `${dev} ${ino} ${ctimeNs}`

/** Must be taken before any command runs there. Gives nothing for a small checkout. */
export const inventoryOf = (root: string): Inventory | undefined => {
  const all = new Bun.Glob("**").scanSync({ cwd: root, dot: true, onlyFiles: false })
  const paths = [...all].filter((path) => !/^\.git(\/|$)/.test(path))
  if (paths.length < worthwhile) return undefined

  const stats = paths.map((path) => [path, statOf(join(root, path))] as const)
  // The clock may not have moved on since the newest was written, so a change to that one could go unseen.
  const newest = stats.reduce((time, [, stat]) => (stat && stat.ctimeNs > time ? stat.ctimeNs : time), 0n)
  return new Map(stats.map(([path, stat]) => [path, stat && stat.ctimeNs < newest ? stampOf(stat) : undefined]))
}

/** Moves to `target` what is still as git wrote it, but for the `changed` paths. A folder moves whole where it can. */
export const salvage = ({ path: root, inventory }: Spare, changed: ReadonlyArray<string>, target: string): void => {
  // Attributes decide how any file is written out.
  if (changed.some((path) => basename(path) === ".gitattributes")) return

  const spoiled = new Set(["."])
  const spoil = (path: string): void => {
    if (spoiled.has(path)) return
    spoiled.add(path)
    spoil(dirname(path))
  }
  changed.forEach(spoil)
  for (const [path, stamp] of inventory) {
    const stat = statOf(join(root, path))
    if (!stat || stampOf(stat) !== stamp) spoil(path)
  }

  for (const path of inventory.keys()) {
    if (spoiled.has(path) || !spoiled.has(dirname(path))) continue
    // Git writes whatever could not be moved.
    Result.try(() => {
      mkdirSync(join(target, dirname(path)), { recursive: true })
      renameSync(join(root, path), join(target, path))
    })
  }
}
