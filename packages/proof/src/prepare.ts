import { basename, join } from "node:path"
import { Array as Arr, Effect, FileSystem } from "effect"
import type { Stage } from "#schemas"
import { folderOf, type Install, quoted, scriptsRunBy, Toolchains } from "#toolchains"
import { listed } from "#wording"
import {
  type Checkout,
  type Commit,
  fault,
  isOnline,
  type RunOptions,
  runIn,
  type Task,
  type TaskGen,
  type Tree,
  Workspace,
} from "#workspace"
import { changedDependencies, withBaseSettings } from "./dependencies.js"
import { withBaseTooling } from "./fetch.js"
import type { Criteria } from "./grading/criteria.js"
import type { TrialSpec, Unprepared } from "./grading/facts.js"
import { obstacleIn } from "./grading/obstacles.js"
import { type Recorder, record } from "./recorder.js"

type Preparing = TaskGen<Unprepared | undefined, Workspace | Recorder>

/** Makes a checkout of `tree` ready: the installs that `installAs` calls for, and then setup. Returns why it could not. */
export const prepare = Effect.fnUntraced(function* (
  criteria: Criteria,
  checkout: Checkout,
  { tree, stage, installAs = tree }: Pick<TrialSpec, "tree" | "stage" | "installAs">,
): Preparing {
  let stale: Unprepared | undefined
  const { origin } = yield* Workspace
  const changed = yield* changedDependencies(origin.base, installAs)
  const unsure = criteria.installed ? yield* changedDependencies(criteria.installed, installAs) : []
  for (const one of Arr.dedupeWith([...changed, ...unsure], (a, b) => Bun.deepEquals(a.install, b.install))) {
    const { files, install } = one
    const failure = install
      ? yield* runInstall(checkout, tree, stage, install)
      : { why: "there is no environment of the project's own to install them in", output: "" }
    // With the base's dependencies, it makes do with what the user has. The base's failure is then doubted.
    if (!failure || !changed.includes(one) || criteria.makesDo) continue
    const message = `The dependencies changed (${listed(files)}) and could not be installed: ${failure.why}.`
    stale = { kind: "dependencies", message: `${message} Pass a --setup that installs them.`, output: failure.output }
  }
  const started = stale && criteria.setup !== null ? yield* markTime(checkout) : undefined
  const setUp = yield* runSetup(criteria, checkout, tree, stage)
  // A setup that only builds would leave the old dependencies to pass the checks.
  return !setUp && started && (yield* wroteDependencies(checkout, started)) ? undefined : (stale ?? setUp)
})

export const runInstall = Effect.fnUntraced(function* (
  checkout: Checkout,
  tree: Tree,
  stage: Stage,
  { command, offline, folder, fetches }: Install,
): TaskGen<StepFailure | undefined, Workspace | Recorder> {
  const { origin } = yield* Workspace
  const online = runStep(checkout, stage, command, { folder, network: true, purpose: fetches ? "fetches" : undefined })
  const failure =
    command === "true" ? undefined : yield* having(checkout, [yield* withBaseSettings(tree), tree], online)
  return (
    failure ?? (offline ? yield* runStep(checkout, stage, offline, { folder, network: origin.network }) : undefined)
  )
})

/** It has the network only while the scripts that it runs are the base's. */
export const runSetup = Effect.fnUntraced(function* (
  { setup }: Pick<Criteria, "setup">,
  checkout: Checkout,
  tree: Tree,
  stage: Stage,
): Preparing {
  const workspace = yield* Workspace
  const { origin, vault } = workspace
  yield* repairCompanions(checkout, stage)
  if (setup === null) return undefined
  const run = (network: boolean) => runStep(checkout, stage, setup, { network })
  const edited = isOnline(workspace) ? [] : yield* editedScripts(setup, tree)
  if (edited.length > 0) yield* having(checkout, [yield* vault.treeOf(origin.base), tree], run(true))
  const failure = yield* run(edited.length === 0)
  if (!failure) return undefined
  const offline = edited.length > 0 ? ` It had no network, since the work changes ${listed(edited)}.` : ""
  return offline && obstacleIn(failure.output) === "download"
    ? {
        kind: "dependencies",
        message: `Setup could not download what it wants.${offline} Read that, and if you trust it, pass --network.`,
        output: failure.output,
      }
    : { kind: "setup", message: `Setup failed: ${failure.why}.${offline}`, output: failure.output }
})

/** What a tree has changed of all that a command runs. */
const editedScripts = Effect.fnUntraced(function* (command: string, tree: Tree) {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const changed = (yield* vault.changes(origin.base, tree)).map(({ path }) => path)
  if (changed.length === 0) return []
  const scriptsIn = (one: Tree | Commit) =>
    Effect.flatMap(vault.files(one), (files) => scriptsRunBy({ command, folder: origin.folder }, files))
  const [was, is] = [yield* scriptsIn(origin.base), yield* scriptsIn(tree)]
  const settings = (yield* vault.changes(yield* withBaseSettings(tree), tree)).map(({ path }) => path)
  // A build file is a program, and which of them a tool will load cannot be seen.
  const builds = (yield* vault.changes(yield* withBaseTooling(tree), tree))
    .map(({ path }) => path)
    .filter((path) => kindOf(path, origin.folder).build || /(^|\/)(Gemfile|setup\.py)$/.test(path))
  const files = changed.filter(
    (path) => was.found.has(path) || is.found.has(path) || [...settings, ...builds].includes(path),
  )
  return files.length > 0 || Bun.deepEquals(was.commands, is.commands) ? files : ["the commands that it runs"]
})

/** Runs something with another tree's files in a checkout, and puts its own back. Files that git lacks stay. */
const having = Effect.fnUntraced(function* <A, R>(
  checkout: Checkout,
  [other, own]: readonly [Tree, Tree],
  work: Task<A, R>,
) {
  if (other === own) return yield* work
  const turnTo = (tree: Tree) =>
    Effect.filterOrFail(
      runIn(checkout, `git read-tree --reset -u ${tree}`, { bytes: 1000, folder: "" }),
      ({ code }) => code === 0,
      ({ output }) => fault("git", `git failed in a checkout: ${output}`),
    )
  return yield* turnTo(other).pipe(Effect.andThen(work), Effect.tap(turnTo(own)))
})

/** If one cannot be mended, the checks will say so. */
const repairCompanions = Effect.fnUntraced(function* (checkout: Checkout, stage: Stage) {
  const [{ origin, sandbox }, { languages }] = [yield* Workspace, yield* Toolchains]
  for (const path of sandbox.relocates ? [] : (origin.companions ?? [])) {
    for (const command of languages.flatMap(({ companions }) => companions?.repairs?.[basename(path)] ?? []))
      yield* runStep(checkout, stage, command, { folder: folderOf(path) })
  }
})

export interface StepFailure {
  readonly why: string
  readonly output: string
}

const runStep = Effect.fnUntraced(function* (
  checkout: Checkout,
  stage: Stage,
  command: string,
  options: Pick<RunOptions, "folder" | "network" | "purpose">,
) {
  yield* record("proof.command", { stage, command })
  const { code, output } = yield* runIn(checkout, command, { bytes: 8000, ...options })
  if (code === 0) return undefined
  return {
    why: `\`${command}\` ${code === null ? "ran out of time" : `exited with code ${code}`}`,
    output: output.trimEnd(),
  }
})

const markTime = Effect.fnUntraced(function* (checkout: Checkout) {
  const marker = join(checkout.path, ".git/before-setup")
  yield* (yield* FileSystem.FileSystem).writeFileString(marker, "")
  return ".git/before-setup"
})

/** True too when nothing was carried, since then nothing stale is there. */
const wroteDependencies = Effect.fnUntraced(function* (checkout: Checkout, marker: string) {
  const { origin } = yield* Workspace
  if (origin.carried.length === 0) return true
  const folders = quoted(origin.carried.map((path) => `./${path}`))
  const caches = "\\( -name .cache -o -name '.vite*' -o -name .tmp -o -name __pycache__ \\) -prune"
  const command = `find ${folders} ${caches} -o ! -type d -cnewer ${marker} -print -quit 2>/dev/null`
  return (yield* runIn(checkout, command, { bytes: 1000, folder: "" })).output !== ""
})
