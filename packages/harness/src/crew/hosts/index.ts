import { join } from "node:path"
import { Effect, Option } from "effect"
import { type Dispatch, type Engine, LLMProvider, ModelRejected } from "#core"
import { type Environment, Machine, type System, WorkingCopy, Workspace, workAt } from "#workspace"
import { MissionsError, type TaskGen } from "../../errors.js"
import { claudeCode } from "./claude-code.js"
import { codex } from "./codex.js"
import type { Host } from "./host.js"
import { openSession, type Worker } from "./session.js"

const hosts = [claudeCode, codex]

const pathOf = ({ program }: Host, { PATH = "" }: Environment) => Bun.which(program, { PATH, cwd: "/" })

export const installedHosts = (env: Environment): ReadonlyArray<Host> => hosts.filter((host) => pathOf(host, env))

/** A host has a loop of its own, so it answers no lone request: `onHost` runs it. */
interface HostProvider extends LLMProvider {
  readonly worker: Worker
}

/** For `claude-code[/ID]` or `codex[/ID]`, and nothing for any other reference. */
export const hostProvider = Effect.fnUntraced(function* (ref: string): TaskGen<HostProvider | undefined> {
  const [name, ...id] = ref.split("/")
  const host = hosts.find((host) => host.name === name)
  if (!host) return undefined
  const path = pathOf(host, (yield* Machine).env)
  if (!path)
    return yield* new MissionsError({
      kind: "model",
      message: `--model ${name} runs ${host.title}, and \`${host.program}\` is not on PATH.`,
      lacks: "program",
    })
  return {
    model: ref,
    priced: false,
    generate: () => new ModelRejected({ message: `${host.title} works only as a whole dispatch.` }),
    worker: { host, ref, path, model: id.join("/") || undefined },
  }
})

/** Where the model is a host, it runs for as long as the dispatch does, and makes every call through the engine. */
export const onHost = <A, R>(dispatch: Dispatch<A, R>): Dispatch<A, R | LLMProvider | System | Workspace> => ({
  ...dispatch,
  run: Effect.fnUntraced(function* (engine: Engine) {
    const provider: LLMProvider & Partial<HostProvider> = yield* LLMProvider
    if (!provider.worker) return yield* dispatch.run(engine)
    const [ask, place] = [yield* openSession(provider.worker, engine.tools), yield* whereTheWorkIs]
    const generate: typeof ask = (request, listener) => ask({ ...request, system: request.system + place }, listener)
    // Only for this thread's turns: a delegate that a call starts gets a host of its own.
    const turn = Effect.provideService(engine.turn, LLMProvider, { ...provider, generate })
    return yield* dispatch.run({ ...engine, turn })
  }, Effect.scoped),
})

/** A host tells its model of the folder that it was started in, which is kept empty. */
const whereTheWorkIs = Effect.gen(function* () {
  const { origin, sandbox, directory } = yield* Workspace
  const { path } = Option.getOrElse(yield* Effect.serviceOption(WorkingCopy), () => workAt(directory))
  const folder = join(sandbox.relocates ? origin.root : path, origin.folder)
  return `\n\n# The working folder\nYour tools work in ${folder}, which is in a git repository. Disregard whatever else you are told of a working directory, such as that it is empty or no repository.`
})
