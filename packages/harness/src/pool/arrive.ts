import { dirname, join } from "node:path"
import { Effect, FileSystem, Schema, type Scope } from "effect"
import type { Capsule } from "#core"
import { checkOutIgnoreFiles, scratchFolder, type Vault, vaultIn } from "#workspace"
import type { TaskGen } from "../errors.js"
import { type Artifacts, artifactsOf, unbundle } from "./bundle.js"
import type { PooledSpec, Shipment } from "./shipments.js"

const decodeFiles = Schema.decodeSync(Schema.fromJsonString(Schema.Array(Schema.Tuple([Schema.String, Schema.String]))))

/** Makes a vault that holds the base, from the Capsule alone. */
export const unpackBase = Effect.fnUntraced(function* (
  artifacts: Artifacts,
  vault: Vault,
  { base, head, packed }: PooledSpec,
): TaskGen<void> {
  const fs = yield* FileSystem.FileSystem
  const format = `--object-format=${base.length === 64 ? "sha256" : "sha1"}`
  yield* vault.git(["init", "--quiet", "--bare", "--template=", format])

  const own = decodeFiles(`${Buffer.from(yield* artifacts.getArtifact(packed.ignores))}`)
  const write = Effect.fnUntraced(function* ([path, text]: readonly [string, string]) {
    yield* fs.makeDirectory(dirname(join(vault.path, path)), { recursive: true })
    yield* fs.writeFileString(join(vault.path, path), text)
  })
  // A ref may not be there before its objects are.
  const isRef = ([path]: readonly [string, string]) => path.startsWith("refs/")
  yield* Effect.forEach([["shallow", `${head ?? base}\n`] as const, ...own.filter((file) => !isRef(file))], write)
  yield* receive(artifacts, vault, [{ commit: base, bundle: packed.base }])
  yield* Effect.forEach(own.filter(isRef), write)
  yield* checkOutIgnoreFiles(vault, base)
})

/** The same, for the length of the scope. */
export const scratchVault = Effect.fnUntraced(function* (
  id: string,
  spec: PooledSpec,
): TaskGen<Vault, Capsule | Scope.Scope> {
  const vault = vaultIn(yield* scratchFolder())
  yield* unpackBase(yield* artifactsOf(id), vault, spec)
  return vault
})

export const receive = Effect.fnUntraced(function* (
  artifacts: Artifacts,
  vault: Vault,
  shipped: ReadonlyArray<Pick<Shipment, "commit" | "bundle">>,
): TaskGen<void> {
  for (const { commit, bundle } of shipped) {
    yield* unbundle(artifacts, vault.git, bundle)
    // Git takes a bundle only if a ref leads to what it builds on.
    yield* vault.git(["update-ref", `refs/theseus/arrived/${commit}`, commit])
  }
})
