import { Effect, Result, Schema, type Scope, Struct } from "effect"
import { Yaml } from "effect/encoding"
import { defineDispatch, type Halt, type LLMProvider, runDispatch, withContextLimit, withRepeatLimit } from "#core"
import { establish, grade, type Proving, Recorder, trialOf } from "#proof"
import type { CampaignPlan } from "#schemas"
import { listed } from "#wording"
import { cleanCheckout, type System, WorkingCopy, Workspace } from "#workspace"
import { onHost } from "../crew/hosts/index.js"
import type { Failure } from "../errors.js"
import { requestGate } from "../gate.js"
import { CurrentSpec } from "../spec.js"
import { readingTools, withCappedOutput } from "../tools/index.js"
import { decodeMembers } from "./order.js"

const Answer = Schema.Struct({
  missions: Schema.Array(
    Schema.Struct({
      name: Schema.String,
      goal: Schema.String,
      check: Schema.Array(Schema.String),
      after: Schema.Array(Schema.String),
    }),
  ),
})
type Planned = (typeof Answer.Type)["missions"]

const system = `\
You split a goal into missions for coding agents. Study the repository first, and change nothing.

Each mission goes to an agent that sees only the repository, that mission's goal and its checks. Each lands as one commit, and from then on its checks must pass for every later mission.
- Make each one small: one behaviour, which a person could review in a few minutes. Use as few as the goal needs. Add nothing that it does not ask for.
- Write each goal to stand alone. Say what will be true, with the names that later missions rely on. Leave how to the agent.
- Give each a check that fails today and passes when its goal is met. It is a bash command, run in a clean checkout with no network. The best runs the code and asserts what it does, in a line or a few. A test that the agent is to write will do where that cannot be. Never search the source for text, unless the mission is about prose.
- List in "after" only the missions whose result it needs, or that edit the same lines. The others run at the same time.
- A name is a word or two, in lower case with dashes.`

/** Has a readonly dispatch write a campaign for the plan's goal. Its checks are run, and those that pass today are sent back. */
export const writeCampaign = Effect.fnUntraced(function* (): Effect.fn.Return<
  CampaignPlan,
  Halt | Failure,
  System | CurrentSpec | Proving | LLMProvider | Scope.Scope
> {
  const [spec, { vault }, recorder] = [yield* CurrentSpec, yield* Workspace, yield* Recorder]
  const [tree, services] = [yield* vault.treeOf(spec.base), yield* Effect.context<System | Proving>()]
  // They are a model's commands, so they run only in a sandbox.
  const idle = Effect.fnUntraced(function* (missions: Planned) {
    const commands = spec.sandbox === "off" ? [] : missions.flatMap(({ check }) => check)
    const passing = yield* Effect.filter(new Set(commands), (name) =>
      Effect.map(
        establish((facts) => trialOf(facts, { stage: "base", tree, commands: [{ name, kind: "check", reveal: [] }] })),
        ({ runs }) => runs.some((run) => grade(run, []).pass),
      ),
    )
    return missions.filter(({ check }) => check.every((name) => passing.includes(name))).map(({ name }) => name)
  }, Effect.provide(services))

  const planner = (yield* requestGate)(
    withCappedOutput(defineDispatch({ system, tools: readingTools, output: Answer })),
  )
  let isTold = false
  const decode = Effect.fnUntraced(function* (text: string) {
    const answer = yield* planner.output.decode(text)
    const unproving = yield* Effect.mapError(
      Effect.andThen(decodeMembers(answer.missions), idle(answer.missions)),
      ({ message }) => message,
    )
    if (unproving.length === 0 || isTold) return answer
    isTold = true
    return yield* Effect.fail(`These missions have no check that fails today: ${listed(unproving, 100)}.`)
  })
  const watched: typeof planner = {
    ...planner,
    output: { ...planner.output, decode },
    act: (...args) => Effect.andThen(recorder.record("tool.call", args[0]), planner.act(...args)),
  }
  const paths = [...(yield* vault.files(spec.base)).paths]
  const suite =
    spec.check.length > 0
      ? `\n\nIts tests run with ${listed(spec.check.map((check) => `\`${check}\``))}, which every mission must pass as well. Do not repeat that.`
      : ""
  const { steps, tokens, millis, costUsd } = spec.budget
  const { missions } = yield* runDispatch(
    onHost(withContextLimit(withRepeatLimit(watched), {})),
    `# Goal\n${spec.goal}\n\n# The repository\n${listed(paths.length <= 200 ? paths : [...new Set(paths.map((path) => path.replace(/\/.*/s, "/")))], 200)}${suite}`,
    { budget: { steps, tokens, time: millis, costUsd: costUsd ?? undefined } },
  ).pipe(Effect.provideService(WorkingCopy, yield* cleanCheckout(tree)))

  const unproving = yield* idle(missions)
  const notes = [
    ...(spec.sandbox === "off" ? ["With no sandbox, the checks were not tried. Read them before you dispatch."] : []),
    ...(unproving.length > 0 ? [`No check fails today for ${listed(unproving)}. Give each one that does.`] : []),
  ]
  const file = {
    goal: spec.goal,
    ...Struct.pick(spec.asked ?? {}, ["base", "check", "setup", "copy", "sandbox"]),
    missions: missions.map(({ name, goal, check, after }) => ({
      name,
      goal,
      ...(after.length > 0 && { after }),
      check: [...new Set([...check, ...spec.check])],
    })),
  }
  const text = Result.getOrElse(Yaml.stringify(file), () => JSON.stringify(file, null, 2))
  return {
    text: text.replace(/\n(?= *- name:)/g, "\n\n").replace("missions:\n\n", "\nmissions:\n"),
    missions: missions.map(({ name }) => name),
    notes,
  }
})
