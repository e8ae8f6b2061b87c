import { dirname } from "node:path"
import { Effect } from "effect"
import { changedDependencies } from "#proof"
import {
  type Commit,
  checkOutIgnoreFiles,
  commitNamed,
  ignoreRulesOf,
  removeTree,
  type Tree,
  takeBase,
  userGit,
  type Vault,
  Workspace,
} from "#workspace"
import { type Answer, refuse, type TaskGen } from "./errors.js"
import { workspaceOf } from "./folders.js"
import { type StoredMission, workOf } from "./mission-view.js"
import type { Plan, Spec } from "./spec.js"

/** Finds a mission by its id, with its work in its repository. */
export type LookUp = (id: string) => Answer<StoredMission>

/** The commit that `--base` names: a ref's, or else a mission's. */
export const findStart = Effect.fnUntraced(function* (root: string, name: string, lookUp: LookUp): TaskGen<Commit> {
  const named = yield* commitNamed(userGit(root), name)
  if (named) return named
  const neither = refuse("usage", `--base "${name}" is neither a commit of ${root} nor a mission.`)
  const mission = yield* Effect.mapError(lookUp(name), (error) => (error.kind === "not-found" ? neither : error))
  const commit = workOf(mission)
  if (!commit)
    return yield* refuse("usage", `--base names mission ${mission.id}, which is ${mission.status} and has no commit.`)
  return (
    (yield* commitNamed(userGit(root), commit)) ??
    (yield* refuse("usage", `--base names mission ${mission.id}, whose commit is not in ${root}.`))
  )
})

/** Makes the vault, with the plan's base in it: the working tree as it is, or the commit that it starts from. */
export const takeStart = Effect.fnUntraced(function* (plan: Plan, vault: Vault): TaskGen<Spec> {
  const { start } = plan
  const taken = yield* takeBase(plan.root, vault, start ? [start] : [], plan.missionFile ? [plan.missionFile] : [])
  const spec = { ...plan, ...taken, kind: "repository", workspace: null } as const
  if (!start) return spec
  yield* vault.git(["update-ref", "refs/theseus/base", start])
  yield* removeTree(ignoreRulesOf(vault))
  yield* checkOutIgnoreFiles(vault, start)
  const moved = { ...spec, base: start, head: start, uncommitted: [] }
  return { ...moved, ...(yield* usersInstall(moved, vault, taken.base)) }
})

/** Says so where what the user has installed is for other dependencies than the base's. */
export const usersInstall = Effect.fnUntraced(function* (
  spec: Spec,
  vault: Vault,
  theirs: Commit | Tree,
): TaskGen<Pick<Spec, "installed">> {
  const installed = yield* vault.treeOf(theirs)
  const workspace = yield* workspaceOf(dirname(vault.path), spec, false)
  const differs = yield* Effect.provideService(changedDependencies(installed, spec.base), Workspace, workspace)
  return differs.length > 0 ? { installed } : {}
})
