import { Effect, Struct } from "effect"
import { isSource, type Scripts, Toolchains, unknown } from "#toolchains"
import { type TaskGen, type Tree, Workspace } from "#workspace"
import { canariesFor, unloadable } from "./canaries.js"
import { conflictsIn } from "./conflicts.js"
import { changedDependencies, nameOfInstall } from "./dependencies.js"
import type { Criteria } from "./grading/criteria.js"
import type { Baseline, Survey } from "./grading/facts.js"
import { namesIn } from "./grading/grade.js"
import { putBack, unlinkedBy } from "./put-back.js"
import { newSuppressions } from "./suppressions.js"
import { baseScripts, isWorkSource, underUnknown, workFiles } from "./work-files.js"
/** Finds out from git all that the verdict needs to know of a tree, before any of it is run. */
export const surveyOf = Effect.fnUntraced(function* (
  criteria: Criteria,
  baseline: Baseline,
  tree: Tree,
): TaskGen<Survey, Workspace> {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const scripts = yield* baseScripts(criteria)
  const work = yield* workFiles(criteria, scripts, tree)
  const baseTests = baseline.runs.flatMap(({ report }) => namesIn(report))
  const trees = yield* putBack(tree, work, baseTests)

  // Setup prepares the ground for every command.
  const unknownIn = ({ programs }: Scripts) => programs.flatMap(({ name, isKnown }) => (isKnown ? [] : [name]))
  const inSetup = scripts.slice(baseline.runs.length, baseline.runs.length + 1).flatMap(unknownIn)
  const commands = scripts.flatMap((one) => (inSetup.length + unknownIn(one).length > 0 ? [one.name] : []))
  const programs = [...new Set(scripts.flatMap(unknownIn))].map((name) =>
    name.includes(unknown) ? "a program that a variable names" : name,
  )
  const wary = programs.length > 0 && {
    commands,
    programs,
    trees: yield* putBack(tree, work.map(underUnknown(programs)), baseTests, programs),
  }

  const { suppressions, unsuppressed } = yield* newSuppressions(tree, work)
  const installs = yield* changedDependencies(origin.base, tree)
  return {
    delivered: tree,
    files: work.map((file) => ({
      ...Struct.pick(file, ["path", "test", "ofNewPackage", "awaitedBy"]),
      isNew: !file.before,
      source: isWorkSource(file),
    })),
    trees,
    ...(wary && { wary }),
    canaries: yield* canariesFor(baseline, scripts, work, trees.rebuilt.tree),
    testsUnloadable: yield* unloadable(
      tree,
      work.filter(({ path, test, after }) => test && after && isSource(path)),
    ),
    unsuppressed,
    conflicts: yield* conflictsIn(vault, origin.base, tree),
    unlinked: (yield* Effect.forEach(work, unlinkedBy)).flat(),
    baseHasTests: [...(yield* vault.files(origin.base)).paths].some((path) => kindOf(path, origin.folder).test),
    installs: installs.flatMap(({ install, files }) =>
      install ? [{ command: nameOfInstall(install), files, ...(install.unpinned && { unpinned: true as const }) }] : [],
    ),
    suppressions,
  }
})
