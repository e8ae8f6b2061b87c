import { join } from "node:path"
import { Array as Arr, Effect, FileSystem } from "effect"
import { Capsule, type CapsuleError } from "#core"
import { type Commit, type Git, scratchFolder } from "#workspace"
import type { Task, TaskGen } from "../errors.js"

/** A git bundle, as the ids of the artifacts that hold its parts. */
export type Bundle = ReadonlyArray<string>

/** One mission's artifacts. While it runs, that is its `Journal`. */
export interface Artifacts {
  putArtifact(content: Uint8Array): Effect.Effect<string, CapsuleError>
  getArtifact(id: string): Effect.Effect<Uint8Array, CapsuleError>
}

export const artifactsOf = (missionId: string): Effect.Effect<Artifacts, never, Capsule> =>
  Capsule.useSync((capsule) => ({
    putArtifact: (content) => capsule.putArtifact(missionId, content),
    getArtifact: (id) => capsule.getArtifact(missionId, id),
  }))

/** No one statement holds up the database for long, however large the repository. */
const partSize = 8 * 2 ** 20

/** Stores `commit` and `refs`, less all that the receiver has with `known`. */
export const putBundle = Effect.fnUntraced(function* (
  artifacts: Artifacts,
  git: Git,
  commit: Commit,
  known: Commit | null,
  refs: ReadonlyArray<string> = [],
): TaskGen<Bundle> {
  const ref = "refs/theseus/bundled"
  yield* git(["update-ref", ref, commit])
  const { bytes } = yield* git(["bundle", "create", "--quiet", "-", ref, ...refs, ...(known ? [`^${known}`] : [])])
  const parts = Arr.makeBy(Math.ceil(bytes.length / partSize), (n) => bytes.subarray(n * partSize, (n + 1) * partSize))
  return yield* Effect.forEach(parts, (part) => artifacts.putArtifact(part))
})

/** Adds a bundle's objects to a repository, and changes no ref. */
export const unbundle = (artifacts: Artifacts, git: Git, bundle: Bundle): Task<void> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const file = join(yield* scratchFolder(), "bundle")
    for (const part of bundle) yield* fs.writeFile(file, yield* artifacts.getArtifact(part), { flag: "a" })
    yield* git(["bundle", "unbundle", file])
  }).pipe(Effect.scoped)
