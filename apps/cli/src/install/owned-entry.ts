import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { dirname } from "node:path"
import { isDeepStrictEqual as same } from "node:util"
import { Effect, Result } from "effect"
import { refuse } from "#harness"
import { onFile } from "../../../daemon/src/home-file.js"
import { type Claim, readClaims, writeClaim } from "./manifest.js"
import type { Finding, SetupStep } from "./plan.js"
import { type Slot, wholeFile } from "./slots.js"

interface OwnedEntry {
  readonly name: string
  readonly path: string
  readonly slot: Slot
  readonly value: unknown
  /** For a file that has to be made. */
  readonly mode?: number
}

/** Theseus's entry in a file that may be somebody else's. It is changed or removed only while it is as Theseus wrote it. */
export const ownedEntry = (home: string, { name, path, slot, value, mode = 0o600 }: OwnedEntry): SetupStep => {
  const survey = Effect.gen(function* () {
    const bytes = yield* onFile(path, () => (existsSync(path) ? readFileSync(path) : Buffer.alloc(0)))
    const text = bytes.toString()
    const read = bytes.equals(Buffer.from(text)) ? slot.read(text) : Result.fail("it is not UTF-8")
    const claim: Claim | undefined = (yield* readClaims(home))[path]
    const entry = Result.getOrUndefined(read)?.entry
    return { text, read, claim, entry, ours: claim?.versions.find((version) => same(version.value, entry)) }
  })

  /** Whether `edited` says all that `text` does, with `entry` for Theseus's. */
  const differsOnlyBy = (entry: unknown, text: string, edited: string) =>
    same(
      slot.read(edited),
      Result.map(slot.read(text), ({ rest }) => ({ entry, rest })),
    )

  const unsafe = refuse("config", `${path} is laid out so that it cannot be edited safely. Edit it by hand.`)

  const without = Effect.fnUntraced(function* (text: string, inserted: string) {
    const candidates = [text.replace(inserted, ""), slot.remove(text, inserted)]
    return candidates.find((edited) => differsOnlyBy(undefined, text, edited)) ?? (yield* unsafe)
  })

  const look = Effect.map(survey, ({ read, entry, ours }): Finding => {
    if (Result.isFailure(read)) return { state: "conflict", detail: `${path} is left alone, since ${read.failure}.` }
    if (entry === undefined) return { state: "absent", detail: path }
    // An entry that is right but unclaimed, as after the manifest was lost, is claimed again.
    if (same(entry, value)) return { state: ours ? "present" : "stale", detail: path }
    if (ours) return { state: "stale", detail: path }
    return {
      state: "conflict",
      detail: `What ${path} says of Theseus is yours, and is left alone. To hand it back, remove it there and run this again.`,
    }
  })

  const apply = Effect.gen(function* () {
    const { text, claim, entry, ours } = yield* survey
    const bare =
      entry === undefined ? text : yield* without(text, ours?.inserted ?? slot.insertion(text, value).inserted)
    const { at, inserted } = slot.insertion(bare, value)
    const edited = bare.slice(0, at) + inserted + bare.slice(at)
    if (!differsOnlyBy(value, text, edited)) return yield* unsafe

    const created = [...new Set([...missingFrom(path), ...(claim?.created ?? [])])]
    yield* writeClaim(home, path, { step: name, versions: [{ value, inserted }, ...(ours ? [ours] : [])], created })
    yield* replaceFile(path, edited, mode)
  })

  const undo = Effect.gen(function* () {
    const { text, claim, ours } = yield* survey
    const edited = yield* without(text, ours?.inserted ?? "")
    const [file, ...folders] = claim?.created ?? []
    if (slot === wholeFile || (file === path && /^\s*(\{\s*\})?\s*$/.test(edited))) {
      yield* onFile(path, () => rmSync(path))
      // One that has gained other files stays.
      for (const folder of folders) yield* Effect.ignore(onFile(folder, () => rmdirSync(folder)))
    } else {
      yield* replaceFile(path, edited, mode)
    }
    yield* writeClaim(home, path, undefined)
  })

  return { name, look, apply, undo }
}

/** The path and those of its folders that do not exist, innermost first. */
const missingFrom = (path: string): ReadonlyArray<string> =>
  existsSync(path) ? [] : [path, ...missingFrom(dirname(path))]

/** All at once, through any link, and keeping the mode. */
const replaceFile = (path: string, text: string, mode: number) =>
  onFile(path, () => {
    mkdirSync(dirname(path), { recursive: true })
    const target = existsSync(path) ? realpathSync(path) : path
    const draft = `${target}.theseus-draft`
    rmSync(draft, { force: true })
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    chmodSync(draft, statSync(target, { throwIfNoEntry: false })?.mode ?? mode)
    renameSync(draft, target)
  })
