import { Effect } from "effect"
import type { Steps } from "../machine.js"
import type { Entry } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import type { WorkFile } from "./work-survey.js"

/** The delivered tree with the base's yardstick put back. */
export interface PutBack {
  readonly tree: string
  /** The files that this touched. */
  readonly files: ReadonlyArray<string>
}

export interface Yardstick {
  /** The new tests are kept. */
  readonly restored: PutBack
  /** For the base's tests alone. The new ones are taken out, and new packages keep their configuration. */
  readonly bare: PutBack
  /** Changed files that would be put back, but for `--allow-edit`. */
  readonly allowed: ReadonlyArray<WorkFile>
  /** The base's files with tests in them that the work no longer builds as the base did. */
  readonly unlinked: ReadonlyArray<string>
}

export const putBack = Effect.fnUntraced(function* (
  tree: string,
  work: ReadonlyArray<WorkFile>,
): Steps<Yardstick, Workspace> {
  const { vault } = yield* Workspace
  const amended = Effect.fnUntraced(function* (entries: ReadonlyArray<readonly [WorkFile, Entry | undefined]>) {
    const changed = entries.flatMap(([file, entry]) =>
      file.allowed || isSame(entry, file.after) ? [] : [[file.path, entry] as const],
    )
    return { tree: yield* vault.amend(tree, changed), files: changed.map(([path]) => path) }
  })

  const entries = yield* Effect.forEach(work, (file) => Effect.map(restore(file), (entry) => [file, entry] as const))
  const allowed = entries.flatMap(([file, entry]) => (file.allowed && !isSame(entry, file.after) ? [file] : []))
  const restored = yield* amended(entries)

  const empty = { mode: "100644", id: yield* vault.write("") }
  const withoutNewTests = (file: WorkFile, entry: Entry | undefined) => {
    if (file.before || file.guarded) return entry
    // Source may declare a file of tests, and then cannot be built without one.
    if (file.test) return file.mixed?.links ? empty : undefined
    return file.ofNewPackage ? file.after : entry
  }
  // A test that the agent may edit may rightly need new files beside it.
  const bare = allowed.some(({ test }) => test)
    ? restored
    : yield* amended(entries.map(([file, entry]) => [file, withoutNewTests(file, entry)]))
  return { restored, bare, allowed, unlinked: (yield* Effect.forEach(work, unlinkedBy)).flat() }
})

const isSame = (a: Entry | undefined, b: Entry | undefined) => a?.id === b?.id && a?.mode === b?.mode

/** What stands at a changed file's path under the base's yardstick. */
const restore = Effect.fnUntraced(function* (file: WorkFile): Steps<Entry | undefined, Workspace> {
  const { vault } = yield* Workspace
  const { before, after, test, mixed } = file
  if (file.guarded || (test && before)) return before
  // A package among the tests is a fixture.
  if (test && file.ofNewPackage) return after
  if (!mixed) return file.configuration ? before : after

  const text = yield* vault.read(after)
  const grafted = mixed.graft(text, yield* vault.read(before))
  if (grafted === text) return after
  if (!after || grafted === "") return before
  return { mode: after.mode, id: yield* vault.write(grafted) }
})

const unlinkedBy = Effect.fnUntraced(function* ({ path, before, after, mixed, allowed }: WorkFile) {
  if (!mixed?.links || allowed) return []
  const { spec, vault } = yield* Workspace
  const kept = mixed.links(path, yield* vault.read(after)).map(({ declaration }) => declaration)
  const lost = mixed.links(path, yield* vault.read(before)).filter(({ declaration }) => !kept.includes(declaration))
  if (lost.length === 0) return []
  const base = yield* vault.files(spec.base)
  return yield* Effect.filter(
    lost.flatMap(({ paths }) => paths),
    (linked) => Effect.map(base.read(linked), (text = "") => mixed.graft("", text) !== ""),
  )
})
