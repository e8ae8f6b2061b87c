import { Effect, Layer, Schema } from "effect"
import { Capsule, createTheseus, defineDispatch, defineMission, defineTool, LLMProvider } from "theseus-missions"
import { sqlite } from "theseus-missions/store"
import { verifyChain } from "../../../packages/core/src/capsule.js"
import { decide, description, measure, readPage, steps, storePath, system, toolName } from "./workload.js"

const tool = defineTool({
  name: toolName,
  description,
  input: Schema.Struct({ book: Schema.Int, page: Schema.Int }),
  // The dearer kind: each call waits until its intent is on disk.
  meta: { mutation: "write" },
  execute: readPage,
})
const dispatch = defineDispatch({ system, tools: [tool] })

const model = Layer.succeed(LLMProvider, {
  model: "fake",
  priced: false,
  generate: ({ messages }) =>
    Effect.promise(async () => {
      const { id, input, text = "" } = await decide(messages.at(-1).text, messages.length)
      const usage = { inputTokens: 1, outputTokens: 1, cachedTokens: 0, costUsd: null }
      return { model: "fake", text, calls: input ? [{ id, name: toolName, input }] : [], stop: "end", usage }
    }),
})

const storedResults = Effect.gen(function* () {
  const capsule = yield* Capsule
  let results = 0
  for (const id of yield* capsule.list()) {
    const events = yield* capsule.read(id)
    yield* verifyChain(events)
    results += events.filter(({ type }) => type === "tool.result").length
  }
  return results
})

await measure(() => {
  const theseus = createTheseus({ model, store: sqlite({ path: storePath }) })
  const budget = { steps: steps + 1 }
  return {
    ask: async (goal) => {
      const { status, summary, reason } = await theseus.run(defineMission({ goal, dispatch, budget, require: "none" }))
      return status === "done" ? summary : `${status}: ${reason?.message}`
    },
    close: theseus.close,
    audit: () => Effect.runPromise(Effect.provide(storedResults, sqlite({ path: storePath }))),
  }
})
