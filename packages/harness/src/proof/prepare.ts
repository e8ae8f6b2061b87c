import { join } from "node:path"
import { Effect, FileSystem } from "effect"
import { CommandLine } from "effect/process"
import { languages } from "../languages/index.js"
import type { Invocation } from "../languages/language.js"
import { folderOf } from "../languages/paths.js"
import type { Steps } from "../machine.js"
import { matcher } from "../paths.js"
import { listed } from "../text.js"
import { type Checkout, runIn } from "../workspace/checkout.js"
import { Workspace } from "../workspace/workspace.js"
import { type Recorder, record, type Stage } from "./recorder.js"

export interface Unprepared {
  readonly kind: "setup" | "dependencies"
  readonly message: string
  readonly output: string
}

type Preparing = Steps<Unprepared | undefined, Workspace | Recorder>

/** Runs the installs that `tree` calls for, and then setup. Returns why it could not. */
export const prepare = Effect.fnUntraced(function* (checkout: Checkout, tree: string, stage: Stage): Preparing {
  const { spec } = yield* Workspace
  let stale: Unprepared | undefined
  for (const { files, install } of yield* changedDependencies(tree)) {
    const failure = install
      ? yield* runNetworked(checkout, stage, install)
      : { why: "no lockfile to install from", output: "" }
    if (!failure) continue
    const message = `The dependencies changed (${listed(files)}) and could not be installed: ${failure.why}.`
    stale = { kind: "dependencies", message: `${message} Pass a --setup that installs them.`, output: failure.output }
  }
  if (spec.setup === null) return stale

  const started = stale && (yield* markTime(checkout))
  const setUp = yield* runSetup(checkout, stage)
  // A setup that only builds would leave the old dependencies to pass the checks.
  const installed = !setUp && (started === undefined || (yield* wroteDependencies(checkout, started)))
  return installed ? undefined : (stale ?? setUp)
})

export const runSetup = Effect.fnUntraced(function* (checkout: Checkout, stage: Stage): Preparing {
  const { setup, folder } = (yield* Workspace).spec
  const failure = setup === null ? undefined : yield* runNetworked(checkout, stage, { command: setup, folder })
  return failure && { kind: "setup", message: `Setup failed: ${failure.why}.`, output: failure.output }
})

const runNetworked = Effect.fnUntraced(function* (checkout: Checkout, stage: Stage, { command, folder }: Invocation) {
  const { spec } = yield* Workspace
  yield* record("proof.command", { stage, command })
  const { code, output } = yield* runIn(checkout, command, {
    timeout: spec.checkTimeoutMillis,
    bytes: 8000,
    folder,
    network: true,
  })
  if (code === 0) return undefined
  return {
    why: `\`${command}\` ${code === null ? "ran out of time" : `exited with code ${code}`}`,
    output: output.trimEnd(),
  }
})

interface Changed {
  readonly files: ReadonlyArray<string>
  readonly install: Invocation | undefined
}

/** The manifests and lockfiles that ask for other dependencies than the base's, by the install that covers them. */
export const changedDependencies = Effect.fnUntraced(function* (
  tree: string,
): Steps<ReadonlyArray<Changed>, Workspace> {
  const { spec, vault } = yield* Workspace
  const changes = yield* vault.changes(spec.base, tree)
  const found = new Map<string, Changed>()
  for (const { dependencies } of languages) {
    const declares = matcher(dependencies?.globs ?? [])
    for (const { path, before, after } of changes) {
      // A manifest among the tests is a fixture.
      if (!dependencies || !declares(path) || isFixture(path.slice(spec.folder.length))) continue
      const [was, is] = [yield* vault.read(before), yield* vault.read(after)]
      if (dependencies.fingerprint(path, was) === dependencies.fingerprint(path, is)) continue
      const install = yield* dependencies.install(folderOf(path), yield* vault.files(tree), spec.carried)
      const key = JSON.stringify(install ?? null)
      found.set(key, { files: [...(found.get(key)?.files ?? []), path], install })
    }
  }
  return [...found.values()]
})

const isFixture = (path: string) => /(^|\/)(testdata|_*fixtures?_*)\//.test(path)

const markTime = Effect.fnUntraced(function* (checkout: Checkout) {
  const marker = join(checkout.path, ".git/before-setup")
  yield* (yield* FileSystem.FileSystem).writeFileString(marker, "")
  return ".git/before-setup"
})

/** True too when nothing was carried, since then nothing stale is there. */
const wroteDependencies = Effect.fnUntraced(function* (checkout: Checkout, marker: string) {
  const { spec } = yield* Workspace
  if (spec.carried.length === 0) return true
  const folders = yield* Effect.orDie(Effect.fromResult(CommandLine.join(spec.carried.map((path) => `./${path}`))))
  const caches = "\\( -name .cache -o -name '.vite*' -o -name .tmp -o -name __pycache__ \\) -prune"
  const command = `find ${folders} ${caches} -o ! -type d -cnewer ${marker} -print -quit 2>/dev/null`
  return (yield* runIn(checkout, command, { timeout: spec.checkTimeoutMillis, bytes: 1000, folder: "" })).output !== ""
})
