import { join, posix } from "node:path"
import { Effect, FileSystem, Predicate } from "effect"
import { isCompiledModule, isSource, Toolchains } from "#toolchains"
import { isNamedAsSecret, type TaskGen, Workspace } from "#workspace"
import { establish, type Proving } from "./establish.js"
import type { Baseline } from "./grading/facts.js"
import { failsBeforeTests, type IsShort, type Mend, mendOf, missesSource, type Prospects } from "./grading/mend.js"

/** Looks at the user's checkout for what might mend a base that cannot run its tests. */
export const prospectsOf = Effect.fnUntraced(function* (
  leftBehind: ReadonlyArray<string>,
): TaskGen<Prospects, Workspace> {
  const [fs, { origin, vault }, { languages }] = [yield* FileSystem.FileSystem, yield* Workspace, yield* Toolchains]
  const files = yield* vault.files(origin.base)
  const stemOf = (path: string) => posix.join(posix.dirname(path), posix.basename(path).replace(/(?<=.)\..*/, ""))
  const stems = new Set([...files.paths].map(stemOf))
  // A source file with no twin in the tree, such as a version stamp, is not what the work would change.
  const isBuilt = (path: string) => !isNamedAsSecret(path) && (!isSource(path) || stems.has(stemOf(path)))

  const broken: Array<string> = []
  for (const path of origin.carried) {
    const entries = yield* fs.readDirectory(join(origin.root, path))
    for (const { carried } of languages) {
      const needed = carried?.needs && carried.matches(posix.basename(path), entries) && posix.join(path, carried.needs)
      if (needed && !(yield* Effect.isSuccess(fs.stat(join(origin.root, needed))))) broken.push(needed)
    }
  }
  const recipes = yield* Effect.forEach(
    languages,
    ({ recipe }) => recipe?.(origin.folder, files, origin.carried) ?? Effect.undefined,
  )
  return {
    leftBehind: leftBehind.map((path) => ({
      path,
      isBuilt: isBuilt(path),
      isOwn: isNamedAsSecret(path) || /version/i.test(posix.basename(path)),
    })),
    recipes: recipes.filter(Predicate.isNotUndefined),
    broken,
  }
})

/** What would get the base's checks as far as they get for the user. */
export const findMend = Effect.fnUntraced(function* (
  { runs }: Pick<Baseline, "runs">,
  leftBehind: ReadonlyArray<string>,
  isShort: IsShort = (run) => failsBeforeTests(run) || leftBehind.some((path) => missesSource(run, path)),
): TaskGen<Mend | undefined, Proving> {
  const short = runs.filter((run) => run.kind === "check" && isShort(run))
  if (short.length === 0 && !leftBehind.some(isCompiledModule)) return undefined
  const prospects = yield* prospectsOf(leftBehind)
  return yield* establish((facts) => mendOf(facts, runs, short, prospects))
})
