import { Effect } from "effect"
import { type Amendment, type TaskGen, type Tree, Workspace } from "#workspace"
import type { WorkFile } from "./work-files.js"
/** The base's source with the work's tests, and with the configuration that they were written for. */
export const testsOnBase = Effect.fnUntraced(function* (
  work: ReadonlyArray<WorkFile>,
  unknown: ReadonlyArray<string>,
): TaskGen<Tree, Workspace> {
  const { origin, vault } = yield* Workspace
  const isNew = (path: string) => work.some((file) => file.path === path && !file.before)
  const testsIn = Effect.fnUntraced(function* ({ path, before, after, mixed }: WorkFile) {
    if (mixed?.holds !== "tests" || !after) return before
    const [was, is] = [yield* vault.read(before), yield* vault.read(after)]
    const grafted = yield* mixed.graft(was, is)
    const linksIn = (text: string) => mixed.links?.(path, text) ?? Effect.succeed([])
    // The tests of a new module run only where it is declared.
    const declared = (yield* linksIn(grafted)).flatMap(({ paths }) => paths)
    const links = (yield* linksIn(is)).filter(({ paths }) =>
      paths.some((linked) => isNew(linked) && !declared.includes(linked)),
    )
    const text = [grafted, ...links.map(({ declaration }) => declaration)].join("\n")
    return text === was && (before || !mixed.links) ? before : { mode: after.mode, id: yield* vault.write(text) }
  })

  const tests: Array<Amendment> = []
  for (const file of work) {
    const entry = file.test && !file.build ? file.after : yield* testsIn(file)
    if (entry?.id !== file.before?.id) tests.push([file, entry])
  }
  if (tests.length === 0) return yield* vault.treeOf(origin.base)

  // A new package's tests run only once it is installed.
  const addsPackage = work.some(({ ofNewPackage, test }) => ofNewPackage && !test)
  const settings: Array<Amendment> = []
  for (const file of work) {
    const { before, after, test, configuration, build, dependencies, mixed } = file
    if (configuration || (build && (!mixed || !before)) || (addsPackage && dependencies)) settings.push([file, after])
    else if (mixed?.holds === "configuration" && after && !test) {
      const was = yield* vault.read(before)
      const text = yield* mixed.graft(was, yield* vault.read(after), unknown)
      if (text !== was) settings.push([file, { mode: after.mode, id: yield* vault.write(text) }])
    }
  }
  return yield* vault.amend(origin.base, [...tests, ...settings])
})
