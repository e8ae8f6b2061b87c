import { Effect, type JsonSchema } from "effect"
import type { Usage } from "./budget.js"
import { DispatchStopped, type Halt } from "./halt.js"
import { type FieldNeeds, messageOf } from "./internal/awaitable.js"
import { prompts } from "./internal/prompts.js"
import { type AnySchema, shapeOf, type TypeOf } from "./internal/shape.js"
import { chatSpan } from "./internal/spans.js"
import { Journal } from "./journal.js"
import {
  LLMProvider,
  type Message,
  type ModelError,
  type ModelRequest,
  type ModelRetry,
  type Reply,
  type ToolCall,
} from "./llm-provider.js"
import { isReadonly, type Presentation, type Tool } from "./tool.js"

/** Ask a model, run its tool calls, and repeat until it answers. */
export interface Dispatch<Answer = unknown, R = unknown> {
  readonly system: string
  readonly tools: ReadonlyArray<Tool<unknown, unknown, unknown, R>>
  /** How the final text becomes the answer. The model is told the error of `decode`, and tries again. */
  readonly output: {
    readonly schema?: JsonSchema.JsonSchema
    decode(text: string): Effect.Effect<Answer, string>
  }
  /** From the whole history to what is sent. */
  prepare(request: ModelRequest): Effect.Effect<ModelRequest, Halt, R | Journal>
  ask(request: ModelRequest): Effect.Effect<Reply, ModelError | Halt, R | Journal | LLMProvider>
  /** One call. `invoke` records `tool.call` and then runs the tool. */
  act(call: ToolCall, invoke: Invoke, tool: Tool): Effect.Effect<Presentation, Halt, R | Journal>
  run(engine: Engine): Effect.Effect<Pick<Reply, "text">, Halt, R | Journal>
}

export type Invoke = (call: ToolCall) => Effect.Effect<Presentation, Halt>

/** What `run` drives. The runner builds it from the dispatch's fields, so no spread loses the log or the budget. */
export interface Engine {
  readonly system: string
  readonly tools: ReadonlyArray<Tool>
  readonly history: Effect.Effect<ReadonlyArray<Message>>
  /** Takes commands, checks the budget, prepares, asks and records. After a crash it first returns the unfinished reply. */
  readonly turn: Effect.Effect<Reply, Halt>
  /** Acts and records the result. A call that has a result is not run again. */
  call(call: ToolCall): Effect.Effect<Presentation, Halt>
  /** Adds a message to the history. */
  tell(text: string): Effect.Effect<void>
  /** Takes commands and returns the new steers. An engine that asks its own model reports here what it spent. */
  sync(spent?: Usage): Effect.Effect<ReadonlyArray<string>, Halt>
}

/** How many unusable replies in a row a model is allowed. */
export const patience = 3

const loop = Effect.fnUntraced(function* (engine: Engine) {
  let unusable = 0
  while (unusable < patience) {
    const reply = yield* engine.turn
    if (reply.stop === "refusal") return yield* modelFault(`The model refused the task. ${reply.text}`.trim())

    if (reply.calls.length > 0) {
      unusable = 0
      for (const batch of batches(reply.calls, engine.tools)) {
        yield* Effect.forEach(batch, engine.call, { concurrency: Math.min(batch.length, 16), discard: true })
      }
    } else if (reply.stop === "cut" || reply.text.trim() === "") {
      unusable++
      yield* engine.tell(reply.stop === "cut" ? prompts.cut : prompts.empty)
    } else {
      const lateSteers = yield* engine.sync()
      if (lateSteers.length === 0) return reply
    }
  }
  return yield* modelFault(`The model's last ${patience} replies were empty or cut off.`)
})

/** Adjacent readonly calls share a batch. A write is a batch of its own. */
const batches = (calls: ReadonlyArray<ToolCall>, tools: ReadonlyArray<Tool>): Array<Array<ToolCall>> => {
  const result: Array<Array<ToolCall>> = []
  let reads: Array<ToolCall> | undefined
  for (const call of calls) {
    const readonly = isReadonly(tools.find(({ name }) => name === call.name))
    if (readonly && reads) reads.push(call)
    else result.push([call])
    reads = readonly ? result.at(-1) : undefined
  }
  return result
}

export const modelFault = (message: string): DispatchStopped => new DispatchStopped({ kind: "model", message })

const ask = Effect.fnUntraced(function* (request: ModelRequest) {
  const journal = yield* Journal
  const provider = yield* LLMProvider
  const onRetry = (retry: ModelRetry) => journal.record("model.retry", retry)
  return yield* chatSpan(provider.model, provider.generate(request, { onText: journal.show, onRetry }))
})

export interface DispatchDef<T, Output> {
  readonly system?: string
  readonly tools?: ReadonlyArray<T>
  /** With a schema, the model must answer in JSON and the run returns the decoded value. */
  readonly output?: Output
}

export const defineDispatch = <T extends Tool = never, Output extends AnySchema | undefined = undefined>(
  def: DispatchDef<T, Output> = {},
): Dispatch<TypeOf<Output, string>, FieldNeeds<T>> => {
  const tools = def.tools ?? []
  const repeated = tools.find((tool, index) => tools.findIndex(({ name }) => name === tool.name) < index)
  if (repeated) throw new TypeError(`Two tools are named "${repeated.name}".`)
  const dispatch: Dispatch = {
    system: def.system ?? "",
    tools,
    output: def.output ? jsonOutput(def.output) : { decode: Effect.succeed },
    prepare: Effect.succeed,
    ask,
    act: (call, invoke) => invoke(call),
    run: loop,
  }
  return dispatch as Dispatch<TypeOf<Output, string>, FieldNeeds<T>>
}

const jsonOutput = (schema: AnySchema): Dispatch["output"] => {
  const shape = shapeOf(schema)
  const unfenced = (text: string) => /```(?:json)?\s*\n(.*)```\s*$/s.exec(text)?.[1] ?? text
  return {
    schema: shape.jsonSchema(),
    decode: (text) =>
      Effect.flatMap(Effect.try({ try: () => JSON.parse(unfenced(text)), catch: messageOf }), shape.decode),
  }
}
