import type { CapsuleEvent } from "theseus-missions"
import type { CoreEvent, EventData } from "../../../../packages/core/src/events.js"

export interface Moment {
  readonly event: CapsuleEvent
  /** For a tool call, once it has one. */
  result?: EventData["tool.result"]
  /** The delegates that this call opened, or the judge that began with this event. */
  readonly threads: Array<Thread>
}

export interface Thread {
  readonly name: string
  readonly steps: Array<Moment>
}

/**
 * The log as a tree: each result with its call, and each thread under the call that opened it. A result whose call is
 * earlier than the events at hand comes with that call. A step of its own would go then, and move those above it.
 */
export const weave = (events: ReadonlyArray<CapsuleEvent>): Thread => {
  const main: Thread = { name: "main", steps: [] }
  const threads = new Map([["main", main]])
  const calls = new Map<string, Moment>()
  const asked = new Map<string, EventData["tool.call"]>()

  const open = (name: string, under: Moment) => {
    const thread: Thread = { name, steps: [] }
    threads.set(name, thread)
    under.threads.push(thread)
    return thread
  }
  // No call opens a judge, and a delegate's call may be earlier than the events at hand.
  const adopt = (event: CapsuleEvent) => {
    const step: Moment = { event: { ...event, type: "thread.start" }, threads: [] }
    main.steps.push(step)
    return open(event.thread, step)
  }
  // A host's submission is stored as an answer and a resume, which no person asked for.
  const isSubmission = (event: CoreEvent) => {
    if (event.type !== "mission.command" || event.data.command.type !== "resume") return false
    const past = main.steps.map((step) => step.event as CoreEvent)
    const wait = past.findLast((earlier) => earlier.type === "mission.wait")
    return past.at(-1)?.type === "dispatch.answer" && wait?.data.kind === "host"
  }

  for (const event of events as ReadonlyArray<CoreEvent>) {
    const thread = threads.get(event.thread) ?? adopt(event)
    const key = (id: string) => `${event.thread}\n${id}`
    if (event.type === "model.reply") for (const call of event.data.calls ?? []) asked.set(key(call.id), call)
    if (event.type === "dispatch.open") {
      const call = calls.get(key(event.data.callId))
      if (call && !threads.has(event.data.thread)) open(event.data.thread, call)
    } else if (event.type === "tool.result") {
      const call = calls.get(key(event.data.id))
      const unrun = asked.get(key(event.data.id))
      if (call) call.result = event.data
      else if (unrun)
        thread.steps.push({ event: { ...event, type: "tool.unrun", data: unrun }, result: event.data, threads: [] })
    } else if (isSubmission(event)) {
      main.steps.push({ event: { ...event, type: "host.submit" }, threads: [] })
    } else if (event.type !== "tool.call" || !calls.has(key(event.data.id))) {
      // A call that a resume enters again is still one step.
      const step: Moment = { event, threads: [] }
      thread.steps.push(step)
      if (event.type === "tool.call") calls.set(key(event.data.id), step)
    }
  }
  return main
}
