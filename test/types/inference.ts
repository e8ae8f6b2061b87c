import { Context, Effect, Schema } from "effect"
import {
  type Capsule,
  callTool,
  createTheseus,
  defineDispatch,
  defineMission,
  defineTool,
  type LLMProvider,
  type ModelRequest,
  type RuntimeBus,
  runDispatch,
  runMission,
  withApproval,
  withAttempts,
  withContextLimit,
  withRepeatLimit,
} from "theseus-missions"
import { scriptedModel } from "theseus-missions/testing"
import { z } from "zod"

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false

/** Compiles only if the type of the value is exactly `Expected`. */
declare const is: <Expected>() => <Actual>(
  value: Actual & (Same<Actual, Expected> extends true ? unknown : never),
) => void
declare const needsOf: <A, E, R>(effect: Effect.Effect<A, E, R>) => R
declare const valueOfRun: <A, E, R>(effect: Effect.Effect<A, E, R>) => A

class Db extends Context.Service<Db, { readonly rows: number }>()("Db") {}
class Mail extends Context.Service<Mail, { readonly sent: number }>()("Mail") {}
class Style extends Context.Service<Style, { readonly tone: string }>()("Style") {}

const about = { name: "tool", description: "A tool" }
const plain = defineTool({ ...about, input: z.object({ n: z.number() }), execute: async ({ n }) => is<number>()(n) })
const query = defineTool({
  ...about,
  input: Schema.Struct({ limit: Schema.FiniteFromString }),
  execute: ({ limit }) => Db.useSync(({ rows }) => is<number>()(limit) ?? rows),
})
// @ts-expect-error The output must fit its schema.
defineTool({ ...about, input: Schema.Struct({}), output: Schema.Int, execute: () => "three" })
// @ts-expect-error The check itself can fail.
is<string>()(3)

is<never>()(needsOf(callTool(plain, {})))
is<Db>()(needsOf(callTool(query, {})))

const dispatch = defineDispatch({ tools: [plain, query] })
is<Db | LLMProvider>()(needsOf(runDispatch(dispatch, "Go")))
is<string>()(valueOfRun(runDispatch(dispatch, "Go")))
is<{ readonly n: number }>()(
  valueOfRun(runDispatch(defineDispatch({ output: Schema.Struct({ n: Schema.Int }) }), "Go")),
)

// A spread adds its own services, and the layers add none.
const styled = { ...dispatch, prepare: (request: ModelRequest) => Effect.as(Style, request) }
const mission = defineMission({
  goal: "Go",
  criteria: [{ name: "sent", check: () => Mail.useSync(({ sent }) => sent > 0) }],
  dispatch: withRepeatLimit(withContextLimit(withApproval(styled, []))),
})
is<Db | Mail | Style | LLMProvider | Capsule | RuntimeBus>()(needsOf(runMission(withAttempts(mission, 2))))

// @ts-expect-error The Promise face has no way to provide Db.
createTheseus({ model: scriptedModel(() => ({})) }).run(mission)
