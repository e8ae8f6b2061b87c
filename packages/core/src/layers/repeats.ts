import { Effect } from "effect"
import type { Dispatch, Engine } from "../dispatch.js"
import { DispatchStopped } from "../halt.js"
import { type Exchange, exchangesOf } from "../internal/exchanges.js"
import { prompts } from "../internal/prompts.js"
import type { Message } from "../llm-provider.js"

const tellAt = 3
const stopAt = 6

/** An agent that makes the same calls and gets the same results, step after step, is told so and then stopped. */
export const withRepeatLimit = <D extends Dispatch>(dispatch: D): D => ({
  ...dispatch,
  run: (engine: Engine) => dispatch.run({ ...engine, turn: Effect.andThen(guard(engine), engine.turn) }),
})

const guard = Effect.fnUntraced(function* (engine: Engine) {
  const history = yield* engine.history
  const last = history.at(-1)
  const count = last?.role === "tool" ? repeats(history) : 0
  // A person who steps in has something new to say, and the count starts again.
  if (count < tellAt || (yield* engine.sync()).length > 0) return
  if (count === tellAt) return yield* engine.tell(prompts.repeating)
  if (count < stopAt) return
  const message = `The agent made the same call ${count} times in a row with the same result, though it was told so.`
  return yield* new DispatchStopped({ kind: "blocked", message })
})

/** How many steps at the end of the history are alike, up to `stopAt`. */
const repeats = (history: ReadonlyArray<Message>): number => {
  const starts = history.slice(-100 * stopAt).filter((message) => !isWarning(message))
  const gists = exchangesOf(starts).slice(-stopAt).map(gist).reverse()
  const different = gists.findIndex((other) => other !== gists[0])
  return different < 0 ? gists.length : different
}

const isWarning = (message: Message): boolean => message.role === "user" && message.text === prompts.repeating

const gist = (step: Exchange): string =>
  JSON.stringify(
    step.map((message) =>
      message.role === "assistant" ? message.reply.calls.map(({ name, input }) => [name, input]) : message.text,
    ),
  )
