import { Effect, type JsonSchema, Predicate, Result, Schema } from "effect"
import { type Halt, isHalt } from "./halt.js"
import { type Awaitable, type FieldNeeds, lift, messageOf, type Needs, type ValueOf } from "./internal/awaitable.js"
import { type AnySchema, type Shape, shapeOf, type TypeOf } from "./internal/shape.js"
import type { ToolSignature } from "./llm-provider.js"

/** Typed, controlled access to the world. */
export interface Tool<Input = unknown, Output = unknown, Failure = unknown, R = unknown> extends ToolSignature {
  readonly outputSchema?: JsonSchema.JsonSchema
  readonly meta: ToolMeta
  decode(raw: unknown): Effect.Effect<Input, ToolInputError | Halt, R>
  execute(input: Input): Effect.Effect<Output, Failure | ToolDefect | Halt, R>
  validate(output: Output): Effect.Effect<Output, ToolOutputError | Halt, R>
  present(output: Output): Effect.Effect<Presentation, ToolOutputError | Halt, R>
  presentFailure(failure: Failure): Effect.Effect<Presentation, ToolDefect | Halt, R>
}

export interface ToolMeta {
  /** Readonly calls run together, and again after a crash. Writes run in order, and never twice. */
  readonly mutation: "readonly" | "write"
  readonly capabilities: ReadonlyArray<Capability>
}

export const isReadonly = (tool: Tool | undefined): boolean => tool?.meta.mutation === "readonly"

export type Capability = `${string}.${string}`

/** What the model is shown of a call. */
export interface Presentation {
  readonly text: string
  readonly isError: boolean
  /** The encoded output or failure, when the tool declares a schema for it. */
  readonly structured?: unknown
}

const errorFields = { tool: Schema.String, message: Schema.String }

export class ToolInputError extends Schema.TaggedError<ToolInputError>()("ToolInputError", errorFields) {}

export class ToolOutputError extends Schema.TaggedError<ToolOutputError>()("ToolOutputError", errorFields) {}

/** The tool threw, or failed in a way that it did not declare. */
export class ToolDefect extends Schema.TaggedError<ToolDefect>()("ToolDefect", {
  ...errorFields,
  cause: Schema.Defect(),
}) {}

export type ToolError = ToolInputError | ToolOutputError | ToolDefect

export interface ToolDef<Input, Output, Failure, Returned> {
  readonly name: string
  readonly description: string
  readonly input: Input
  readonly output?: Output
  /** The ways in which the tool expects to fail. Fail with one, or throw it, and the model is shown it. */
  readonly failure?: Failure
  readonly meta?: Partial<ToolMeta>
  /** `signal` aborts when the call is interrupted. */
  readonly execute: (input: TypeOf<Input>, context: { readonly signal: AbortSignal }) => Returned
}

export const defineTool = <
  Input extends AnySchema,
  Returned extends Awaitable<TypeOf<Output>>,
  Output extends AnySchema | undefined = undefined,
  Failure extends AnySchema | undefined = undefined,
>(
  def: ToolDef<Input, Output, Failure, Returned>,
): Tool<TypeOf<Input>, TypeOf<Output, ValueOf<Returned>>, TypeOf<Failure, never>, Needs<Returned>> => {
  type Value = TypeOf<Output, ValueOf<Returned>>
  const tool = def.name
  if (!/^[\w-]{1,64}$/.test(tool)) {
    throw new TypeError(`The tool name "${tool}" must be 1 to 64 letters, digits, "_" or "-", as model APIs require.`)
  }
  const input = shapeOf<TypeOf<Input>>(def.input)
  const output = def.output && shapeOf<Value>(def.output)
  const failure = def.failure && shapeOf<TypeOf<Failure, never>>(def.failure)
  const invalidOutput = (message: string) =>
    new ToolOutputError({ tool, message: `${tool} returned invalid output: ${message}` })

  return {
    name: tool,
    description: def.description,
    inputSchema: objectSchema(tool, input.jsonSchema()),
    ...(output && { outputSchema: output.jsonSchema() }),
    meta: { mutation: def.meta?.mutation ?? "write", capabilities: def.meta?.capabilities ?? [] },
    decode: (raw) =>
      Effect.mapError(
        input.decode(raw),
        (message) => new ToolInputError({ tool, message: `Invalid input for ${tool}: ${message}` }),
      ),
    execute: (value) =>
      lift((context) => def.execute(value, context)).pipe(
        Effect.map((returned) => returned as Value),
        Effect.catch((error) => Effect.flatMap(classify(tool, failure, error), Effect.fail)),
      ),
    validate: (value) => (output ? Effect.mapError(output.check(value), invalidOutput) : Effect.succeed(value)),
    present: (value) => Effect.mapError(presentValue(output, value), invalidOutput),
    presentFailure: (error) =>
      failure
        ? Effect.mapBoth(presentValue(failure, error), {
            onSuccess: (shown) => ({ ...shown, text: ownMessage(error) ?? shown.text, isError: true }),
            onFailure: () => defect(tool, error),
          })
        : Effect.fail(defect(tool, error)),
  }
}

/** Runs a tool's steps in order. A declared failure is a presentation with `isError`, not an error. */
export const callTool = <T extends Tool>(
  tool: T,
  raw: unknown,
): Effect.Effect<Presentation, ToolError | Halt, FieldNeeds<T>> =>
  runSteps(tool, raw) as Effect.Effect<Presentation, ToolError | Halt, FieldNeeds<T>>

const runSteps = Effect.fnUntraced(
  function* (tool: Tool, raw: unknown) {
    const outcome = yield* Effect.result(tool.execute(yield* tool.decode(raw)))
    if (Result.isSuccess(outcome)) return yield* tool.present(yield* tool.validate(outcome.success))
    const { failure } = outcome
    return yield* isHalt(failure) || failure instanceof ToolDefect ? failure : tool.presentFailure(failure)
  },
  (steps, tool) => Effect.catchDefect(steps, (cause) => Effect.fail(defect(tool.name, cause))),
)

const defect = (tool: string, cause: unknown): ToolDefect =>
  new ToolDefect({ tool, cause, message: `${tool} failed unexpectedly: ${messageOf(cause)}` })

const classify = <F>(
  tool: string,
  declared: Shape<F> | undefined,
  error: unknown,
): Effect.Effect<F | Halt | ToolDefect> => {
  if (isHalt(error)) return Effect.succeed(error)
  return Effect.orElseSucceed(declared?.check(error) ?? Effect.fail(""), () => defect(tool, error))
}

const presentValue = Effect.fnUntraced(function* <A>(shape: Shape<A> | undefined, value: A) {
  const encoded = shape ? yield* shape.encode(value) : value
  const text = yield* Effect.try({
    try: () => (Predicate.isString(encoded) ? encoded : (JSON.stringify(encoded) ?? "")),
    catch: messageOf,
  })
  return { text, isError: false, ...(shape && { structured: encoded }) }
})

const ownMessage = (failure: unknown): string | undefined =>
  (Predicate.hasProperty(failure, "message") && Predicate.isString(failure.message) && failure.message) || undefined

const objectSchema = (tool: string, schema: JsonSchema.JsonSchema): JsonSchema.JsonSchema => {
  // `Schema.Struct({})` describes itself as "anything but null".
  if ("not" in schema) return { type: "object", properties: {} }
  if (schema.type === "object") return schema
  throw new TypeError(`The input of the tool "${tool}" must be an object schema, as model APIs require.`)
}
