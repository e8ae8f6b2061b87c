import { join } from "node:path"
import { Context, Effect, FileSystem, Option, type Scope } from "effect"
import type { Probe } from "#schemas"
import {
  type Amendment,
  cleanCheckout,
  ensureCarried,
  rawPath,
  serve,
  stampOf,
  type Task,
  type TaskGen,
  type Tree,
  takeServicePorts,
  takeTurnOutside,
  takeTurnToMeasure,
  Workspace,
} from "#workspace"
import { fetchMissing } from "./fetch.js"
import type { Criteria } from "./grading/criteria.js"
import { nameOfTrial, Trial, type TrialSpec } from "./grading/facts.js"
import { obstacleIn } from "./grading/obstacles.js"
import { keptAcrossMissions } from "./kept-trials.js"
import { Lanes } from "./lanes.js"
import { prepare } from "./prepare.js"
import { type Recorder, record, recorded } from "./recorder.js"
import { runCheck } from "./run-check.js"
/** Runs the trials of one set of criteria. Each is recorded, and none that is on record is run again. */
export class Trials extends Context.Service<
  Trials,
  {
    readonly criteria: Criteria
    /** Those that have been asked for so far, by `nameOfTrial`. */
    readonly results: ReadonlyMap<string, Trial>
    run(spec: TrialSpec): Task<void, Workspace | Recorder>
  }
>()("theseus/Trials") {}

export interface Reuse {
  /** Trials of other criteria with the same setup, which are then not run again. */
  readonly results?: Map<string, Trial>
  /** Whether the base's first trial may be one that another mission ran. */
  readonly acrossMissions?: boolean
}

export const trialsOf = (
  criteria: Criteria,
  { results = new Map(), acrossMissions }: Reuse = {},
): Trials["Service"] => {
  const run = Effect.fnUntraced(function* (spec: TrialSpec) {
    const [{ origin, sandbox }, lanes, name] = [yield* Workspace, yield* Lanes, nameOfTrial(spec)]
    const outside = yield* stampOf([...origin.hidden, ...origin.copied.map((path) => join(origin.root, path))])
    const terms = [origin, outside, sandbox.name, criteria.setup, criteria.installed, criteria.testReports]
    const once = Effect.scoped(runTrial({ ...criteria, ...spec.terms }, spec)).pipe(withCopies(spec.terms?.copy))
    const attempt = lanes.run(spec, once)
    const trial = attempt.pipe(
      Effect.flatMap(
        Effect.fnUntraced(function* (first) {
          const lacks = first.runs.some(({ code, output }) => code !== 0 && obstacleIn(output) === "download")
          return lacks && (yield* lanes.alone(fetchMissing(spec.tree, spec.stage))) ? yield* attempt : first
        }),
      ),
      Effect.map((found) => (spec.terms?.copy ? unprinted(found) : found)),
      // What checkouts get from the user's may have gone while the commands ran.
      Effect.tap(ensureCarried),
    )
    const found = acrossMissions ? keptAcrossMissions(criteria, spec, trial) : trial
    results.set(name, yield* lanes.exclusively(name, recorded("proof.trial", [name, terms], Trial, found)))
  })
  return { criteria, results, run }
}

export const withFiles = Effect.fnUntraced(function* (tree: Tree, files: Probe["files"]): TaskGen<Tree, Workspace> {
  if (files.length === 0) return tree
  const { vault } = yield* Workspace
  const entries = yield* Effect.forEach(files, ({ path, text, executable }) =>
    Effect.map(
      vault.write(text),
      (id): Amendment => [{ raw: rawPath(path) }, { mode: executable ? "100755" : "100644", id }],
    ),
  )
  return yield* vault.amend(tree, entries)
})

const unprinted = ({ runs, unprepared }: Trial): Trial => ({
  runs: runs.map((run) => ({ ...run, output: "", failures: [] })),
  unprepared: unprepared && { ...unprepared, output: "" },
})

/** A folder is carried, which where there are overlays costs no copy. */
const withCopies =
  (paths: ReadonlyArray<string> = []) =>
  <A, R>(work: Task<A, R>): Task<A, R | Workspace> =>
    Effect.gen(function* () {
      const [fs, workspace] = [yield* FileSystem.FileSystem, yield* Workspace]
      const { root, carried, copied } = workspace.origin
      const types = yield* Effect.forEach(paths, (path) => Effect.option(fs.stat(join(root, path))))
      const of = (type: string) =>
        paths.filter((_, index) => Option.exists(types[index] ?? Option.none(), (info) => info.type === type))
      const origin = {
        ...workspace.origin,
        carried: [...carried, ...of("Directory")],
        copied: [...copied, ...of("File")],
      }
      return yield* Effect.provideService(work, Workspace, { ...workspace, origin })
    })

const runTrial = Effect.fnUntraced(function* (
  criteria: Criteria,
  spec: TrialSpec,
): TaskGen<Trial, Workspace | Recorder | Scope.Scope> {
  const { stage, commands, installAs = spec.tree } = spec
  const tree = yield* withFiles(spec.tree, spec.adding ?? [])
  const bare = yield* cleanCheckout(tree)
  yield* Effect.andThen(takeServicePorts, takeTurnOutside)
  if (commands.some(({ kind }) => kind === "measure")) yield* takeTurnToMeasure
  const unprepared = yield* prepare(criteria, bare, { tree, stage, installAs })
  if (unprepared) return { runs: [], unprepared }
  const { checkout, failure } = yield* serve(bare)
  if (failure) return { runs: [], unprepared: { kind: "setup", ...failure } }
  const runs = yield* Effect.forEach(commands, (command) =>
    record("proof.command", { stage, command: command.name }).pipe(
      Effect.andThen(runCheck(criteria, checkout, tree, command)),
      // A command or its output may hold a secret or a holdout, so neither goes into a trace.
      Effect.tap(({ code }) => Effect.annotateCurrentSpan("process.exit.code", code ?? -1)),
      Effect.withSpan("check", { attributes: { "theseus.check.kind": command.kind, "theseus.check.stage": stage } }),
    ),
  )
  return { runs }
})
