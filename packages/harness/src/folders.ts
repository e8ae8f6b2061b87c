import { join } from "node:path"
import { Effect, type Scope, Struct } from "effect"
import {
  fault,
  holdLock,
  Machine,
  openSandbox,
  Surroundings,
  taggedFor,
  unconfined,
  vaultIn,
  type Workspace,
} from "#workspace"
import type { Task, TaskGen } from "./errors.js"
import { gatewayVariables } from "./option-files.js"
import type { MissionId, Spec } from "./spec.js"
export const missionsFolder: Task<string> = Machine.useSync(({ home }) => join(home, "missions"))

export const missionFolder = (id: MissionId): Task<string> => Effect.map(missionsFolder, (folder) => join(folder, id))

export const branchOf = (id: string): string => `theseus/${id}`

/** Whoever removes an ended mission's folder, or reopens the mission, holds this first. */
export const holdFolders: Task<void, Scope.Scope> = Machine.use(({ home }) => holdLock(join(home, "missions.lock")))

/** `works` is false for whoever runs no command there, and so needs no sandbox. */
export const workspaceOf = Effect.fnUntraced(function* (
  directory: string,
  spec: Spec,
  works = true,
): TaskGen<Workspace["Service"]> {
  const origin = {
    ...Struct.pick(spec, [
      "root",
      "folder",
      "base",
      "carried",
      "copied",
      "companions",
      "withheld",
      "submodules",
      "largeFiles",
      "network",
    ]),
    ...Struct.pick(spec, Struct.keys(Surroundings.fields)),
    given: spec.given?.commit,
    hidden: [...new Set([...spec.holdoutFiles.flat(), ...(spec.unseen?.files ?? [])])],
    secretVariables: yield* gatewayVariables,
    timeoutMillis: spec.checkTimeoutMillis,
  }
  const { mounts = [], siblings = [], interpreters = [], veiled = [] } = spec
  const shown = { folders: [...mounts, ...siblings, ...interpreters], veiled }
  const sandbox = works ? yield* taggedFor(directory)(openSandbox(spec.sandbox, directory, shown)) : noCommands
  return { origin, directory, vault: vaultIn(directory), sandbox }
})

const noCommands = {
  ...unconfined,
  launch: () => fault("sandbox", "This process does not run the mission's commands."),
}

/** The trailer that ties a commit to the event holding its verdict. */
export const verdictTrailer = "Theseus-Verdict"

/** Where a retry's vault keeps the earlier work. */
export const followedRef = "refs/theseus/followed"
