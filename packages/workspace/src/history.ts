// A vault holds only what is reachable, since the agent can read all of it. A clone on one disk would link the whole
// object store, with every stash and every commit that was amended away.

import { copyFileSync, linkSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { Effect, FileSystem, Result } from "effect"
import { type Commit, type Git, gitPath, line, type Tree } from "./git.js"
import { removeTree } from "./process.js"
import { copyRefs, sharedRefs } from "./refs.js"
import { Machine, onFiles, type Task, type TaskGen } from "./system.js"
import type { Vault } from "./vault.js"

/** Old history, packed once and linked into each vault. A folder is named for the commit whose history it holds. */
export const historyCache: Task<string> = Machine.useSync(({ home }) => join(home, "history"))

/** How far behind HEAD a new pack ends, so that a rebase seldom spoils it, and how far behind it is still used. */
const [lag, reach] = [20, 2000]

/** For a checkout's config. Git then says this, where it would only say that it cannot read an object. */
const partialConfig = `[remote "partial-clone"]
\turl = .
\tpromisor = true
\tuploadpack = "echo 'The repository is a partial clone, so old versions of its files are not here.' >&2; false"
`

/** Fills a new vault with the user's branches, remote-tracking branches and tags, and with `tips`. `git` must be able to read those. */
export const copyHistory = Effect.fnUntraced(function* (
  root: string,
  git: Git,
  vault: Vault,
  tips: ReadonlyArray<string>,
): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  const ids = (yield* line(git(["for-each-ref", "--format=%(objectname)", ...sharedRefs]))).match(/\w+/g) ?? []
  const shallow = yield* gitPath(root, "shallow")
  const isShallow = yield* fs.exists(shallow)
  const promisors = ["config", "--get-regexp", "^(remote[.].*[.]promisor|extensions[.]partialclone)$"]
  const isPartial = (yield* git(promisors, { accept: [0, 1] })).code === 0

  if (isShallow) yield* fs.copyFile(shallow, join(vault.path, "shallow"))
  if (isPartial) yield* fs.writeFileString(join(vault.path, "checkout-config"), partialConfig)
  const packs = join(vault.path, "objects/pack")
  // What a shallow or a partial clone has of one commit's history can change.
  const linked = isShallow || isPartial ? [] : yield* linkOldHistory(git, packs)
  const wanted = yield* objectsOf(git, [...ids, ...tips, ...linked.map((commit) => `^${commit}`)])
  yield* pack(git, linkLoose(yield* gitPath(root, "objects"), wanted, dirname(packs)), packs)
  yield* copyRefs(git, vault.git)
})

/** Makes a vault with all that another has, on another base. Objects are linked, so it costs little. */
export const branchVault = Effect.fnUntraced(function* (from: Vault, to: Vault, base: Commit): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  yield* fs.makeDirectory(dirname(to.path), { recursive: true, mode: 0o700 })
  yield* to.git([
    "init",
    "--quiet",
    "--bare",
    "--template=",
    `--object-format=${base.length === 64 ? "sha256" : "sha1"}`,
  ])
  yield* onFiles(() => {
    const scan = (glob: string) => [...new Bun.Glob(glob).scanSync(from.path)]
    for (const path of [
      "objects/??/[0-9a-f]*",
      "objects/pack/pack-*",
      "info/exclude",
      "{shallow,checkout-config}",
    ].flatMap(scan)) {
      const copy = path.startsWith("objects/") ? linkSync : copyFileSync
      mkdirSync(dirname(join(to.path, path)), { recursive: true })
      copy(join(from.path, path), join(to.path, path))
    }
  })
  yield* copyRefs(from.git, to.git)
  yield* to.git(["update-ref", "refs/theseus/base", base])
})

/** These commits or trees and their files, without their history. */
export const copyCommits = (from: Pick<Vault, "git">, commits: ReadonlyArray<Commit | Tree>, to: Vault): Task<void> =>
  Effect.flatMap(objectsOf(from.git, commits, "--no-walk"), (ids) => pack(from.git, ids, join(to.path, "objects/pack")))

const objectsOf = (git: Git, revisions: ReadonlyArray<string>, ...options: ReadonlyArray<string>) => {
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", ...options, "--stdin"]
  return Effect.map(git(list, { input: `${revisions.join("\n")}\n` }), ({ bytes }) => bytes)
}

/** Deltas that exist are kept, and no new ones are looked for. */
const pack = (git: Git, ids: string | Uint8Array, folder: string) =>
  Effect.asVoid(
    git(["pack-objects", "--quiet", "--window=0", "--delta-base-offset", join(folder, "pack")], { input: ids }),
  )

/** A loose object is a file of its own, so it can be linked where a pack cannot. Returns the ids that are left. */
const linkLoose = (from: string, ids: Uint8Array, to: string): string => {
  const loose = new Set(new Bun.Glob("??/*").scanSync(from))
  const isLinked = (path: string) =>
    loose.has(path) &&
    Result.isSuccess(
      Result.try(() => {
        mkdirSync(join(to, dirname(path)), { recursive: true })
        linkSync(join(from, path), join(to, path))
      }),
    )
  return Buffer.from(ids)
    .toString()
    .replace(/(..)(.+)\n/g, (id, folder, name) => (isLinked(`${folder}/${name}`) ? "" : id))
}

/** Returns the commit whose history was linked, unless there is too little to be worth keeping. */
const linkOldHistory = Effect.fnUntraced(function* (git: Git, packs: string) {
  const fs = yield* FileSystem.FileSystem
  const cache = yield* historyCache
  const walk = ["rev-list", "--first-parent", `--max-count=${reach}`, "--ignore-missing", "HEAD", "--"]
  const ancestors = (yield* line(git(walk))).split("\n")
  const kept = new Set(yield* Effect.orElseSucceed(fs.readDirectory(cache), () => []))
  const commit = ancestors.find((ancestor) => kept.has(ancestor)) ?? ancestors[lag]
  if (commit === undefined) return []

  const folder = join(cache, commit)
  if (!kept.has(commit)) {
    yield* fs.makeDirectory(cache, { recursive: true, mode: 0o700 })
    const draft = yield* fs.makeTempDirectory({ directory: cache, prefix: "draft-" })
    // The rename fails where another mission has just done the same.
    const made = Effect.andThen(
      pack(git, yield* objectsOf(git, [commit]), draft),
      Effect.ignore(fs.rename(draft, folder)),
    )
    yield* Effect.ensuring(made, Effect.ignore(removeTree(draft)))
  }
  for (const name of yield* fs.readDirectory(folder)) yield* fs.link(join(folder, name), join(packs, name))
  return [commit]
})
