import { Effect } from "effect"
import type { Task } from "../machine.js"
import type { StoredMission } from "../mission-view.js"
import { grade } from "../proof/grade.js"
import type { Recorder } from "../proof/recorder.js"
import { commandsOf, runTrial } from "../proof/trial.js"
import { listed } from "../text.js"
import { snapshotUserTree } from "../workspace/base.js"
import { userGit } from "../workspace/git.js"
import { diffIn } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { scratchWorkspace } from "./scratch-workspace.js"

export interface Application {
  readonly applied: boolean
  /** The files that were changed in the working tree. */
  readonly files: ReadonlyArray<string>
  /** Why nothing was changed: `unproven`, `empty`, `conflict`, `criteria` or `changed`. */
  readonly reason: { readonly kind: string; readonly message: string } | null
}

const declined = (kind: string, message: string): Application => ({
  applied: false,
  files: [],
  reason: { kind, message },
})

/** Merges the work with the user's tree as it is now, checks the result, and only then changes their files. */
export const applyMission: (
  mission: StoredMission,
  excusable: ReadonlyArray<string>,
  force: boolean,
) => Task<Application, Recorder> = Effect.fnUntraced(function* (
  { spec, closed, status, reason, criteria }: StoredMission,
  excusable: ReadonlyArray<string>,
  force: boolean,
) {
  if (!closed?.delivery) return declined("empty", "The mission left no change to apply.")
  if (status !== "done" && !force) {
    return declined(
      "unproven",
      `The mission is ${status}, not done. ${reason?.message}\nPass --force to apply it anyway.`,
    )
  }
  const workspace = yield* scratchWorkspace(spec)
  const { vault } = workspace
  const current = yield* vault.treeOf(workspace.spec.base)

  // As a child of the mission's base, the user's tree makes that base the merge's, whatever they have committed since.
  const ours = yield* vault.commit(current, spec.base, "The working tree")
  const merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, closed.delivery.commit]
  const { code, stdout } = yield* vault.git(merge, { accept: [0, 1] })
  const [merged = "", ...conflicts] = stdout.split("\0").filter((field) => field !== "")
  if (code !== 0) {
    return declined(
      "conflict",
      `The work conflicts with your tree in ${listed(conflicts)}. To resolve it yourself, run \`git cherry-pick ${closed.delivery.branch}\`.`,
    )
  }
  const files = (yield* vault.changes(current, merged)).map(({ path }) => path)
  if (files.length === 0) return { applied: true, files, reason: null }

  // Forcing accepts what the verdict said was unproven, and nothing that the merge would break besides.
  const commands = commandsOf(spec).filter((_, index) => criteria[index]?.after === "pass")
  const { runs, unprepared } = yield* Effect.provideService(runTrial(merged, "merged", commands), Workspace, workspace)
  if (unprepared) return declined("criteria", `${unprepared.message}\n${unprepared.output}`.trimEnd())
  for (const run of runs) {
    const { pass, detail } = grade(run, excusable)
    if (!pass) return declined("criteria", `\`${run.name}\` fails once the work is merged with your tree.\n${detail}`)
  }

  if ((yield* snapshotUserTree(spec.root, vault)) !== current)
    return declined("changed", "Your files changed while the checks ran. Apply again.")
  const { bytes } = yield* diffIn(vault.git, current, merged)
  const written = yield* userGit(spec.root)(["apply", "--whitespace=nowarn"], { input: bytes, accept: [0, 1] })
  return written.code === 0 ? { applied: true, files, reason: null } : declined("conflict", written.stderr.trim())
}, Effect.scoped)
