import { join } from "node:path"
import { Effect, Schema } from "effect"
import { type Answer, type MissionsError, refuse } from "#harness"
import { readHomeFile, writeHomeFile } from "../../../daemon/src/home-file.js"

/**
 * What the install owns in one file. It is written before the file is, so it doubles as the log of intents: after a
 * kill, whichever of `versions` the file holds is known to be Theseus's.
 */
const Claim = Schema.Struct({
  step: Schema.String,
  /** Each is an entry's value, and the very text that was inserted for it. */
  versions: Schema.Array(Schema.Struct({ value: Schema.Unknown, inserted: Schema.String })),
  /** The file, and the folders above it, if they had to be made. */
  created: Schema.Array(Schema.String),
})

export type Claim = typeof Claim.Type

const Manifest = Schema.fromJsonString(
  Schema.Struct({ format: Schema.Literal(1), claims: Schema.Record(Schema.String, Claim) }),
)

const pathIn = (home: string) => join(home, "install.json")

/** By the path of the file. */
export const readClaims = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Readonly<Record<string, Claim>>, MissionsError> {
  const text = yield* readHomeFile(pathIn(home))
  if (text === undefined) return {}
  const message = `${pathIn(home)} is damaged, or is from a newer Theseus. Upgrade, or delete it and run \`theseus setup\`.`
  return (yield* Effect.mapError(Schema.decodeEffect(Manifest)(text), () => refuse("config", message))).claims
})

export const writeClaim = (home: string, path: string, claim: Claim | undefined): Answer<void> =>
  Effect.flatMap(readClaims(home), (claims) =>
    writeHomeFile(pathIn(home), `${JSON.stringify({ format: 1, claims: { ...claims, [path]: claim } }, null, 2)}\n`),
  )
