// Works out each new file of the user's as the old one with only the edit in it. Git sees a file through filters, and
// knows one bit of its mode, so what it would check out is not always that.

import * as fs from "node:fs"
import { join } from "node:path"
import { Array as Arr, Effect, Result } from "effect"
import { nameOf, onDisk, ownGit, type RawPath, rawFields, rawInput, type Tree, userGit, withVariables } from "../git.js"
import { onFiles, type TaskGen } from "../system.js"
import type { Change, Vault } from "../vault.js"
import { draftsIn, entryAt, fingerprint, foldersOf, type Replacement, type Rewrite } from "./journal.js"
import { inTheWay, type Obstacle, obstacleTo } from "./obstacles.js"

/** Drafts in `journal` what takes the working tree from one tree of the vault to another. It only reads that tree. */
export const planRewrite = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  journal: string,
  [from, to]: readonly [Tree, Tree],
): TaskGen<Result.Result<Omit<Rewrite, "by">, Obstacle>> {
  const changes = yield* vault.changes(from, to)
  const renames = yield* rawFields(vault.git(["diff-tree", "-r", "-z", "-M", "--diff-filter=R", from, to]))
  const sources = new Map(Arr.chunksOf(renames, 3).map(([, source, target]) => [target, source]))
  const renamed = new Set(sources.values())
  const [old, drafts] = [join(journal, "old"), draftsIn(journal)]
  yield* checkOut(root, vault, old, changes, "before")
  yield* checkOut(root, vault, drafts, changes, "after")

  const replacements: Array<Replacement> = []
  for (const { raw: path, before, after } of changes) {
    const was = yield* onFiles(() => fingerprint(root, path))
    const source = before ? path : sources.get(path)
    const keeps = source === undefined || (!after && renamed.has(path)) || (yield* keepOwn(root, journal, source, path))
    if (!keeps) return Result.fail(wouldLose(source))
    const will = yield* onFiles(() => fingerprint(drafts, path))
    if (was !== will && was !== null && !before) return Result.fail(inTheWay(path))
    if (was !== will) replacements.push({ path, was, will })
  }

  const removed = new Set(replacements.flatMap(({ path, will }) => (will === null ? [path] : [])))
  for (const replacement of replacements) {
    const obstacle = yield* onFiles(() => obstacleTo(root, replacement, removed))
    if (obstacle) return Result.fail(obstacle)
  }
  // A renamed file may hold edits that are nowhere else, so removals come as late as they can.
  const emptied = new Set([...removed].flatMap(foldersOf))
  const turn = ({ path, will }: Replacement) =>
    will === null ? 1 : emptied.has(path) || foldersOf(path).some((folder) => removed.has(folder)) ? 2 : 0
  const flagged = new Set(yield* rawFields(userGit(root)(["ls-files", "-z", "-t"])))
  const skipped = changes.flatMap(({ raw }) => (flagged.has(`S ${raw}` as RawPath) && !entryAt(root, raw) ? [raw] : []))
  return Result.succeed({ replacements: replacements.toSorted((a, b) => turn(a) - turn(b)), skipped })
})

const wouldLose = (path: RawPath): Obstacle => ({
  kind: "conflict",
  message: `${nameOf(path)} holds more than git sees of it (through a filter, its line endings or skip-worktree), and the work's change would lose that. Make that one change by hand, and apply again.`,
})

/** Writes one side of the changes into a folder, through the user's filters and line endings. */
const checkOut = Effect.fnUntraced(function* (
  root: string,
  vault: Vault,
  folder: string,
  changes: ReadonlyArray<Change>,
  side: "before" | "after",
) {
  const env = { GIT_INDEX_FILE: `${folder}.index`, GIT_OBJECT_DIRECTORY: join(vault.path, "objects") }
  const git = withVariables(userGit(root), env)
  const whole = ["-c", "core.sparseCheckout=false", "-c", "index.sparse=false"]
  const entries = changes.flatMap(({ raw, [side]: entry }) => (entry ? [`${entry.mode} ${entry.id}\t${raw}`] : []))
  yield* git([...whole, "update-index", "-z", "--index-info"], { input: rawInput(entries) })
  yield* git([...whole, "checkout-index", "--all", `--prefix=${folder}/`])
})

/** Carries into the draft of `path` what git does not keep of the user's file at `source`. Says whether it could. */
const keepOwn = Effect.fnUntraced(function* (root: string, journal: string, source: RawPath, path: RawPath) {
  const [old, drafts] = [join(journal, "old"), draftsIn(journal)]
  const [mine, seen, next] = yield* onFiles(() => [fileAt(root, source), fileAt(old, source), fileAt(drafts, path)])
  // Git may not have looked at it. If it is a link on either side, it must be just what git takes it for.
  if (!mine || !seen) return yield* onFiles(() => [null, fingerprint(old, source)].includes(fingerprint(root, source)))
  if (!next) return withEndings(mine.text, "\n") === withEndings(seen.text, "\n")

  const asMine = (text: string) =>
    endingOf(mine.text) === endingOf(seen.text) ? text : withEndings(text, endingOf(mine.text))
  const [base, theirs] = [asMine(seen.text), asMine(next.text)]
  const text =
    mine.text === base ? theirs : theirs === base ? mine.text : yield* merge(journal, [mine.text, base, theirs])
  if (text === undefined) return false

  const { mode, uid, gid } = mine.info
  const isRun = ({ mode }: fs.Stats) => (mode & 0o100) !== 0
  const flipped = isRun(next.info) ? mode | ((mode & 0o444) >> 2) : mode & ~0o111
  const draft = onDisk(drafts, path)
  yield* onFiles(() => fs.writeFileSync(draft, text, "latin1"))
  // Only root can give a file away. For anybody else it becomes their own, as it does when git writes it.
  yield* Effect.ignore(Effect.firstSuccessOf([uid, -1].map((owner) => onFiles(() => fs.chownSync(draft, owner, gid)))))
  yield* onFiles(() => fs.chmodSync(draft, (isRun(seen.info) === isRun(next.info) ? mode : flipped) & 0o7777))
  return true
})

/** Its text is its bytes, one to a character. */
const fileAt = (folder: string, path: RawPath) => {
  const info = entryAt(folder, path)
  return info?.isFile() ? { info, text: fs.readFileSync(onDisk(folder, path), "latin1") } : undefined
}

/** That of most of its lines. */
const endingOf = (text: string) => (2 * text.split("\r\n").length > text.split("\n").length + 1 ? "\r\n" : "\n")

const withEndings = (text: string, ending: string) => text.replace(/\r?\n/g, ending)

/** Mine, the base and theirs. Nothing where they conflict, or are not text. */
const merge = Effect.fnUntraced(function* (journal: string, texts: ReadonlyArray<string>) {
  for (const [index, text] of texts.entries())
    yield* onFiles(() => fs.writeFileSync(join(journal, `${index}`), text, "latin1"))
  const { code, bytes } = yield* ownGit(journal)(["merge-file", "--stdout", "0", "1", "2"], { accept: "any" })
  return code === 0 ? Buffer.from(bytes).toString("latin1") : undefined
})
