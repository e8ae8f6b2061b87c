// Each conflict of a merge is left in the tree, as markers or as a note. So any tree can be asked whether one is left.

import { posix } from "node:path"
import { Effect } from "effect"
import { Toolchains } from "#toolchains"
import {
  type Amendment,
  type Commit,
  fields,
  mergeTrees,
  nameOf,
  type RawPath,
  rawPath,
  type TaskGen,
  type Tree,
  type Vault,
} from "#workspace"

const labels = ["theseus-current", "theseus-earlier"] as const
const marker = `^(<{7,} ${labels[0]}|[|]{7,} [0-9a-f]{7,}|>{7,} ${labels[1]})`
const [noteSuffix, copySuffix] = [".theseus-conflict", ".theseus-earlier"]

/** The paths in which a conflict is left. */
export const conflictsIn = Effect.fnUntraced(function* (
  vault: Vault,
  base: Commit,
  tree: Tree,
): TaskGen<ReadonlyArray<string>> {
  const changed = (...options: Array<string>) =>
    fields(vault.git(["diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", ...options, base, tree]))
  const notes = (yield* changed()).filter((path) => path.endsWith(noteSuffix) || path.endsWith(copySuffix))
  return [...new Set([...(yield* changed("--pickaxe-regex", `-S${marker}`)), ...notes])]
})

/** Brings earlier work onto another base, with each conflict in a form that the file tools can mend. */
export const bringOnto = Effect.fnUntraced(function* (
  vault: Vault,
  current: Commit,
  [base, work]: readonly [Commit, Commit | Tree],
): TaskGen<Tree> {
  const { kindOf } = yield* Toolchains
  const trees = { base, ours: current, theirs: work }
  const { tree, unmerged, conflicts } = yield* mergeTrees(vault.git, trees, { labels, followsFolders: true })
  const changes = yield* vault.changes(current, tree)
  const marked = yield* conflictsIn(vault, current, tree)

  const entries: Array<Amendment> = []
  for (const [raw, found] of Map.groupBy(conflicts, ({ paths }) => paths[0] ?? rawPath("merge"))) {
    const [path, earlier] = [nameOf(raw), unmerged.get(raw)]
    const isLock = kindOf(path, "").dependencies && /lock|shrinkwrap|\.sum$/.test(posix.basename(path))
    const isOfContent = found.every(({ type }) => /contents|binary/.test(type))
    if (isOfContent && !isLock && marked.includes(path)) continue

    let advice =
      "Git has left what it could in place. Keep, move or delete files until both changes' purposes are served."
    if (isOfContent && isLock) {
      for (const change of changes) if (change.raw === raw) entries.push([change, change.before])
      advice = `${path} is the current version. Settle the manifest, and then call install to bring it up to date.`
    } else if (isOfContent && earlier) {
      entries.push([{ raw: `${raw}${copySuffix}` as RawPath }, earlier])
      advice = `${path} is the current version, and ${path}${copySuffix} is the earlier work's. Move that over it, or delete that.`
    }
    const text = [...found.map(({ message }) => message), advice, "Then delete this note.", ""].join("\n")
    entries.push([{ raw: `${raw}${noteSuffix}` as RawPath }, { mode: "100644", id: yield* vault.write(text) }])
  }
  return yield* vault.amend(tree, entries)
})
