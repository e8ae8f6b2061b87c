// The first trial of a base, kept for the next mission on it. Its failures are still confirmed afresh in each mission, and
// so are its passes before work is turned away for want of evidence.

import { delimiter, isAbsolute, join } from "node:path"
import { Clock, Effect, FileSystem, Option, Schema, Struct } from "effect"
import {
  commandEnvironment,
  exec,
  fetchedAt,
  isOnline,
  line,
  Machine,
  sharedRefs,
  type Task,
  type TaskGen,
  Workspace,
} from "#workspace"
import type { Criteria } from "./grading/criteria.js"
import { type CheckRun, nameOfTrial, Trial, type TrialSpec } from "./grading/facts.js"
import { type Recorder, record } from "./recorder.js"

/** In milliseconds. No key holds the date, or all that is installed on the machine. */
const longestKept = 24 * 3600e3

const Kept = Schema.fromJsonString(Trial)

/** Runs a trial, unless another mission has, and nothing that it could depend on has changed since. */
export const keptAcrossMissions = Effect.fnUntraced(function* <R>(
  criteria: Criteria,
  spec: TrialSpec,
  trial: Task<Trial, R>,
): TaskGen<Trial, R | Workspace | Recorder> {
  const [fs, workspace] = [yield* FileSystem.FileSystem, yield* Workspace]
  // Setup and installs have the network.
  const reachesOut =
    isOnline(workspace) || workspace.origin.forwards?.length || criteria.setup !== null || criteria.installed
  if (reachesOut || spec.commands.some(({ kind }) => kind === "measure")) return yield* trial

  if (spec.stage === "confirm") {
    const again = yield* trial
    // What was kept may have been the odd one out.
    if (again.runs.some(({ isSlow }) => isSlow)) yield* forgetUnlike(again, yield* fileFor(criteria, spec))
    return again
  }
  if (spec.stage !== "base") return yield* trial

  const [file, started] = [yield* fileFor(criteria, spec), yield* Clock.currentTimeMillis]
  const kept = yield* read(file)
  if (kept && (yield* isYoung(file, started)) && !(yield* hasChangedSince(file))) {
    yield* record("proof.note", { text: "The base's run is one that an earlier mission made in the last day." })
    return { runs: kept.runs.map((run) => ({ ...run, isKept: true })) }
  }
  const found = yield* trial
  const isWorthIt = found.runs.some(({ isSlow }) => isSlow) && found.runs.every(cameToItsTests)
  if (isWorthIt && !(yield* fs.exists(fetchedAt(workspace.directory)))) yield* Effect.ignore(keep(file, found, started))
  return found
})

/** Any other failure is one that the user may be mending at this moment, in a way that no key would show. */
const cameToItsTests = ({ code, report, lacks, cause }: CheckRun): boolean =>
  code !== null && !lacks && !cause && !report?.broken.length && (code === 0 || !!report?.failedNames.length)

const folder = Machine.useSync(({ home }) => join(home, "trials"))

const fileFor = Effect.fnUntraced(function* (criteria: Criteria, spec: TrialSpec) {
  const [fs, { origin, vault, sandbox }, { env }] = [yield* FileSystem.FileSystem, yield* Workspace, yield* Machine]
  const refs = yield* line(vault.git(["for-each-ref", "--format=%(refname) %(objectname)", ...sharedRefs]))
  const key = [
    nameOfTrial({ ...spec, repetition: 0 }),
    criteria.testReports,
    Struct.omit(origin, ["base", "given"]),
    // Of uncommitted work, each mission makes a commit of its own.
    yield* line(vault.git(["log", "-1", "--format=%P %s", origin.base])),
    refs.split("\n").filter((ref) => !ref.startsWith("refs/heads/theseus/")),
    yield* Effect.forEach([...(yield* inputs), ...(yield* programs)], (path) =>
      Effect.orElseSucceed(fs.realPath(path), () => ""),
    ),
    Object.entries(Struct.omit(commandEnvironment(env), ["_", "SHLVL"])).toSorted(),
    [sandbox.name, sandbox.overlays],
  ]
  return join(yield* folder, `${Bun.SHA256.hash(JSON.stringify(key), "hex")}.json`)
})

/** All that a checkout gets from outside git, and the code that reads its tests. */
const inputs = Workspace.useSync(({ origin }) => {
  const { root, carried, copied, submodules, hidden } = origin
  const { companions = [], mounts = [], siblings = [], interpreters = [], environments = [] } = origin
  const inside = [...carried, ...copied, ...submodules, ...companions].map((path) => join(root, path))
  return [
    ...inside,
    ...hidden,
    ...mounts,
    ...siblings,
    ...interpreters,
    ...environments.map(({ source }) => source),
    import.meta.dir,
  ]
})

const programs = Machine.useSync(({ env }) => (env.PATH ?? "").split(delimiter).filter(isAbsolute))

/** The file's own time is when its trial started. */
const hasChangedSince = Effect.fnUntraced(function* (file: string) {
  const anyNewer = (paths: ReadonlyArray<string>, ...depth: Array<string>) =>
    paths.length === 0
      ? Effect.succeed(false)
      : Effect.map(
          exec("find", ["-H", ...paths, ...depth, "-cnewer", file, "-print", "-quit"], { accept: "any" }),
          ({ stdout }) => stdout !== "",
        )
  return (yield* anyNewer(yield* programs, "-maxdepth", "1")) || (yield* anyNewer(yield* inputs))
})

const isYoung = (file: string, now: number) =>
  FileSystem.FileSystem.use((fs) => fs.stat(file)).pipe(
    Effect.map(({ mtime }) => Option.exists(mtime, (time) => Math.abs(now - time.getTime()) < longestKept)),
    Effect.orElseSucceed(() => false),
  )

const read = (file: string) =>
  FileSystem.FileSystem.use((fs) => fs.readFileString(file)).pipe(
    Effect.flatMap(Schema.decodeEffect(Kept)),
    Effect.orElseSucceed(() => undefined),
  )

const keep = Effect.fnUntraced(function* (file: string, trial: Trial, started: number) {
  const [fs, all] = [yield* FileSystem.FileSystem, yield* folder]
  yield* fs.makeDirectory(all, { recursive: true, mode: 0o700 })
  for (const name of yield* fs.readDirectory(all))
    if (!(yield* isYoung(join(all, name), started))) yield* fs.remove(join(all, name), { force: true })
  const draft = join(all, crypto.randomUUID())
  yield* fs.writeFileString(draft, Schema.encodeSync(Kept)(trial), { mode: 0o600 })
  // A file system's clock runs a little behind.
  yield* fs.utimes(draft, new Date(started - 20), new Date(started - 20))
  yield* fs.rename(draft, file)
})

const forgetUnlike = Effect.fnUntraced(function* ({ runs }: Trial, file: string) {
  const differs = (yield* read(file))?.runs.some(({ code }, index) => (code === 0) !== (runs[index]?.code === 0))
  if (differs) yield* (yield* FileSystem.FileSystem).remove(file, { force: true })
})
