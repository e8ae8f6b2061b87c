import { join, relative } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import type { Capsule, CapsuleError } from "theseus-missions"
import { refuse, type Steps, type System, type SystemError } from "../machine.js"
import { scratchFolder } from "../review/scratch-workspace.js"
import type { Plan } from "../spec.js"
import { listed } from "../text.js"
import { ignoreRulesOf, takeBase } from "../workspace/base.js"
import { vaultAt } from "../workspace/vault.js"
import { vaultPath } from "../workspace/workspace.js"
import { putBundle, shelfOf } from "./bundle.js"
import type { TravellingSpec } from "./luggage.js"

const staysHere = (what: string, paths: ReadonlyArray<string>, remedy: string) =>
  refuse(
    "usage",
    `The pool's workers cannot get ${what} (${listed(paths)}). ${remedy}, or run the mission here, without --detach.`,
  )

/** The plan, less what only this machine has. Refuses one that would then mean something else. */
export const planToTravel = Effect.fnUntraced(function* (plan: Plan): Steps<Plan> {
  const { copied, carried, setup, leftBehind } = plan
  if (copied.length > 0) return yield* staysHere("the files that --copy names", copied, "Have --setup make them")
  const outside = plan.holdoutFiles.flat()
  if (outside.length > 0)
    return yield* staysHere(
      "a holdout's files outside the repository",
      outside,
      "Put the test in the holdout's command",
    )
  if (carried.length > 0 && setup === null)
    yield* Effect.logWarning(`Ignored folders stay here: ${listed(carried)}. If the checks need them, pass --setup.`)
  return { ...plan, carried: [], leftBehind: [...carried, ...leftBehind] }
})

/** Takes the base, and stores it in the Capsule. */
export const packBase = Effect.fnUntraced(function* (
  plan: Plan,
  id: string,
): Effect.fn.Return<TravellingSpec, SystemError | CapsuleError, System | Capsule | Scope.Scope> {
  const fs = yield* FileSystem.FileSystem
  const vault = vaultAt(vaultPath(yield* scratchFolder()))
  const taken = yield* takeBase(plan.root, vault.path)
  if (taken.submodules.length > 0)
    return yield* staysHere("the files of a submodule", taken.submodules, "Commit them to the repository itself")

  // History is most of a repository's size, and every mission would store it again.
  yield* fs.writeFileString(join(vault.path, "shallow"), `${taken.head ?? taken.base}\n`)
  const shelf = yield* shelfOf(id)
  const base = yield* putBundle(shelf, vault.git, taken.base, null)

  const gitignores = new Bun.Glob("**/.gitignore").scanSync({ cwd: ignoreRulesOf(vault), dot: true, absolute: true })
  const rules = yield* Effect.forEach([join(vault.path, "info/exclude"), ...gitignores], (path) =>
    Effect.map(fs.readFileString(path), (text) => [relative(vault.path, path), text]),
  )
  const ignores = yield* shelf.putArtifact(Buffer.from(JSON.stringify(rules)))
  return { ...plan, ...taken, kind: "repository", workspace: null, luggage: { base, ignores } }
})
