import { Array as Arr, Effect } from "effect"
import { type Commit, type Git, line, nameOf, type RawPath, rawFields, Tree } from "./git.js"
import { fault, type TaskGen } from "./system.js"
import { type Entry, theseusSignature } from "./vault.js"

export interface Conflict {
  /** Git's name for it, such as `CONFLICT (modify/delete)`, and its sentence. */
  readonly type: string
  readonly message: string
  readonly paths: ReadonlyArray<RawPath>
}

export interface Merge {
  readonly tree: Tree
  /** Every path that is in conflict, with their side's version of it, if that has one. */
  readonly unmerged: ReadonlyMap<RawPath, Entry | undefined>
  readonly conflicts: ReadonlyArray<Conflict>
}

export interface MergeOptions {
  /** The names in conflict markers. They become refs, so this is for a vault. */
  readonly labels?: readonly [ours: string, theirs: string]
  /** Whether a new file goes along with a folder that the other side has renamed. */
  readonly followsFolders?: boolean
}

/** Brings the change from `base` to `theirs` onto `ours`, whatever their histories are. */
export const mergeTrees = Effect.fnUntraced(function* (
  git: Git,
  trees: Readonly<Record<"base" | "ours" | "theirs", Tree | Commit>>,
  { labels, followsFolders = false }: MergeOptions = {},
): TaskGen<Merge> {
  const identity = ["-c", `user.name=${theseusSignature.name}`, "-c", `user.email=${theseusSignature.email}`]
  const commit = (tree: string, ...parent: Array<string>) =>
    line(git([...identity, "commit-tree", "--no-gpg-sign", "-m", "To merge", `${tree}^{tree}`, ...parent]))
  const base = yield* commit(trees.base)
  const sides = [yield* commit(trees.ours, "-p", base), yield* commit(trees.theirs, "-p", base)]
  for (const [label, side] of Arr.zip(labels ?? [], sides)) yield* git(["update-ref", `refs/${label}`, side])

  const settings = ["-c", `merge.directoryRenames=${followsFolders}`, "-c", "merge.conflictStyle=diff3"]
  const run = yield* git([...settings, "merge-tree", "--write-tree", "-z", ...(labels ?? sides)], {
    accept: [0, 1, 129],
  })
  if (run.code === 129) return yield* fault("git", "Merging needs git 2.38 or later. Upgrade it.")
  const [tree = "", ...rest] = yield* rawFields(Effect.succeed(run))

  // Each stage of each path, an empty field, and then each message: a count, so many paths, a type and a sentence.
  const unmerged = new Map<RawPath, Entry | undefined>()
  for (let field = rest.shift(); field; field = rest.shift()) {
    const [, mode = "", id = "", stage, path] = /^(\d+) (\w+) (\d)\t(.*)/s.exec(field) ?? []
    unmerged.set(path as RawPath, stage === "3" ? { mode, id } : undefined)
  }
  const conflicts: Array<Conflict> = []
  while (rest.length > 0) {
    const paths = rest.splice(0, Number(rest.shift()))
    const [type = "", message = ""] = rest.splice(0, 2).map(nameOf)
    if (type.startsWith("CONFLICT")) conflicts.push({ type, message: message.trim(), paths })
  }
  return { tree: Tree.make(tree), unmerged, conflicts }
})
