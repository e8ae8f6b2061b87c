import { Effect } from "effect"
import { languages } from "../languages/index.js"
import type { MixedFiles } from "../languages/language.js"
import type { Steps } from "../machine.js"
import { matcher, userGlobs } from "../paths.js"
import type { Change, Entry } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { scriptsRunBy } from "./scripts.js"

/** The work, split into source and what measures it. */
export interface Split {
  /** The delivered tree with the base's yardstick put back, and the files that this touched. */
  readonly restored: string
  readonly yardstickFiles: ReadonlyArray<string>
  /** The base's source with the agent's tests. */
  readonly testsOnBase: string
  /** Changed files of the base that would be put back, but for `--allow-edit`. */
  readonly allowed: ReadonlyArray<Change>
}

const isTest = matcher(languages.flatMap(({ tests = [] }) => tests))
const isConfiguration = matcher(languages.flatMap(({ configuration = [] }) => configuration))
const mixedKinds = languages
  .flatMap(({ mixed = [] }) => mixed)
  .map((kind) => ({ ...kind, matches: matcher(kind.globs) }))

export const splitWork = Effect.fnUntraced(function* (
  tree: string,
  changes: ReadonlyArray<Change>,
): Steps<Split, Workspace> {
  const { spec, vault } = yield* Workspace
  const commands = [...spec.check, ...spec.holdout, ...(spec.setup === null ? [] : [spec.setup])]
  const scripts = yield* scriptsRunBy(
    commands.map((command) => ({ command, folder: spec.folder })),
    yield* vault.files(spec.base),
  )
  const isProtected = matcher(userGlobs(spec.protect, spec.folder))
  const isAllowed = matcher(userGlobs(spec.allowEdit, spec.folder))

  /** `source`, with the yardstick parts of `other`. */
  const graft = Effect.fnUntraced(function* (kind: MixedFiles, source: Entry | undefined, other: Entry | undefined) {
    const text = yield* vault.read(source)
    const grafted = kind.graft(text, yield* vault.read(other))
    return grafted === text ? source : { mode: source?.mode ?? "100644", id: yield* vault.write(grafted) }
  })

  const putBack: Array<readonly [string, Entry | undefined]> = []
  const tests: Array<readonly [string, Entry | undefined]> = []
  const allowed: Array<Change> = []
  for (const change of changes) {
    const { path, before, after } = change
    const inTests = isTest(fromFolder(path, spec.folder))
    // A link holds no text to graft, so it counts whole.
    const linked = before?.mode === "120000" || after?.mode === "120000"
    const mixed = mixedKinds.find(({ matches }) => matches(path))

    let measuring: Entry | undefined
    if (isProtected(path) || scripts.has(path) || (inTests && before) || (mixed && linked)) measuring = before
    else if (mixed)
      measuring = after ? yield* graft(mixed, after, before) : (yield* graft(mixed, after, before)) && before
    else measuring = isConfiguration(path) ? before : after

    if (measuring?.id !== after?.id || measuring?.mode !== after?.mode) {
      if (isAllowed(path)) allowed.push(change)
      else putBack.push([path, measuring])
    }
    if (inTests) tests.push([path, after])
    else if (mixed?.holds === "tests" && before && after) tests.push([path, yield* graft(mixed, before, after)])
  }
  return {
    restored: yield* vault.amend(tree, putBack),
    yardstickFiles: putBack.map(([path]) => path),
    testsOnBase: yield* vault.amend(spec.base, tests),
    allowed,
  }
})

/** A project that lives under somebody's `tests/` folder is not all tests. */
const fromFolder = (path: string, folder: string) =>
  path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path
