import { Effect, Schema } from "effect"
import { type CapsuleEvent, dataIn, type EventType, type Halt, Journal } from "#core"
import { type Baseline, type Proving, prepare, Recorder, Trials, trialsOf, type Unprepared } from "#proof"
import { createWork, Workspace } from "#workspace"
import { decodeBaseline } from "./archive.js"
import { halt } from "./bad-luck.js"
import type { Failure, Task } from "./errors.js"
import { CurrentSpec, type InMission, Opened, type Spec } from "./spec.js"

const Kept = Schema.Struct({ key: Schema.String, artifact: Schema.String })

/** The ids of the artifacts that hold a mission's trials and surveys. */
export const proofArtifacts = (events: ReadonlyArray<CapsuleEvent>): ReadonlyArray<string> =>
  [...dataIn(events, "proof.trial", Kept), ...dataIn(events, "proof.survey", Kept)].map(({ artifact }) => artifact)

/** The events of a type since the mission last opened. Whoever reopens it may have mended what a trial ran into. */
export const sinceOpened = Effect.fnUntraced(function* <T extends EventType>(
  type: T,
): Effect.fn.Return<ReadonlyArray<CapsuleEvent<T>>, never, Journal> {
  const journal = yield* Journal
  const closed = (yield* journal.recall("mission.close")).at(-1)?.seq ?? 0
  return (yield* journal.recall(type)).filter(({ seq }) => seq > closed)
})

export const currentBaseline: Effect.Effect<Baseline | undefined, never, Journal> = Journal.use(
  Effect.fnUntraced(function* ({ recall, getArtifact }) {
    const taken = dataIn(yield* recall("mission.baseline"), "mission.baseline", Schema.Struct({ opened: Opened })).at(
      -1,
    )
    return taken && decodeBaseline(yield* getArtifact(taken.opened.baseline))
  }),
)

export const failedVerdicts: Effect.Effect<number, never, Journal> = Effect.map(
  sinceOpened("mission.verdict"),
  (verdicts) => verdicts.filter(({ data }) => data.status === "failed").length,
)

/** In a mission, the proof records in the Capsule, and a resume finds its trials there. */
export const inCapsule = Effect.fnUntraced(function* <A, E, R>(
  work: Effect.Effect<A, E, R>,
): Effect.fn.Return<A, E, Exclude<Exclude<R, Recorder>, Trials> | CurrentSpec | Journal> {
  const journal = yield* Journal
  const recorder: Recorder["Service"] = {
    record: journal.record,
    keep: (type, key, json) =>
      Effect.flatMap(journal.putArtifact(Buffer.from(json)), (artifact) => journal.record(type, { key, artifact })),
    find: Effect.fnUntraced(
      function* (type, key) {
        const kept = dataIn(yield* sinceOpened(type), type, Kept).find((one) => one.key === key)
        return kept && Buffer.from(yield* journal.getArtifact(kept.artifact)).toString()
      },
      Effect.provideService(Journal, journal),
    ),
  }
  return yield* work.pipe(
    Effect.provideService(Recorder, recorder),
    Effect.provideService(Trials, trialsOf(yield* CurrentSpec, { acrossMissions: true })),
  )
})

export const needsNoPreparing = ({ setup, companions, installed }: Spec): boolean =>
  setup === null && !companions?.length && !installed

/** Makes the agent's clone, and runs setup there. Says why, if that fails. */
export const createSetUpWork: Task<Unprepared | undefined, InMission> = Effect.gen(function* () {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  const tree = yield* vault.treeOf(spec.base)
  return yield* inCapsule(
    createWork(needsNoPreparing(spec) ? undefined : (work) => prepare(spec, work, { tree, stage: "work" })),
  )
})

/** A step of a mission on a repository. */
export const step = <A>(
  work: Effect.Effect<A, Halt | Failure, InMission | Proving>,
): Effect.Effect<A, Halt, InMission> => Effect.catch(inCapsule(work), halt)
