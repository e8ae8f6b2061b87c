import { Effect, Result } from "effect"
import { Yaml } from "effect/encoding"
import { type Decision, isDecision } from "../commands.js"
import type { Dispatch } from "../dispatch.js"
import { DispatchParked } from "../halt.js"
import { hashText } from "../internal/chain.js"
import { CurrentCall } from "../internal/engine.js"
import { prompts } from "../internal/prompts.js"
import { Journal } from "../journal.js"
import type { ToolCall } from "../llm-provider.js"
import type { Capability } from "../tool.js"

/**
 * Parks the mission until a person answers. The step that asked then runs again and gets the answer, so ask from a
 * readonly tool: a write that has started is never entered twice.
 */
export const askPerson = (question: string): Effect.Effect<string, DispatchParked, Journal> =>
  Effect.map(decision("question", question), (answer) => ("text" in answer ? answer.text : ""))

/** A call to a tool with one of these capabilities waits until a person approves or denies that very call. */
export const withApproval = <D extends Dispatch>(dispatch: D, capabilities: ReadonlyArray<Capability>): D => ({
  ...dispatch,
  act: Effect.fnUntraced(function* (...[call, invoke, tool]: Parameters<Dispatch["act"]>) {
    if (tool.meta.capabilities.some((capability) => capabilities.includes(capability))) {
      const { type } = yield* decision("approval", inFull(call))
      if (type !== "approve") return { text: prompts.denied, isError: true }
    }
    return yield* dispatch.act(call, invoke, tool)
  }),
})

const inFull = ({ name, input }: ToolCall): string =>
  Result.getOrElse(Yaml.stringify({ [name]: input }), () => JSON.stringify({ [name]: input })).trimEnd()

/** A decision holds for one call, and for the very words that the person was shown. The first to arrive counts. */
const decision = Effect.fnUntraced(function* (
  kind: "approval" | "question",
  message: string,
): Effect.fn.Return<Decision, DispatchParked, Journal> {
  const journal = yield* Journal
  const call = yield* CurrentCall
  if (call?.writing)
    return yield* Effect.die(new TypeError('Only a tool whose mutation is "readonly" can ask a person.'))
  const asked = JSON.stringify([journal.thread, call?.id, kind, message])
  const subject = (yield* hashText(asked)).slice(0, 12)
  const commands = (yield* journal.recall("mission.command")).map(({ data }) => data.command)
  const decided = commands.filter(isDecision).find((command) => command.subject === subject)
  return decided ?? (yield* new DispatchParked({ kind, message, subject }))
})
