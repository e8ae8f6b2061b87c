import { availableParallelism } from "node:os"
import { Context, Effect, Semaphore } from "effect"
import { isOnline, sharesLoopback, type Workspace } from "#workspace"
import type { Criteria } from "./grading/criteria.js"
import type { Trial, TrialSpec } from "./grading/facts.js"

/** How the trials of one workspace share the machine. */
export interface Lanes {
  /** How many may run at once, now. */
  readonly width: Effect.Effect<number>
  /** Whoever asks for a trial that is under way waits for it. */
  exclusively<A, E, R>(name: string, work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>
  alone<A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>
  run<E, R>(spec: TrialSpec, trial: Effect.Effect<Trial, E, R>): Effect.Effect<Trial, E, R>
}

const oneAtATime: Lanes = {
  width: Effect.succeed(1),
  exclusively: (_, work) => work,
  alone: (work) => work,
  run: (_, trial) => trial,
}

export const Lanes: Context.Reference<Lanes> = Context.Reference("theseus/Lanes", { defaultValue: () => oneAtATime })

/** The trials that run in this process, whatever their workspace. */
const underWay = new Set<{ readonly among: Semaphore.Semaphore; crowded: boolean }>()

/** Trials run side by side only where each has a network of its own, and nothing is being measured. */
export const lanesFor = (workspace: Workspace["Service"], { measure = [] }: Criteria): Lanes => {
  const { forwards = [], services = [] } = workspace.origin
  const shares = isOnline(workspace) || forwards.length > 0 || (services.length > 0 && sharesLoopback(workspace))
  const count = Math.min(3, availableParallelism())
  if (shares || measure.length > 0 || count === 1) return oneAtATime

  const among = Semaphore.makeUnsafe(count)
  const names = new Map<string, Semaphore.Semaphore>()
  const entered = Effect.sync(() => {
    const own = { among, crowded: false }
    for (const other of underWay) if (other.among === among) [other.crowded, own.crowded] = [true, true]
    underWay.add(own)
    return own
  })
  const taking = <E, R>(lanes: number, trial: Effect.Effect<Trial, E, R>) =>
    among.withPermits(lanes)(
      Effect.acquireUseRelease(
        entered,
        (own) => Effect.map(trial, (found) => ({ found, crowded: own.crowded })),
        (own) => Effect.sync(() => underWay.delete(own)),
      ),
    )

  return {
    width: Effect.sync(() => {
      const elsewhere = [...underWay].filter((other) => other.among !== among).length
      return Math.max(1, Math.min(count, availableParallelism() - elsewhere))
    }),
    exclusively: (name, work) => {
      const turn = names.get(name) ?? Semaphore.makeUnsafe(1)
      names.set(name, turn)
      return turn.withPermits(1)(work)
    },
    alone: among.withPermits(count),
    run: Effect.fnUntraced(function* (spec, trial) {
      const { found, crowded } = yield* taking(spec.alone ? count : 1, trial)
      return crowded && !wentAsExpected(spec, found) ? (yield* taking(count, trial)).found : found
    }),
  }
}

/** Anything else may be for want of time or memory. */
const wentAsExpected = ({ mayFail = [] }: TrialSpec, { runs, unprepared }: Trial): boolean =>
  !unprepared &&
  runs.every(({ code, report }) => {
    if (code === null || code >= 128 || report?.broken.length) return false
    const failed = report?.failedNames ?? []
    return mayFail === "any" || ((code === 0 || failed.length > 0) && failed.every((test) => mayFail.includes(test)))
  })
