import { join } from "node:path"
import { Array as Arr, Effect, FileSystem } from "effect"
import { Capsule, type CapsuleError } from "theseus-missions"
import type { System, SystemError } from "../machine.js"
import { scratchFolder } from "../review/scratch-workspace.js"
import type { Git } from "../workspace/git.js"

/** A git bundle, as the ids of the artifacts that hold its parts. */
export type Bundle = ReadonlyArray<string>

/** One mission's artifacts. While it runs, that is its `Journal`. */
export interface Shelf<E> {
  putArtifact(content: Uint8Array): Effect.Effect<string, E>
  getArtifact(id: string): Effect.Effect<Uint8Array, E>
}

export const shelfOf = (missionId: string): Effect.Effect<Shelf<CapsuleError>, never, Capsule> =>
  Capsule.useSync((capsule) => ({
    putArtifact: (content) => capsule.putArtifact(missionId, content),
    getArtifact: (id) => capsule.getArtifact(missionId, id),
  }))

/** No one statement holds up the database for long, however large the repository. */
const partSize = 8 * 2 ** 20

/** Stores `commit`, less all that the receiver has with `known`. */
export const putBundle = Effect.fnUntraced(function* <E>(
  shelf: Shelf<E>,
  git: Git,
  commit: string,
  known: string | null,
): Effect.fn.Return<Bundle, E | SystemError, System> {
  const ref = "refs/theseus/bundled"
  yield* git(["update-ref", ref, commit])
  const { bytes } = yield* git(["bundle", "create", "--quiet", "-", ref, ...(known ? [`^${known}`] : [])])
  const parts = Arr.makeBy(Math.ceil(bytes.length / partSize), (n) => bytes.subarray(n * partSize, (n + 1) * partSize))
  return yield* Effect.forEach(parts, (part) => shelf.putArtifact(part))
})

/** Adds a bundle's objects to a repository, and changes no ref. */
export const unbundle = <E>(shelf: Shelf<E>, git: Git, bundle: Bundle): Effect.Effect<void, E | SystemError, System> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const file = join(yield* scratchFolder(), "bundle")
    for (const part of bundle) yield* fs.writeFile(file, yield* shelf.getArtifact(part), { flag: "a" })
    yield* git(["bundle", "unbundle", file])
  }).pipe(Effect.scoped)
