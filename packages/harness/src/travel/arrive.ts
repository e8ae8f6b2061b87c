import { dirname, join } from "node:path"
import { Effect, FileSystem, type Scope } from "effect"
import type { Capsule, CapsuleError } from "theseus-missions"
import type { Steps, System, SystemError, Task } from "../machine.js"
import { scratchFolder } from "../review/scratch-workspace.js"
import { ignoreRulesOf } from "../workspace/base.js"
import type { Checkout } from "../workspace/checkout.js"
import { ownGit } from "../workspace/git.js"
import { type Vault, vaultAt } from "../workspace/vault.js"
import { createWork, workAt } from "../workspace/work.js"
import { vaultPath, Workspace } from "../workspace/workspace.js"
import { type Shelf, shelfOf, unbundle } from "./bundle.js"
import type { Shipment, TravellingSpec } from "./luggage.js"

/** Makes a vault that holds the base, from the Capsule alone. */
export const unpackBase = Effect.fnUntraced(function* <E>(
  shelf: Shelf<E>,
  vault: Vault,
  { base, head, luggage }: TravellingSpec,
): Effect.fn.Return<void, E | SystemError, System> {
  const fs = yield* FileSystem.FileSystem
  const format = `--object-format=${base.length === 64 ? "sha256" : "sha1"}`
  yield* vault.git(["init", "--quiet", "--bare", "--template=", format])

  const rules: ReadonlyArray<[string, string]> = JSON.parse(`${Buffer.from(yield* shelf.getArtifact(luggage.ignores))}`)
  yield* fs.makeDirectory(ignoreRulesOf(vault))
  for (const [path, text] of [...rules, ["shallow", `${head ?? base}\n`] as const]) {
    yield* fs.makeDirectory(dirname(join(vault.path, path)), { recursive: true })
    yield* fs.writeFileString(join(vault.path, path), text)
  }
  yield* receive(shelf, vault, [{ commit: base, bundle: luggage.base }])
})

/** The same, for the length of the scope. */
export const scratchVault = Effect.fnUntraced(function* (
  id: string,
  spec: TravellingSpec,
): Effect.fn.Return<Vault, SystemError | CapsuleError, System | Capsule | Scope.Scope> {
  const vault = vaultAt(vaultPath(yield* scratchFolder()))
  yield* unpackBase(yield* shelfOf(id), vault, spec)
  return vault
})

export const receive = Effect.fnUntraced(function* <E>(
  shelf: Shelf<E>,
  vault: Vault,
  shipped: ReadonlyArray<Pick<Shipment, "commit" | "bundle">>,
): Effect.fn.Return<void, E | SystemError, System> {
  for (const { commit, bundle } of shipped) {
    yield* unbundle(shelf, vault.git, bundle)
    // Git takes a bundle only if a ref leads to what it builds on.
    yield* vault.git(["update-ref", `refs/theseus/arrived/${commit}`, commit])
  }
})

/** Makes the agent's clone as it was first made, and then puts back the files that the agent had changed. */
export const unpackWork = Effect.fnUntraced(function* <A, R>(
  tree: string,
  setUp: (work: Checkout) => Task<A, R>,
): Steps<A, Workspace | R> {
  const { spec, directory, vault } = yield* Workspace
  const result = yield* createWork(setUp)
  const index = join(vault.path, "arrival.index")
  const git = ownGit(workAt(directory).path, { GIT_DIR: vault.path, GIT_WORK_TREE: ".", GIT_INDEX_FILE: index })
  yield* git(["read-tree", spec.base])
  // With two trees git writes only what differs between them, so what setup changed stays.
  yield* git(["read-tree", "--reset", "-u", spec.base, tree])
  return result
})
