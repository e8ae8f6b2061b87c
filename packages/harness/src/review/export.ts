import { Effect } from "effect"
import { Capsule, type CapsuleEvent } from "#core"
import type { TaskGen } from "../errors.js"
import type { StoredMission } from "../mission-view.js"
import { shippedArtifacts } from "../pool/shipments.js"
import { proofArtifacts } from "../recording.js"
export type Export = ReadonlyArray<CapsuleEvent | { readonly artifact: string; readonly base64: string }>

export const exportMission = Effect.fnUntraced(function* ({
  id,
  spec,
  opened,
}: StoredMission): TaskGen<Export, Capsule> {
  const capsule = yield* Capsule
  const events = yield* capsule.read(id)
  const ids = new Set([
    ...(opened ? [opened.baseline] : []),
    ...proofArtifacts(events),
    ...shippedArtifacts(spec, events),
  ])
  const artifacts = yield* Effect.forEach(ids, (artifact) =>
    Effect.map(capsule.getArtifact(id, artifact), (content) => ({
      artifact,
      base64: Buffer.from(content).toString("base64"),
    })),
  )
  return [...events, ...artifacts]
})
