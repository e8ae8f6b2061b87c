import { join } from "node:path"
import { Clock, Effect, FileSystem, Result, type Scope } from "effect"
import { gitPath, nameOf, type RawPath, rawInput, type Tree, userGit } from "../git.js"
import { holdLock } from "../lock.js"
import { removeTree } from "../process.js"
import { onFiles, type Task, type TaskGen } from "../system.js"
import type { Vault } from "../vault.js"
import { draftsIn, type Rewrite, recordedRewrite, recordRewrite, replaceAll, stateOf } from "./journal.js"
import type { Obstacle } from "./obstacles.js"
import { planRewrite } from "./plan.js"

export interface Rewritten {
  /** Whose work it was. */
  readonly by?: string
  readonly files: ReadonlyArray<string>
  /** Why the rest were not changed. The next `finish` takes them up. */
  readonly stopped?: string
}

/** The only way in which Theseus changes a user's files. */
export interface WorkingTree {
  /** Completes a rewrite that was cut short, if there is one. */
  readonly finish: Task<Rewritten>
  /** Gives up a rewrite by this author that was cut short. */
  abandon(by: string): Task<void>
  /** Drafts the way from one tree to another. Nothing changes until the Effect that it returns is run. */
  plan(by: string, vault: Vault, from: Tree, to: Tree): Task<Result.Result<Task<Rewritten>, Obstacle>>
}

/** Has the working tree to itself, among all of Theseus's processes, until the scope closes. */
export const holdWorkingTree = Effect.fnUntraced(function* <R>(
  root: string,
  onWait: Effect.Effect<void, never, R>,
): TaskGen<WorkingTree, R | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const state = yield* gitPath(root, "theseus")
  yield* fs.makeDirectory(state, { recursive: true })
  yield* holdLock(join(state, "apply.lock"), onWait)
  const journal = join(state, "apply")

  // The plan goes first, since half a journal must not be taken for a whole one.
  const forget = Effect.andThen(fs.remove(join(journal, "plan.json"), { force: true }), removeTree(journal))
  const isRecorded = fs.exists(join(journal, "plan.json"))
  yield* Effect.addFinalizer(() => Effect.ignore(Effect.flatMap(isRecorded, (is) => (is ? Effect.void : forget))))

  const complete = Effect.fnUntraced(function* (rewrite: Rewrite) {
    const { by, skipped } = rewrite
    const changed = new Set<RawPath>()
    const unskip = userGit(root)(["update-index", "-z", "--no-skip-worktree", "--stdin"], { input: rawInput(skipped) })
    const outcome = yield* onFiles(() => replaceAll(root, journal, rewrite, (path) => changed.add(path))).pipe(
      Effect.andThen(skipped.length > 0 ? unskip : Effect.void),
      Effect.andThen(forget),
      Effect.result,
    )
    const files = (Result.isSuccess(outcome) ? [...changed.union(new Set(skipped))] : [...changed]).map(nameOf).sort()
    return { by, files, ...(Result.isFailure(outcome) && { stopped: outcome.failure.message }) }
  }, Effect.uninterruptible)

  // A draft may hold the only copy of an edit of the user's.
  const setAside = Effect.gen(function* () {
    const kept = `${journal}-${yield* Clock.currentTimeMillis}`
    yield* fs.rename(journal, kept)
    yield* Effect.logWarning(
      `An apply that was cut short is left as it stands. What it had yet to write is in ${draftsIn(kept)}.`,
    )
  })

  const finish = Effect.gen(function* () {
    const rewrite = yield* onFiles(() => recordedRewrite(journal))
    const states = yield* onFiles(() => rewrite?.replacements.map((one) => stateOf(root, journal, one)) ?? [])
    // One that never began, or that the user has undone, must not be sprung on them.
    if (!rewrite || states.every((state) => state === "old")) return yield* Effect.as(forget, { files: [] })
    if (!states.includes("other")) return yield* complete(rewrite)

    return yield* Effect.as(setAside, { files: [] })
  })

  const plan = Effect.fnUntraced(function* (by: string, vault: Vault, from: Tree, to: Tree) {
    yield* fs.makeDirectory(journal, { mode: 0o700 })
    return Result.map(yield* planRewrite(root, vault, journal, [from, to]), (planned) =>
      Effect.andThen(
        onFiles(() => recordRewrite(journal, { ...planned, by })),
        complete({ ...planned, by }),
      ),
    )
  })
  const abandon = (by: string) =>
    Effect.flatMap(
      onFiles(() => recordedRewrite(journal)),
      (found) => (found?.by === by ? setAside : Effect.void),
    )
  return { finish, abandon, plan }
})
