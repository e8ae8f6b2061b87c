import { statfs } from "node:fs/promises"
import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { checksAt, exec, Machine, removeTree, type System, workAt } from "#workspace"
import { type MissionsError, refuse, type TaskGen } from "./errors.js"
import { missionsFolder } from "./folders.js"

export const isDiskFull = (said: string): boolean =>
  /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace|disk is full/.test(said)

/** With less than this free, the store may not even open. */
const isShortOfSpace = (folder: string) =>
  Effect.match(
    Effect.tryPromise(() => statfs(folder)),
    { onSuccess: ({ bavail, bsize }) => bavail * bsize < 4 * 2 ** 20, onFailure: () => false },
  )

/** On a full disk, clears what a mission's commands wrote outside its clone, so that its end can be recorded. */
export const makeRoom = Effect.fnUntraced(function* (prefix: string): TaskGen<void> {
  const missions = yield* missionsFolder
  if (!(yield* isShortOfSpace(missions))) return
  // The store cannot be asked, so the folders' names must say which mission is meant.
  const [id, ...others] = (yield* (yield* FileSystem.FileSystem).readDirectory(missions)).filter((id) =>
    id.startsWith(prefix),
  )
  if (id === undefined || prefix === "" || others.length > 0) return
  const folder = join(missions, id)
  const scratch = ["tmp", "home", "layers"].map((name) => join(workAt(folder).state, name))
  yield* Effect.forEach([...scratch, checksAt(folder)], (path) => Effect.ignore(removeTree(path)))
})

/** Says where the space went, if it went to a mission. */
export const whereTheSpaceIs: Effect.Effect<string, never, System> = Effect.gen(function* () {
  const missions = yield* missionsFolder
  const { stdout } = yield* exec("du", ["-k", "-d", "3", missions], { accept: "any" })
  const sizes = [...stdout.matchAll(/^(\d+)\t(.*)$/gm)].map(([, size, path = ""]) => ({ size: Number(size), path }))
  const total = sizes.at(-1)?.size ?? 0
  // `du` lists a folder after those in it, so this is the deepest that holds the most.
  const { size = 0, path = missions } = sizes.find(({ size }) => size > total / 2) ?? {}
  const [id, ...inside] = path.slice(missions.length + 1).split("/")
  const remedy = /^(checks|work\/(tmp|home|layers))/.test(inside.join("/"))
    ? `\`theseus cancel ${id}\` frees that, or you may empty it.`
    : "`theseus gc` frees the folders of ended missions."
  return size < 1024 ? "" : ` ${path} holds ${Math.round(size / 1024)} MiB. ${remedy}`
}).pipe(Effect.orElseSucceed(() => ""))

export const withDiskAdvice = Effect.fnUntraced(function* (
  error: MissionsError,
): Effect.fn.Return<never, MissionsError, System> {
  const mayBeFull = ["store", "git", "system", "interrupted"].includes(error.kind)
  if (!mayBeFull || !(isDiskFull(error.message) || (yield* isShortOfSpace((yield* Machine).home)))) return yield* error
  const cause = isDiskFull(error.message) ? "" : " The disk is full."
  return yield* refuse(error.kind, `${error.message}${cause}${yield* whereTheSpaceIs}`)
})
