import { Effect, Option, Result } from "effect"
import { Capsule, type CapsuleError } from "theseus-missions"
import { refuse, type Steps, type System, type SystemError } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import { grade } from "../proof/grade.js"
import type { Recorder } from "../proof/recorder.js"
import { commandsOf, ruleCommandsOf, runTrial } from "../proof/trial.js"
import { listed } from "../text.js"
import { bringHome } from "../travel/home.js"
import { snapshotUserTree } from "../workspace/base.js"
import { userGit } from "../workspace/git.js"
import { diffIn } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { chainClaim } from "./reverify.js"
import { reviewWorkspace } from "./scratch-workspace.js"

export interface Application {
  readonly applied: boolean
  /** The files that were changed in the working tree. */
  readonly files: ReadonlyArray<string>
  /** Why nothing was changed: `altered`, `unproven`, `empty`, `conflict`, `criteria`, `changed` or `unwritable`. */
  readonly reason: { readonly kind: string; readonly message: string } | null
}

const declined = (kind: string, message: string): Application => ({
  applied: false,
  files: [],
  reason: { kind, message: message.trimEnd() },
})

/** Merges the work with the user's tree as it is now, checks the result, and only then changes their files. */
export const applyMission: (
  mission: StoredMission,
  excusable: ReadonlyArray<string>,
  force: boolean,
) => Effect.Effect<Application, SystemError | CapsuleError, System | Capsule | Recorder> = Effect.fnUntraced(function* (
  mission: StoredMission,
  excusable: ReadonlyArray<string>,
  force: boolean,
) {
  const { id, closed, status, reason } = mission
  // The commit and the commands to run both come from the log.
  const chain = yield* chainClaim(yield* (yield* Capsule).read(id))
  if (!chain.holds) return declined("altered", chain.detail)
  if (!closed)
    return declined("empty", `The mission made no commit. \`theseus diff ${id}\` shows any work that it left.`)
  if (!closed.delivery) return declined("empty", "The mission left no change to apply.")
  if (status !== "done" && !force)
    return declined(
      "unproven",
      `The mission is ${status}, not done. ${reason?.message}\nPass --force to apply it anyway.`,
    )

  yield* bringHome(mission)
  const landing = land(mission, closed.delivery.commit, excusable)
  return yield* Effect.provideServiceEffect(landing, Workspace, reviewWorkspace(mission))
}, Effect.scoped)

const land = Effect.fnUntraced(function* (
  { spec, criteria }: StoredMission,
  commit: string,
  excusable: ReadonlyArray<string>,
): Steps<Application, Workspace | Recorder> {
  const { vault, spec: now } = yield* Workspace
  const current = yield* vault.treeOf(now.base)

  // As a child of the mission's base, the user's tree makes that base the merge's, whatever they have committed since.
  const ours = yield* vault.commit(current, spec.base, "The working tree")
  const merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, commit]
  const { code, stdout } = yield* vault.git(merge, { accept: [0, 1, 129] })
  const byHand = `run \`git cherry-pick ${commit.slice(0, 12)}\`.`
  if (code === 129) return yield* refuse("git", `Applying needs git 2.38 or later. Upgrade it, or ${byHand}`)
  const [merged = "", ...conflicts] = stdout.split("\0").filter((field) => field !== "")
  if (code === 1)
    return declined(
      "conflict",
      `The work conflicts with your tree in ${listed(conflicts)}. To merge by hand, ${byHand}`,
    )
  const files = (yield* vault.changes(current, merged)).map(({ path }) => path)
  if (files.length === 0) return { applied: true, files, reason: null }

  // Forcing accepts what the verdict said was unproven, and nothing that the merge would break besides.
  const passedRules = criteria.flatMap(({ name, kind, after }) => (kind === "rule" && after === "pass" ? [name] : []))
  const commands = [
    ...commandsOf(spec).filter((_, index) => criteria[index]?.after === "pass"),
    ...ruleCommandsOf(spec.rules).filter(({ rule }) => passedRules.includes(rule)),
  ]
  const { runs, unprepared } = yield* runTrial(merged, "merged", commands)
  if (unprepared) return declined("criteria", `${unprepared.message}\n${unprepared.output}`)
  for (const run of runs) {
    const { pass, detail } = grade(run, excusable)
    if (!pass) return declined("criteria", `\`${run.name}\` fails once the work is merged with your tree.\n${detail}`)
  }

  // A snapshot fails on what has been staged since the vault was made.
  if (!Option.contains(yield* Effect.option(snapshotUserTree(spec.root, vault)), current))
    return declined("changed", "Your files changed while the checks ran. Apply again.")
  return (yield* Effect.uninterruptible(rewrite(current, merged))) ?? { applied: true, files, reason: null }
})

/** Takes the working tree from one tree to another, or leaves it as it was and says why. */
const rewrite = Effect.fnUntraced(function* (from: string, to: string): Steps<Application | undefined, Workspace> {
  const { spec, vault } = yield* Workspace
  const patch = (a: string, b: string, ...options: ReadonlyArray<string>) =>
    Effect.flatMap(diffIn(vault.git, a, b), ({ bytes }) =>
      userGit(spec.root)(["apply", "--allow-empty", "--whitespace=nowarn", ...options], { input: bytes }),
    )

  const fits = yield* Effect.result(patch(from, to, "--check"))
  if (Result.isFailure(fits)) return declined("conflict", `Something is in the way: ${fits.failure.message}`)
  // Of a file that it cannot delete, git only warns.
  const written = yield* patch(from, to).pipe(
    Effect.filterOrFail(
      ({ stderr }) => !stderr.includes("unable to unlink"),
      ({ stderr }) => refuse("git", stderr),
    ),
    Effect.result,
  )
  if (Result.isSuccess(written)) return undefined

  // Git stops at the first file that it cannot write, and by then it has removed all that it meant to replace.
  yield* Effect.flatMap(snapshotUserTree(spec.root, vault), (partial) => patch(partial, from)).pipe(
    Effect.mapError(({ message }) =>
      refuse(
        "git",
        `Only part of the work was written (${written.failure.message}), and that could not be undone: ${message}`,
      ),
    ),
  )
  return declined("unwritable", `A file could not be written: ${written.failure.message}`)
})
