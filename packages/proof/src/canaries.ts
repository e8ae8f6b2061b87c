// Trees with test files that are made to fail, to see whether a check notices.

import { posix } from "node:path"
import { Effect } from "effect"
import { folderOf, isNamedAsTest, isSource, type Scripts, Toolchains } from "#toolchains"
import { type Change, type Entry, type RawPath, rawPath, type TaskGen, type Tree, Workspace } from "#workspace"
import type { Baseline, Canary, PutBack } from "./grading/facts.js"
import { ran } from "./grading/grade.js"
import { isWorkSource, type WorkFile } from "./work-files.js"

const mostFiles = 20

/** For each check that may run tests and, on the base, named none that can be believed. `tree` has the base's tests. */
export const canariesFor = Effect.fnUntraced(function* (
  { runs }: Baseline,
  scripts: ReadonlyArray<Scripts>,
  work: ReadonlyArray<WorkFile>,
  tree: Tree,
): TaskGen<ReadonlyArray<Canary>, Workspace> {
  const [{ origin, vault }, { languages, kindOf }] = [yield* Workspace, yield* Toolchains]
  const changed = work.filter((file) => !file.test && (isWorkSource(file) || file.build))
  const canaries: Array<Canary> = []
  for (const [index, { name, kind, report, output, code }] of runs.entries()) {
    const { programs = [], found = new Set() } = scripts[index] ?? {}
    const isBelieved = ran(report) > 0 && !report?.byExitCode
    if (kind !== "check" || isBelieved || changed.length === 0 || !programs.some(({ mayTest }) => mayTest)) continue

    // Only those nearest to the work, since any that reaches its end hides those that do not.
    const base = yield* vault.files(origin.base)
    const mayEdit = (path: string) => work.some((file) => file.path === path && file.allowed)
    const isTest = (path: string) => kindOf(path, origin.folder).test || (found.has(path) && isNamedAsTest(path))
    const failures = code === 0 ? "" : report?.failedNames.join("\n") || output
    const nearest = [
      (path: string) => found.has(path),
      (path: string) => failures.includes(stemOf(path)),
      (path: string) =>
        changed.some((file) => folderOf(file.path) === folderOf(path) || stemOf(path).includes(stemOf(file.path))),
    ]
    const score = (path: string) => nearest.reduce((sum, holds) => 2 * sum + Number(holds(path)), 0)
    const ranked = Map.groupBy(
      [...base.paths].filter((path) => isTest(path) && isSource(path) && !mayEdit(path)),
      score,
    )

    const files: Array<{ readonly path: string; readonly raw: RawPath; readonly after: Entry }> = []
    for (const [, paths] of [...ranked].sort(([a], [b]) => b - a)) {
      for (const path of files.length === 0 ? paths.slice(0, mostFiles) : []) {
        const text = (yield* base.read(path)) ?? ""
        const failing = languages.map(({ failAtEnd }) => failAtEnd?.(path, text)).find(Boolean)
        if (failing && failing !== text)
          files.push({ path, raw: rawPath(path), after: { mode: "100755", id: yield* vault.write(failing) } })
      }
    }
    if (files.length === 0) continue
    const entries = files.map((file) => [file, file.after] as const)
    const [onWork, onBase] = [yield* vault.amend(tree, entries), yield* vault.amend(origin.base, entries)]
    canaries.push({
      check: name,
      files: files.map(({ path }) => path),
      work: onWork,
      base: onBase,
      unloadable: (yield* unloadable(tree, files)).tree,
    })
  }
  return canaries
})

const stemOf = (path: string) => posix.parse(path).name

/** `tree`, with text in these files that no language can read. */
export const unloadable = Effect.fnUntraced(function* (
  tree: Tree,
  files: ReadonlyArray<Pick<Change, "path" | "raw">>,
): TaskGen<PutBack, Workspace> {
  if (files.length === 0) return { tree, files: [], onlyTests: true }
  const { vault } = yield* Workspace
  const entry = { mode: "100755", id: yield* vault.write("<?php ) ( ] [ ' \"\n") }
  return {
    tree: yield* vault.amend(
      tree,
      files.map((file) => [file, entry]),
    ),
    files: files.map(({ path }) => path),
    onlyTests: true,
  }
})
