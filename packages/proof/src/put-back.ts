import { posix } from "node:path"
import { Array as Arr, Effect } from "effect"
import { Toolchains } from "#toolchains"
import { type Entry, type TaskGen, type Tree, Workspace } from "#workspace"
import type { Trees } from "./grading/facts.js"
import { less } from "./grading/grade.js"
import { testsOnBase } from "./tests-on-base.js"
import { isWorkSource, type WorkFile } from "./work-files.js"

/** Makes the trees in which the work is held to the base's yardstick. `baseTests` are the names that ran on the base. */
export const putBack = Effect.fnUntraced(function* (
  tree: Tree,
  work: ReadonlyArray<WorkFile>,
  baseTests: ReadonlyArray<string>,
  unknown: ReadonlyArray<string> = [],
): TaskGen<Trees, Workspace> {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const amended = Effect.fnUntraced(function* (entries: ReadonlyArray<readonly [WorkFile, Entry | undefined]>) {
    const changed = entries.filter(([file, entry]) => !file.allowed && !isSame(entry, file.after))
    const files = changed.map(([{ path }]) => path)
    const onlyTests = files.map((path) => kindOf(path, origin.folder)).every((kind) => kind.test && !kind.configuration)
    return { tree: changed.length > 0 ? yield* vault.amend(tree, changed) : tree, files, onlyTests }
  })

  const entries = yield* Effect.forEach(work, (file) =>
    Effect.map(restore(file, unknown), (entry) => [file, entry] as const),
  )
  const allowed = entries.filter(([file, entry]) => file.allowed && !isSame(entry, file.after))
  const restored = yield* amended(entries)

  const empty = { mode: "100644", id: yield* vault.write("") }
  const withoutNewTests = (file: WorkFile, entry: Entry | undefined) => {
    if (file.before || file.guarded) return entry
    // Source may declare a file of tests, and then cannot be built without one.
    if (file.test) return file.mixed?.links ? empty : undefined
    return file.ofNewPackage ? file.after : entry
  }
  // A test that may be edited may rightly need new files beside it.
  const bare = allowed.some(([{ test }]) => test)
    ? restored
    : yield* amended(entries.map(([file, entry]) => [file, withoutNewTests(file, entry)]))

  // Few runners say which file holds a test, so a file has dropped those that it names less often than it did.
  const texts = yield* Effect.forEach(allowed, ([{ before, after }]) =>
    Effect.all([vault.read(before), vault.read(after)]),
  )
  const isDropped = (test: string) => {
    const own =
      test
        .replace(/\[.*\]$/, "")
        .split(/ > | › |::|\/|\./)
        .findLast(Boolean) ?? test
    return texts.some(([was, is]) => was.split(own).length > is.split(own).length)
  }
  const builds = work.filter((file) => file.build && !file.protected && !file.allowed)
  return {
    restored,
    bare,
    retooled: yield* amended(
      entries.filter(([{ guarded, test, mixed }]) => guarded || (!test && mixed?.holds !== "tests")),
    ),
    strict: allowed.length > 0 ? yield* vault.amend(restored.tree, allowed) : restored.tree,
    dropped: baseTests.filter(isDropped),
    deleted: allowed.flatMap(([{ path, after }]) => (after ? [] : [path])),
    testsOnBase: yield* testsOnBase(work, unknown),
    rebuilt: builds.length > 0 ? yield* amended(entries.filter(([file]) => !builds.includes(file))) : restored,
    buildAlone: builds.length > 0 ? yield* buildAlone(work, builds) : tree,
    listsFiles: (yield* Effect.forEach(builds, (build) => listsFiles(build, work))).includes(true),
  }
})

const isSame = (a: Entry | undefined, b: Entry | undefined) => a?.id === b?.id && a?.mode === b?.mode

/** What stands at a changed file's path under the base's yardstick. */
const restore = Effect.fnUntraced(function* (
  file: WorkFile,
  unknown: ReadonlyArray<string>,
): TaskGen<Entry | undefined, Workspace> {
  const { vault } = yield* Workspace
  const { before, after, test, mixed } = file
  if (file.guarded || (test && before)) return before
  // A package among the tests is a fixture.
  if (test && file.ofNewPackage) return after
  if (!mixed) return file.configuration ? before : after

  const text = yield* vault.read(after)
  const grafted = yield* mixed.graft(text, yield* vault.read(before), unknown)
  if (grafted === text) return after
  if (!after || grafted === "") return before
  return { mode: after.mode, id: yield* vault.write(grafted) }
})

const buildAlone = Effect.fnUntraced(function* (work: ReadonlyArray<WorkFile>, builds: ReadonlyArray<WorkFile>) {
  const { origin, vault } = yield* Workspace
  // A new source may be an old one that has moved, and then stands for that.
  const gone = Map.groupBy(
    work.filter((file) => isWorkSource(file) && !file.after),
    ({ path }) => posix.extname(path),
  )
  const entryOf = Effect.fnUntraced(function* (file: WorkFile) {
    const { path, before, after, mixed, test } = file
    if (!builds.includes(file) && (before || test || !after)) return before ?? after
    if (!builds.includes(file))
      return gone.get(posix.extname(path))?.shift()?.before ?? { mode: "100644", id: yield* vault.write("") }
    if (!mixed || !before || !after) return after
    return { ...after, id: yield* vault.write(yield* mixed.graft(yield* vault.read(before), yield* vault.read(after))) }
  })
  return yield* vault.amend(origin.base, Arr.zip(work, yield* Effect.forEach(work, entryOf)))
})

const listsFiles = Effect.fnUntraced(function* ({ before, after }: WorkFile, work: ReadonlyArray<WorkFile>) {
  const { vault } = yield* Workspace
  const wordsIn = (entry: Entry | undefined) => Effect.map(vault.read(entry), (text) => text.match(/[\w-]+/g) ?? [])
  const [was, is] = [yield* wordsIn(before), yield* wordsIn(after)]
  const changed = new Set([...less(was, is), ...less(is, was)])
  return work.some(
    (file) =>
      isWorkSource(file) && !(file.before && file.after) && changed.has(posix.basename(file.path).replace(/\..*/s, "")),
  )
})

/** The base's files with tests in them that this change no longer builds. */
export const unlinkedBy = Effect.fnUntraced(function* ({
  path,
  before,
  after,
  mixed,
  allowed,
}: WorkFile): TaskGen<ReadonlyArray<string>, Workspace> {
  if (!mixed?.links || allowed) return []
  const { origin, vault } = yield* Workspace
  const kept = (yield* mixed.links(path, yield* vault.read(after))).map(({ declaration }) => declaration)
  const lost = (yield* mixed.links(path, yield* vault.read(before))).filter(
    ({ declaration }) => !kept.includes(declaration),
  )
  if (lost.length === 0) return []
  const base = yield* vault.files(origin.base)
  return yield* Effect.filter(
    lost.flatMap(({ paths }) => paths),
    (linked) =>
      Effect.map(
        Effect.flatMap(base.read(linked), (text = "") => mixed.graft("", text)),
        Boolean,
      ),
  )
})
