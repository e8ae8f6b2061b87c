import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { folderOf, isWithin, quoted } from "#toolchains"
import { listed } from "#wording"
import {
  type Checkout,
  cleanCheckout,
  emptyTree,
  moveInstalled,
  runIn,
  type Task,
  type Tree,
  Workspace,
} from "#workspace"
import { changedDependencies, nameOfInstall } from "./dependencies.js"
import { fetchMissing } from "./fetch.js"
import type { Criteria } from "./grading/criteria.js"
import { runInstall, runSetup } from "./prepare.js"
import type { Recorder } from "./recorder.js"

/**
 * Brings a clone's dependencies and lockfiles up to its manifests, and runs setup. `tree` holds its files. All that has
 * the network runs in a clean checkout, since anything in the clone may have been made to run a program. What came of
 * it is then moved over. Gives what was run, and why it stopped, if it did.
 */
export const installFor: (
  criteria: Criteria,
  clone: Checkout,
  tree: Tree,
) => Task<{ readonly ran: ReadonlyArray<string>; readonly failure?: string }, Workspace | Recorder> = Effect.fnUntraced(
  function* (criteria, clone, tree) {
    const [fs, { origin, vault }] = [yield* FileSystem.FileSystem, yield* Workspace]
    const changed = yield* changedDependencies(origin.base, tree)
    const all = changed.length > 0 ? [] : yield* changedDependencies(yield* emptyTree(vault), tree)
    const wanted = [
      ...changed,
      ...all.filter(({ files }) => files.some((path) => isWithin(folderOf(path), origin.folder))),
    ]
    const lacking = changed.find(({ install }) => !install)
    if (lacking && criteria.setup === null)
      return {
        ran: [],
        failure: `Theseus has no way to install what ${listed(lacking.files)} asks for. Say so in your answer.`,
      }

    const checkout = yield* cleanCheckout(tree, true)
    const installs = wanted.flatMap(({ install }) =>
      install ? [{ ...install, command: install.update ?? install.command }] : [],
    )
    const ran = installs.map(nameOfInstall)
    for (const install of installs) {
      const failure = yield* runInstall(checkout, tree, "work", install)
      if (failure) return { ran, failure: `${failure.why}.\n${failure.output}` }
    }
    const shared = yield* fs.makeTempDirectoryScoped({ directory: checkout.state })
    const [patch, terms] = [quoted([join(shared, "patch")]), { bytes: 4000, folder: "", writable: [shared] }]
    yield* runIn(checkout, `git add --all && git diff --cached --binary HEAD > ${patch}; git reset --quiet`, terms)
    const unprepared = yield* runSetup(criteria, checkout, tree, "work")
    if (unprepared) return { ran, failure: `${unprepared.message}\n${unprepared.output}` }

    const applied = yield* runIn(clone, `[ ! -s ${patch} ] || git apply --whitespace=nowarn ${patch}`, terms)
    if (applied.code !== 0) return { ran, failure: `The lockfile could not be brought over.\n${applied.output}` }
    yield* moveInstalled(checkout, clone)
    const fetched = yield* fetchMissing(tree, "work")
    return {
      ran: [
        ...ran,
        ...(criteria.setup === null ? [] : [criteria.setup]),
        ...(fetched ? ["a download of the missing packages"] : []),
      ],
    }
  },
  Effect.scoped,
)
