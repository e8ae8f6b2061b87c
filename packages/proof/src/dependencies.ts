import { Effect } from "effect"
import { folderOf, type Install, isFixture, matcher, Toolchains } from "#toolchains"
import { type Commit, type TaskGen, type Tree, Workspace } from "#workspace"

export interface Changed {
  readonly files: ReadonlyArray<string>
  readonly install: Install | undefined
}

/** The manifests and lockfiles that ask for other dependencies than those of `installed`, by the install that covers them. */
export const changedDependencies = Effect.fnUntraced(function* (
  installed: Tree | Commit,
  tree: Tree | Commit,
): TaskGen<ReadonlyArray<Changed>, Workspace> {
  const { origin, vault } = yield* Workspace
  const changes = yield* vault.changes(installed, tree)
  const found = new Map<string, Changed>()
  for (const { dependencies } of (yield* Toolchains).languages) {
    const declares = matcher(dependencies?.globs ?? [])
    for (const { path, before, after } of changes) {
      // A manifest among the tests is a fixture.
      if (!dependencies || !declares(path) || isFixture(path.slice(origin.folder.length))) continue
      const [was, is] = [yield* vault.read(before), yield* vault.read(after)]
      if (dependencies.fingerprint(path, was) === dependencies.fingerprint(path, is)) continue
      const install = yield* dependencies.install(folderOf(path), yield* vault.files(tree), {
        carried: origin.carried,
        files: yield* vault.files(installed),
      })
      const key = JSON.stringify(install ?? null)
      found.set(key, { files: [...(found.get(key)?.files ?? []), path], install })
    }
  }
  return [...found.values()]
})

export const nameOfInstall = ({ command, offline }: Install): string =>
  [command, offline].filter((step) => step && step !== "true").join(" && ") || command

/** `tree`, with the base's version of each file that can make a package manager run a program. */
export const withBaseSettings = Effect.fnUntraced(function* (tree: Tree): TaskGen<Tree, Workspace> {
  const [{ origin, vault }, { languages }] = [yield* Workspace, yield* Toolchains]
  const isSetting = matcher(languages.flatMap(({ dependencies }) => dependencies?.settings ?? []))
  const changes = (yield* vault.changes(origin.base, tree)).filter(({ path }) => isSetting(path))
  return changes.length === 0
    ? tree
    : yield* vault.amend(
        tree,
        changes.map((change) => [change, change.before]),
      )
})
