import { Effect, type Scope, Struct } from "effect"
import type { Capsule, RuntimeBus } from "#core"
import { isOver } from "#schemas"
import { findEnded, findMission } from "../archive.js"
import { refuse, type Task, type TaskGen } from "../errors.js"
import type { StoredMission } from "../mission-view.js"
import { sendCommand, settled } from "./control.js"

/** Ends a mission that only waits, so that its work so far is committed. */
export const endForRetry = Effect.fnUntraced(function* (
  prefix: string,
): TaskGen<StoredMission, Capsule | RuntimeBus | Scope.Scope> {
  const old = yield* findMission(prefix)
  if (isOver(old)) return old
  yield* ensureNotRunning(old)
  // Another retry may be doing the same.
  yield* Effect.ignore(sendCommand(old.id, { type: "cancel" }))
  yield* settled(old.id)
  const ended = yield* findEnded(old.id)
  return { ...ended, ...Struct.pick(old, ["status", "reason"]) }
})

export const ensureNotRunning = ({ id, status }: StoredMission): Task<void> =>
  status === "running"
    ? refuse(
        "state",
        `Mission ${id} is running. Wait for it with \`theseus wait ${id}\`, or stop it with \`theseus cancel ${id}\`.`,
      )
    : Effect.void
