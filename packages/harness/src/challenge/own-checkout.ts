import { isUtf8 } from "node:buffer"
import { lstatSync } from "node:fs"
import { join } from "node:path"
import { Array as Arr, Context, Effect, FileSystem, Option, Schema } from "effect"
import { dataIn, type Engine, Journal } from "#core"
import { prepare, withFiles } from "#proof"
import { Probe } from "#schemas"
import { cleanCheckout, newFilesIn, onFiles, serve, type Tree, takeServicePorts, WorkingCopy } from "#workspace"
import { halt } from "../bad-luck.js"
import type { Reviewing } from "../crew/reviewer.js"
import { inCapsule } from "../recording.js"
import { CurrentSpec } from "../spec.js"

const OwnFiles = Schema.Struct({ files: Probe.fields.files, leftOut: Schema.Array(Schema.String) })
type OwnFiles = typeof OwnFiles.Type

/** In bytes, and in files. A probe holds them all, and so does the mission's result. */
const [largest, most] = [100_000, 50]

/** The new files of the challenger whose thread this is, as of its last write. */
export const ownFiles: Effect.Effect<OwnFiles, never, Journal> = Journal.use(({ recall, thread }) =>
  Effect.map(recall("challenge.files"), (events) => {
    const own = events.filter((event) => event.thread === thread).slice(-1)
    return dataIn(own, "challenge.files", OwnFiles)[0] ?? { files: [], leftOut: [] }
  }),
)

/**
 * Gives the challenger a checkout of the work for as long as it runs. Its new files are recorded after each write, so
 * a resume on any machine puts them back.
 */
export const withOwnCheckout = (challenger: Reviewing, tree: Tree): Reviewing => ({
  ...challenger,
  // Its probes' trials need the same ports, so services last only for one command.
  act: Effect.fnUntraced(function* (...[call, invoke, tool]: Parameters<Reviewing["act"]>) {
    const serving = Effect.andThen(takeServicePorts, Effect.flatMap(WorkingCopy, serve))
    const checkout = tool.name === "shell" ? (yield* Effect.catch(serving, halt)).checkout : yield* WorkingCopy
    const shown = yield* Effect.provideService(challenger.act(call, invoke, tool), WorkingCopy, checkout)
    if (tool.meta.mutation === "write") yield* Effect.catch(recordFiles(tree), halt)
    return shown
  }, Effect.scoped),
  run: Effect.fnUntraced(function* (engine: Engine) {
    const { checkout, bySetup } = yield* Effect.catch(inCapsule(setUp(tree)), halt)
    return yield* challenger
      .run(engine)
      .pipe(Effect.provideService(WorkingCopy, checkout), Effect.provideService(BySetup, bySetup))
  }, Effect.scoped),
})

/** The new files that setup made. */
const BySetup = Context.Reference<ReadonlyArray<string>>("theseus/BySetup", { defaultValue: () => [] })

// The work's trial has shown that this succeeds. Where it does not, the challenger's commands will say so.
const setUp = Effect.fnUntraced(function* (tree: Tree) {
  const { files } = yield* ownFiles
  const withOwn = yield* withFiles(tree, files)
  const checkout = yield* cleanCheckout(withOwn, true)
  yield* prepare(yield* CurrentSpec, checkout, { tree: withOwn, stage: "review", installAs: tree })
  return { checkout, bySetup: yield* newFilesIn(checkout, withOwn) }
})

const recordFiles = Effect.fnUntraced(function* (tree: Tree) {
  const [fs, checkout] = [yield* FileSystem.FileSystem, yield* WorkingCopy]
  const paths = Arr.difference(yield* newFilesIn(checkout, tree), yield* BySetup)
  const found = yield* Effect.forEach(paths, (path) =>
    Effect.map(
      Effect.option(onFiles(() => lstatSync(join(checkout.path, path)))),
      Option.map((info) => ({ path, info })),
    ),
  )
  const files: Array<OwnFiles["files"][number]> = []
  let room = largest
  for (const { path, info } of Arr.getSomes(found).toSorted((a, b) => a.info.size - b.info.size)) {
    if (!info.isFile() || info.size > room || files.length === most) continue
    const bytes = yield* Effect.option(fs.readFile(join(checkout.path, path)))
    if (Option.isNone(bytes) || !isUtf8(bytes.value) || bytes.value.includes(0)) continue
    files.push({ path, text: Buffer.from(bytes.value).toString(), executable: (info.mode & 0o100) !== 0 })
    room -= info.size
  }
  const now = {
    files,
    leftOut: Arr.difference(
      paths,
      files.map(({ path }) => path),
    ).slice(0, most),
  }
  if (!Bun.deepEquals(now, yield* ownFiles)) yield* (yield* Journal).record("challenge.files", now)
})
