import { dirname, relative } from "node:path"
import { Effect } from "effect"
import { DispatchStopped, Journal, withAttempts } from "#core"
import { isWithin } from "#toolchains"
import { titleOf } from "#wording"
import { currentWork, fields, gitPath, removeLocks, restoreWork, snapshotWork, userGit, Workspace } from "#workspace"
import { outlastingChallenge } from "../challenge/challenger.js"
import { deliver } from "../deliver.js"
import { branchOf } from "../folders.js"
import { leftOutNotes, unfitFeedback, workerBrief } from "../prompts.js"
import { createSetUpWork, needsNoPreparing, sinceOpened, step } from "../recording.js"
import {
  CheckedTree,
  type Closed,
  CurrentSpec,
  deliveries,
  type Opened,
  type RepositoryMission,
  type Spec,
} from "../spec.js"
import { baselineIn, lastFindings, sinceLastMessage, verifyTree } from "./repository-mission.js"
/** Gives a mission an agent, a clone for it to work in, further attempts, and a branch for the result. */
export const withWorker = (
  mission: RepositoryMission,
  spec: Spec,
  dispatch: RepositoryMission["dispatch"],
): RepositoryMission =>
  withAttempts(
    {
      ...mission,
      dispatch: outlastingChallenge(dispatch),
      start: () => Effect.andThen(mission.start(), unlockBranch),
      // Where the clone is only the base's files, they are written beside the first trial's.
      open: (terms) =>
        Effect.zipWith(mission.open(terms), step(openClone), (opened) => opened, {
          concurrent: needsNoPreparing(spec) && !spec.follows,
        }),
      brief: (_, opened) => step(brief(opened)),
      verify: (_, opened, answer) => step(verify(opened, answer)),
      close: () => step(close),
    } satisfies RepositoryMission,
    // The verdict on earlier work is not the agent's.
    spec.model === "none" ? 1 : spec.attempts + Number(isProvenFirst(spec)),
    ["challenged"],
  )

/** Whether a retry's work may do as it is, and so gets its verdict before any model is called. */
export const isProvenFirst = ({ follows }: Spec): boolean =>
  follows?.work?.conflicts.length === 0 && follows.feedback === undefined

// A repository that has gone is for the delivery to report.
const unlockBranch = Effect.gen(function* () {
  const [{ root }, { missionId }] = [yield* CurrentSpec, yield* Journal]
  yield* removeLocks(dirname(yield* gitPath(root, `refs/heads/${branchOf(missionId)}`)), `${missionId}*`)
}).pipe(Effect.ignore)

const openClone = Effect.gen(function* () {
  const workspace = yield* Workspace
  // A host works with its own tools, outside the sandbox, so it needs real copies of what is carried.
  const sandbox = { ...workspace.sandbox, ...((yield* CurrentSpec).hosted && { overlays: false, relocates: false }) }
  const unprepared = yield* Effect.provideService(createSetUpWork, Workspace, { ...workspace, sandbox })
  const earlier = (yield* CurrentSpec).follows?.work
  if (earlier) yield* restoreWork(earlier.tree)
  if (unprepared)
    return yield* new DispatchStopped({
      kind: "setup",
      message: `${unprepared.message}\n${unprepared.output}`.trimEnd(),
    })
})

const brief = Effect.fnUntraced(function* (opened: Opened) {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  const paths = [...(yield* vault.files(spec.base)).paths].filter((path) => isWithin(spec.folder, path))
  return workerBrief(
    spec,
    yield* baselineIn(opened),
    paths.map((path) => relative(spec.folder, path)),
    yield* latestSubjects(spec),
  )
})

/** From before the base, which may be a commit of Theseus's own. Later ones could give the work away. */
const latestSubjects = ({ root, base }: Spec) =>
  fields(
    userGit(root)(["log", "-z", "-5", "--skip=1", "--no-merges", "--no-show-signature", "--format=%s", base, "--"]),
  ).pipe(
    Effect.map((subjects) => subjects.map((subject) => titleOf(subject, 120))),
    Effect.orElseSucceed(() => []),
  )

const verify = Effect.fnUntraced(function* (opened: Opened, answer: unknown) {
  const { tree, leftOut, unfit } = yield* currentWork
  const verdict = yield* verifyTree(tree, opened, answer)
  const notes = leftOutNotes(leftOut, unfit)
  if (notes.length === 0) return verdict
  // The checks may well pass without an unfit file, so it is said once even of work that is done.
  const told = (yield* sinceOpened("mission.verdict")).flatMap(({ data }) => data.notes ?? [])
  const advice = verdict.feedback ?? (unfit.slice(0, 20).some((note) => !told.includes(note)) && unfitFeedback)
  return {
    ...verdict,
    notes: [...(verdict.notes ?? []), ...notes],
    ...(advice && { feedback: [advice, ...notes].join("\n\n") }),
  }
})

/** Hands the work over, on every ending. */
const close = Effect.gen(function* () {
  const [journal, findings] = [yield* Journal, yield* lastFindings]
  // The commit is the very tree that was checked. Work that was cut short is taken as it stands.
  const tree = (
    (yield* sinceLastMessage("proof.tree", CheckedTree)) ??
    (yield* snapshotWork()) ??
    (yield* CurrentSpec).follows?.work
  )?.tree
  const verdict = (yield* journal.recall("mission.verdict")).at(-1)
  const delivery = (tree && verdict && (yield* deliver(tree, verdict))) || null
  const earlier = delivery ? undefined : deliveries(yield* journal.recall("mission.close")).at(-1)
  const undone = earlier && { note: `The change was undone. ${earlier.branch} still holds the earlier work.` }
  return { ...findings, delivery, ...undone } satisfies Closed
})
