import { Effect, pipe, type Scope } from "effect"
import {
  type Dispatch,
  DispatchParked,
  defineDispatch,
  type Engine,
  type Halt,
  withApproval,
  withContextLimit,
  withRepeatLimit,
} from "#core"
import { ruleCommandsOf } from "#proof"
import { fenced } from "#wording"
import { ensureCarried, type System, serve, sharesLoopback, takeServicePorts, WorkingCopy, Workspace } from "#workspace"
import { halt } from "../bad-luck.js"
import { refuse, type TaskGen } from "../errors.js"
import { Extensions } from "../extensions.js"
import { requestGate } from "../gate.js"
import { withSharedBudget } from "../members.js"
import { workerSystem } from "../prompts.js"
import { workerGuidance } from "../rules/for-worker.js"
import { CurrentSpec, type InMission } from "../spec.js"
import { askUser } from "../tools/ask-user.js"
import { check } from "../tools/check.js"
import { describeChange } from "../tools/describe-change.js"
import { withCappedOutput, workingTools } from "../tools/index.js"
import { install } from "../tools/install.js"
import { lenient } from "../tools/lenient.js"
import { type Crew, delegates } from "./delegate.js"
import { awaitingHost } from "./hosted.js"
import { onHost } from "./hosts/index.js"
import { serverTools } from "./servers.js"

type Worker = Dispatch<string, InMission>

/**
 * Whoever does a mission's work. If it would lack a rule or a tool, the mission waits for that, and can still end.
 * `afterWrite` runs after each write of the worker or a delegate, before its result is recorded.
 */
export const workerDispatch = (
  afterWrite: AfterWrite,
): Effect.Effect<Worker, never, System | CurrentSpec | Workspace | Scope.Scope> =>
  Effect.catch(equipped(afterWrite), ({ message }) =>
    Effect.succeed({ ...defineDispatch(), run: () => new DispatchParked({ kind: "config", message }) }),
  )

export type AfterWrite = Effect.Effect<void, Halt, InMission>

const equipped = Effect.fnUntraced(function* (
  afterWrite: AfterWrite,
): TaskGen<Worker, CurrentSpec | Workspace | Scope.Scope> {
  const [spec, { tools: more = [] }] = [yield* CurrentSpec, yield* Extensions]
  if (spec.hosted) return { ...defineDispatch(), run: awaitingHost }

  const guidance = yield* workerGuidance
  const withGate = yield* requestGate
  // The repository's prompt speaks of these, so every delegate has them.
  const shared = guidance.tools.filter(({ meta }) => meta.mutation === "readonly")
  const equip: Crew["equip"] = (prompt, tools) =>
    pipe(
      defineDispatch({ system: prompt + guidance.system, tools: [...new Set([...tools, ...shared])] }),
      withGate,
      withSharedBudget,
      withCappedOutput,
      guidance.withNearest,
      (dispatch): Worker => ({
        ...dispatch,
        // Before the call is recorded, since a write that has started is not entered again.
        act: (call, invoke, tool) =>
          Effect.catch(ensureCarried, halt).pipe(
            Effect.andThen(dispatch.act(call, invoke, tool)),
            Effect.tap(tool.meta.mutation === "write" ? afterWrite : Effect.void),
          ),
      }),
      (dispatch) => withApproval(dispatch, spec.askBefore),
      (dispatch) => withContextLimit(dispatch, { tokens: spec.contextTokens ?? undefined, keep: [askUser.name] }),
      withRepeatLimit,
      onHost,
    )

  // The agent's own services would hold the ports that the check's need.
  const canCheck =
    spec.check.length + ruleCommandsOf(spec.rules).length > 0 &&
    !(spec.services?.length && sharesLoopback(yield* Workspace))
  const helpful = [...(canCheck ? [check] : []), install, describeChange].filter(
    ({ name }) => !spec.roles.some((role) => role.name === name),
  )
  const tools = [
    ...workingTools,
    ...helpful,
    askUser,
    ...guidance.tools,
    ...[...more, ...(yield* serverTools())].map(lenient),
  ]
  const twice = tools.find(({ name }, index) => tools.findIndex((tool) => tool.name === name) < index)
  if (twice)
    return yield* refuse("config", `Two tools are named "${twice.name}". Rename the one that you gave missionsLayer.`)
  const crew: Crew = { roles: spec.roles, equip }
  return withServices(equip(workerSystem(spec, helpful.includes(check)), [...tools, ...delegates(crew, tools)]))
})

/** The clone's services run for as long as the agent's turn. It may have broken one, so it is told, and goes on. */
const withServices = (worker: Worker): Worker => ({
  ...worker,
  run: Effect.fnUntraced(function* (engine: Engine) {
    const { checkout, failure } = yield* takeServicePorts.pipe(
      Effect.andThen(Effect.flatMap(WorkingCopy, serve)),
      Effect.catch(halt),
    )
    const isAsked = (yield* engine.history).at(-1)?.role === "user"
    if (failure && isAsked)
      yield* engine.tell(`${failure.message} It is started again for the checks.\n${fenced(failure.output)}`)
    return yield* Effect.provideService(worker.run(engine), WorkingCopy, checkout)
  }, Effect.scoped),
})
