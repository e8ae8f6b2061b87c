import { Effect } from "effect"
import {
  type Capsule,
  DispatchParked,
  draft,
  type Engine,
  type Halt,
  Journal,
  RuntimeBus,
  recordWhileWaiting,
} from "#core"
import type { Description, MissionView } from "#schemas"
import { findMission } from "../archive.js"
import { refuse, type TaskGen } from "../errors.js"
import { showMission } from "../members.js"

/** The `run` of a mission whose work an MCP host does itself. It parks with all that the agent would have been told since it last answered. */
export const awaitingHost = Effect.fnUntraced(function* (engine: Engine): Effect.fn.Return<never, Halt, Journal> {
  const journal = yield* Journal
  yield* engine.sync()
  const onMain = ({ thread }: { readonly thread: string }) => thread === "main"
  const answered = (yield* journal.recall("dispatch.answer")).findLast(onMain)?.seq ?? 0
  const news = (yield* journal.recall("message.user")).filter((event) => onMain(event) && event.seq > answered)
  return yield* new DispatchParked({ kind: "host", message: news.map(({ data }) => data.text).join("\n\n") })
})

/** Records the host's answer where an agent's would be, so that the next run goes straight to the verdict. */
export const submitWork = Effect.fnUntraced(function* (
  prefix: string,
  summary: string,
  description?: Description,
): TaskGen<MissionView, Capsule | RuntimeBus> {
  const { id, spec, status, reason } = yield* findMission(prefix)
  if (!spec.hosted)
    return yield* refuse("state", `Mission ${id} has an agent of its own, so there is nothing to submit.`)
  const answer = { thread: "main", type: "dispatch.answer", data: { text: summary } } as const
  if (reason?.kind !== "host") {
    const why = reason ? `${status} (${reason.kind})` : status
    return yield* refuse("state", `Mission ${id} is not waiting for work: it is ${why}.`)
  }
  if (!(yield* recordWhileWaiting(id, ...(description ? [draft("change.described", description)] : []), answer)))
    return yield* refuse("state", `Mission ${id} has just been taken up by another call. Wait for it.`)
  yield* (yield* RuntimeBus).send(id, { type: "resume" })
  return yield* showMission(yield* findMission(id))
})
