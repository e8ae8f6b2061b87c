import { Deferred, Effect, type Scope } from "effect"
import type { LLMProvider, ModelError, ModelRequest, Reply } from "#core"
import { refuse, type TaskGen } from "../errors.js"

/** What came of really calling a model. A mission could run in spite of each problem. */
export interface ModelTrial {
  readonly model: string
  /** A host is not called, since it works only on a mission. */
  readonly called: boolean
  readonly problems: ReadonlyArray<string>
}

const request: ModelRequest = {
  system: "This is a test of the connection. Be brief.",
  tools: [
    {
      name: "echo",
      description: "Say a word back.",
      inputSchema: { type: "object", properties: { word: { type: "string" } }, required: ["word"] },
    },
  ],
  messages: [{ role: "user", text: 'Call echo with the word "ready".' }],
}

/** One small request that asks for a tool call, which is what gateways most often get wrong. It is not sent again. */
export const tryModel = Effect.fnUntraced(function* (provider: LLMProvider): TaskGen<ModelTrial, Scope.Scope> {
  const { model } = provider
  if ("worker" in provider) return { model, called: false, problems: [] }
  // Ollama costs nothing, and by default holds less than a mission's first request, which is about this long.
  const system = request.system + (model.startsWith("ollama/") ? " Be brief.".repeat(1400) : "")
  const failed = yield* Deferred.make<never, Pick<ModelError, "message">>()
  const listener = {
    onText: () => Effect.void,
    onRetry: (retry: { message: string }) => Effect.asVoid(Deferred.fail(failed, retry)),
  }
  const reply = yield* Effect.raceFirst(
    provider.generate({ ...request, system }, listener),
    Deferred.await(failed),
  ).pipe(
    Effect.mapError(({ message }) => refuse("model", message)),
    Effect.timeoutOrElse({
      duration: "2 minutes",
      orElse: () => refuse("model", `${model} gave no reply in 2 minutes.`),
    }),
  )
  return { model, called: true, problems: problemsIn(reply, provider) }
})

const problemsIn = ({ calls: [call], usage }: Reply, { priced }: LLMProvider): ReadonlyArray<string> =>
  [
    !call &&
      "It was asked for a tool call and made none, so the model or its server may lack tools, which every mission needs.",
    call && (call.name !== "echo" || call.malformed !== undefined) && "Its tool call arrived garbled.",
    usage.estimated && "Its server counts no tokens, so budgets go by an estimate.",
    !priced && "It has no known price, so --max-cost cannot be used.",
  ].filter((problem) => typeof problem === "string")
