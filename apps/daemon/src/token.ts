import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto"
import { chmodSync } from "node:fs"
import { join } from "node:path"
import { Effect, Redacted } from "effect"
import { type Answer, type MissionsError, refuse } from "#harness"
import { readHomeFile, writeHomeFile } from "./home-file.js"

const pathIn = (home: string) => join(home, "token")

export const freshSecret = (): string => randomBytes(32).toString("base64url")

const stored = (home: string) => Effect.map(readHomeFile(pathIn(home)), (text) => text?.trim())

export const hasToken = (home: string): Answer<boolean> => Effect.map(stored(home), Boolean)

/** The home's token, made if there is none. */
export const ensureToken = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Redacted.Redacted, MissionsError> {
  if ((yield* stored(home)) === undefined) yield* writeHomeFile(pathIn(home), freshSecret(), { replace: false })
  const token = (yield* stored(home)) ?? ""
  if (!/^[!-~]{16,}$/.test(token)) {
    const message = `${pathIn(home)} holds no usable token. Run \`theseus token rotate\`.`
    return yield* refuse("config", message)
  }
  chmodSync(pathIn(home), 0o600)
  return Redacted.make(token)
})

export const rotateToken = (home: string): Answer<void> => writeHomeFile(pathIn(home), freshSecret())

export const authorization = (token: Redacted.Redacted): { readonly Authorization: string } => ({
  Authorization: `Bearer ${Redacted.value(token)}`,
})

/** What a browser holds in place of the token. Being derived from it, a pass outlives the daemon but not a rotation. */
export const passFor = (token: string): string => createHmac("sha256", token).update("dashboard").digest("base64url")

const digest = (text: string) => createHash("sha256").update(text).digest()

/** The file is read each time, so that a rotation holds at once. Digests are compared, since their lengths are equal. */
export const isAuthorized = (home: string, header = ""): Effect.Effect<boolean> => {
  const given = /^Bearer +(\S+)$/i.exec(header)?.[1] ?? ""
  return Effect.match(stored(home), {
    onSuccess: (token) => !!token && [token, passFor(token)].some((key) => timingSafeEqual(digest(given), digest(key))),
    onFailure: () => false,
  })
}
