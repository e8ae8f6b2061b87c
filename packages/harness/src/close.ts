import { Effect } from "effect"
import { type DispatchParked, type EventType, Journal } from "theseus-missions"
import type { System, SystemError } from "./machine.js"
import { type Findings, noFindings, type ProofEvents } from "./proof/recorder.js"
import { type Delivery, deliver } from "./workspace/deliver.js"
import { snapshotWork } from "./workspace/work.js"
import type { Workspace } from "./workspace/workspace.js"

/** What `close` stores. */
export interface Closed extends Findings {
  readonly delivery: Delivery | null
  readonly note?: string
}

/** Hands the work over, on every ending. */
export const close = Effect.fnUntraced(function* (): Effect.fn.Return<
  Closed,
  SystemError | DispatchParked,
  System | Workspace | Journal
> {
  const journal = yield* Journal
  const findings = (yield* sinceLastMessage("proof.findings")) ?? noFindings
  // The commit is the very tree that was checked. Work that was cut short is taken as it stands.
  const tree = ((yield* sinceLastMessage("proof.tree")) ?? (yield* snapshotWork()))?.tree
  const verdict = (yield* journal.recall("mission.verdict")).at(-1)
  const delivery = tree && verdict && (yield* deliver(tree, verdict))
  if (delivery) return { ...findings, delivery }

  const closes = (yield* journal.recall("mission.close")).map(({ data }) => data.closed as Closed | null)
  const branch = closes.findLast((closed) => closed?.delivery)?.delivery?.branch
  const undone = branch && { note: `The change was undone. ${branch} still holds the earlier work.` }
  return { ...findings, delivery: null, ...undone }
})

/** What the proof last found, unless the agent has been sent back to work since. */
const sinceLastMessage = Effect.fnUntraced(function* <T extends keyof ProofEvents>(type: T) {
  const journal = yield* Journal
  const lastMessage = (yield* journal.recall("message.user")).findLast(({ thread }) => thread === "main")?.seq ?? 0
  const last = (yield* journal.recall<EventType>(type)).at(-1)
  return last && last.seq > lastMessage ? (last.data as ProofEvents[T]) : undefined
})
