import { Effect, type Layer, pipe, type Scope } from "effect"
import {
  type Dispatch,
  DispatchParked,
  defineDispatch,
  type Halt,
  type LLMProvider,
  withApproval,
  withContextLimit,
  withRepeatLimit,
} from "theseus-missions"
import { chooseModel } from "../choose-model.js"
import type { Steps, System } from "../machine.js"
import { workerSystem } from "../prompts.js"
import { houseProvisions } from "../rules/index.js"
import { askUser } from "../tools/ask-user.js"
import { withCappedOutput, workingTools } from "../tools/index.js"
import { workAt } from "../workspace/work.js"
import { Workspace } from "../workspace/workspace.js"
import { type Crew, type CrewNeeds, delegates } from "./delegate.js"
import { awaitingHost } from "./hosted.js"
import { onHost } from "./hosts/index.js"
import { serverTools } from "./servers.js"

export interface WorkerOptions {
  /** Stands in for whatever model a role names. */
  readonly model?: Layer.Layer<LLMProvider, unknown> | undefined
  /** Runs after each write of the worker or a delegate, before its result is recorded. */
  readonly afterWrite?: Effect.Effect<void, Halt, CrewNeeds> | undefined
}

type Worker = Dispatch<string, CrewNeeds>

/** Whoever does a mission's work. If it would lack a rule or a tool, the mission waits for that, and can still end. */
export const workerDispatch = (
  options: WorkerOptions,
): Effect.Effect<Worker, never, System | Workspace | Scope.Scope> =>
  Effect.catch(equipped(options), ({ message }) =>
    Effect.succeed({ ...defineDispatch(), run: () => new DispatchParked({ kind: "config", message }) }),
  )

const equipped = Effect.fnUntraced(function* ({
  model,
  afterWrite = Effect.void,
}: WorkerOptions): Steps<Worker, Workspace | Scope.Scope> {
  const { spec, directory } = yield* Workspace
  if (spec.hosted) return { ...defineDispatch(), run: awaitingHost }

  const house = yield* houseProvisions
  // The house's prompt speaks of these, so every delegate has them.
  const shared = house.tools.filter(({ meta }) => meta.mutation === "readonly")
  const equip: Crew["equip"] = (prompt, tools) =>
    pipe(
      defineDispatch({ system: prompt + house.system, tools: [...new Set([...tools, ...shared])] }),
      withCappedOutput,
      (dispatch): Worker => ({
        ...dispatch,
        act: (call, invoke, tool) =>
          Effect.tap(dispatch.act(call, invoke, tool), tool.meta.mutation === "write" ? afterWrite : Effect.void),
      }),
      (dispatch) => withApproval(dispatch, spec.askBefore),
      (dispatch) => withContextLimit(dispatch, { tokens: spec.contextTokens ?? undefined, keep: [askUser.name] }),
      withRepeatLimit,
      onHost,
    )

  const tools = [...workingTools(workAt(directory)), askUser, ...house.tools, ...(yield* serverTools())]
  const crew: Crew = { roles: spec.roles, equip, model: (ref) => chooseModel(ref, model) }
  return equip(workerSystem(spec), [...tools, ...delegates(crew, tools)])
})
