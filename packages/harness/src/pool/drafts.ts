import { dirname, join } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import type { CapsuleEvent } from "#core"
import { Draft } from "#schemas"
import { Machine, type System } from "#workspace"
import type { TaskGen } from "../errors.js"
import { stageDraft } from "../rules/drafts.js"
import type { Spec } from "../spec.js"

/** Stages here the rules that the agent proposed on a worker. The report names them even if that fails. */
export const bringDrafts = (spec: Spec, events: ReadonlyArray<CapsuleEvent>): Effect.Effect<void, never, System> =>
  Effect.forEach(
    events.filter(({ type }) => type === "rule.draft"),
    (event) => Effect.catch(stageOnce(spec, event), ({ message }) => Effect.logWarning(`A draft was left: ${message}`)),
    { discard: true },
  )

const stageOnce = Effect.fnUntraced(function* (spec: Spec, { missionId, seq, data }: CapsuleEvent): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  // It outlasts the draft, so that one which a person has decided on does not come back.
  const receipt = join((yield* Machine).home, "drafts", "brought", `${missionId}-${seq}`)
  if (yield* fs.exists(receipt)) return
  const { name, description, body, paths, check } = yield* Effect.orDie(Schema.decodeUnknownEffect(Draft)(data))
  yield* stageDraft(spec, { name, description, body, paths, ...(check !== null && { check }) }, missionId)
  yield* fs.makeDirectory(dirname(receipt), { recursive: true })
  yield* fs.writeFileString(receipt, "")
})
