import { join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import { holdLock } from "./lock.js"
import { isOnline } from "./run-in.js"
import { Machine, type Task } from "./system.js"
import { Workspace } from "./workspace.js"

export const sharesLoopback = (workspace: Workspace["Service"]): boolean =>
  isOnline(workspace) || !workspace.sandbox.ownLoopback

/** Waits for the services' ports, where those are the machine's own. It comes before `takeTurnOutside`, never after. */
export const takeServicePorts: Task<void, Workspace | Scope.Scope> = Workspace.use((workspace) =>
  takeTurn(sharesLoopback(workspace) ? (workspace.origin.services ?? []).map(({ port }) => `service-${port}`) : []),
)

/** Waits until no other trial on this machine uses what these commands share outside their sandbox. */
export const takeTurnOutside: Task<void, Workspace | Scope.Scope> = Workspace.use((workspace) => {
  const { root, forwards = [] } = workspace.origin
  const whole = isOnline(workspace) ? [`repository-${Bun.SHA256.hash(root, "hex").slice(0, 16)}`] : []
  return takeTurn([...forwards.map((port) => `port-${port}`), ...whole])
})

/** Waits until nothing else on this machine is being measured. It comes after the other turns. */
export const takeTurnToMeasure: Task<void, Scope.Scope> = Effect.suspend(() => takeTurn(["measure"]))

/** Always in one order, so that no two can each wait for the other. */
const takeTurn = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  if (names.length === 0) return
  const folder = join((yield* Machine).home, "turns")
  yield* (yield* FileSystem.FileSystem).makeDirectory(folder, { recursive: true, mode: 0o700 })
  for (const name of names.toSorted()) yield* holdLock(join(folder, name))
})
