import { relative } from "node:path"
import { Effect, type Scope } from "effect"
import {
  type Criterion,
  type Dispatch,
  DispatchParked,
  DispatchStopped,
  type Halt,
  isHalt,
  Journal,
  type LLMProvider,
  type Mission,
  withAttempts,
} from "theseus-missions"
import { close } from "./close.js"
import { type WorkerOptions, workerDispatch } from "./crew/worker.js"
import type { System, SystemError } from "./machine.js"
import { isWithin } from "./paths.js"
import { workerBrief } from "./prompts.js"
import { type Baseline, rerunBase, setupFailure, takeBaseline } from "./proof/baseline.js"
import { grade } from "./proof/grade.js"
import { runSetup } from "./proof/prepare.js"
import { Recorder, record } from "./proof/recorder.js"
import { commandsOf } from "./proof/trial.js"
import { verifyTree } from "./proof/verify.js"
import type { Spec } from "./spec.js"
import { listed } from "./text.js"
import { reclaim } from "./workspace/reclaim.js"
import { createWork, snapshotWork } from "./workspace/work.js"
import { Workspace } from "./workspace/workspace.js"

/** What `open` stores. Test names can run to megabytes, so the baseline itself is an artifact. */
export interface Opened {
  readonly baseline: string
  readonly notes: ReadonlyArray<string>
}

type Needs = System | Workspace | LLMProvider | Journal

export type RepositoryMission = Mission<Needs, Criterion, Opened, Dispatch<string, Needs>>

export const termsOf = (spec: Spec): Pick<Mission, "goal" | "criteria" | "require" | "budget" | "spec"> => ({
  goal: spec.goal,
  criteria: [...commandsOf(spec), ...spec.judge.map((name) => ({ name, kind: "judge" }))],
  require: spec.require,
  budget: spec.budget,
  spec: spec as unknown as Mission["spec"],
})

export const decodeBaseline = (artifact: Uint8Array): Baseline => JSON.parse(Buffer.from(artifact).toString())

/** A mission on a repository: core's Mission, with git and the proof for its steps. */
export const repositoryMission = Effect.fnUntraced(function* (
  options: WorkerOptions = {},
): Effect.fn.Return<RepositoryMission, never, System | Workspace | Scope.Scope> {
  const workspace = yield* Workspace
  const { spec, vault } = workspace
  const reruns = yield* Effect.cached(rerunBase())
  const baselineOf = ({ baseline }: Opened) =>
    Journal.use((journal) => Effect.map(journal.getArtifact(baseline), decodeBaseline))

  const open = Effect.fnUntraced(function* () {
    const baseline = yield* takeBaseline()
    // A host works with its own tools, outside the sandbox, so it needs real copies of what is carried.
    const sandbox = { ...workspace.sandbox, ...(spec.hosted && { overlays: false, relocates: false }) }
    const unprepared = yield* createWork((work) => runSetup(work, "work")).pipe(
      Effect.provideService(Workspace, { ...workspace, sandbox }),
    )
    if (unprepared) return yield* setupFailure(unprepared)
    const artifact = yield* (yield* Journal).putArtifact(Buffer.from(JSON.stringify(baseline)))
    return { baseline: artifact, notes: baseline.notes }
  })

  const brief = Effect.fnUntraced(function* (opened: Opened) {
    const { runs, excusable, rules } = yield* baselineOf(opened)
    const checks = runs
      .filter(({ kind }) => kind === "check")
      .map((run) => ({ name: run.name, ...grade(run, excusable) }))
    const paths = [...(yield* vault.files(spec.base)).paths].filter((path) => isWithin(spec.folder, path))
    return workerBrief(
      spec,
      checks,
      paths.map((path) => relative(spec.folder, path)),
      rules,
    )
  })

  const verify = Effect.fnUntraced(function* (opened: Opened, answer: unknown) {
    const { tree, leftOut } = (yield* snapshotWork()) ?? { tree: yield* vault.treeOf(spec.base), leftOut: [] }
    yield* record("proof.tree", { tree })
    const verdict = yield* verifyTree(tree, String(answer), yield* baselineOf(opened), reruns)
    if (leftOut.length === 0) return verdict
    const note = `Left out of the commit, since the base ignores them: ${listed(leftOut)}.`
    const { notes = [], feedback } = verdict
    return { ...verdict, notes: [...notes, note], ...(feedback && { feedback: `${feedback}\n\n${note}` }) }
  })

  const mission: RepositoryMission = {
    ...termsOf(spec),
    dispatch: yield* workerDispatch(options),
    start: () => step(reclaim(workspace)),
    open: () => step(open()),
    brief: (_, opened) => step(brief(opened)),
    verify: (_, opened, answer) => step(verify(opened, answer)),
    close: () => step(close()),
  }
  return withAttempts(mission, spec.attempts)
})

const step = <A>(work: Effect.Effect<A, Halt | SystemError, Needs | Recorder>) =>
  work.pipe(Effect.mapError(asHalt), Effect.provideServiceEffect(Recorder, Journal))

/** A full disk says nothing about the work, and every step can be run again once there is room. */
const asHalt = (error: Halt | SystemError): Halt => {
  if (isHalt(error)) return error
  const { message } = error
  return /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace/.test(`${message} ${error.cause}`)
    ? new DispatchParked({ kind: "disk", message: `The disk is full. Free some space, then resume. (${message})` })
    : new DispatchStopped({ kind: "internal", message })
}
