import { Effect } from "effect"
import { DispatchParked, type Halt, isHalt } from "#core"
import type { System } from "#workspace"
import type { Failure } from "./errors.js"
import { isDiskFull, whereTheSpaceIs } from "./full-disk.js"

const shortage = /\bE(MFILE|NFILE|NOMEM|AGAIN|IO)\b|Too many open files|Cannot allocate memory|temporarily unavailable/

/** A fault of the machine says nothing about the work, and every step can be run again. So the mission waits. */
export const halt = Effect.fnUntraced(function* (error: Halt | Failure): Effect.fn.Return<never, Halt, System> {
  if (isHalt(error)) return yield* error
  const { message } = error
  const said = `${message} ${error.cause}`
  if (isDiskFull(said)) {
    const advice = `The disk is full (${message}).${(yield* whereTheSpaceIs) || " Free some space."}`
    return yield* new DispatchParked({ kind: "disk", message: advice, backoff: true })
  }
  if (error._tag === "WorkspaceError" && error.kind === "repository")
    return yield* new DispatchParked({ kind: "repository", message, backoff: true })
  // Any other fault is likely to be there the next time too, so it is for a person to look at.
  return yield* new DispatchParked({ kind: "system", message, backoff: shortage.test(said) })
})
