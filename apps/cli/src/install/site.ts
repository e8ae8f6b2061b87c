import { homedir } from "node:os"
import { join } from "node:path"
import { Effect } from "effect"
import { Missions, type MissionsError, refuse } from "#harness"
import { configuredPort, defaultPort, findDaemon } from "../../../daemon/src/instance.js"

/** Where an install goes. */
export interface Site {
  readonly home: string
  readonly userHome: string
  readonly port: number
  readonly env: Readonly<Record<string, string | undefined>>
  readonly platform: string
}

/** Hosts and the service call Theseus by this path, so an upgrade changes no file but this. */
export const commandOf = ({ home }: Site): string => join(home, "bin/theseus")

export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

export const findSite: Effect.Effect<Site, MissionsError, Missions> = Effect.gen(function* () {
  const { home } = yield* Missions
  const { env, platform } = process
  const port = (yield* configuredPort(home)) ?? (yield* findDaemon(home))?.port ?? defaultPort
  if (port === 0) return yield* refuse("config", "Hosts need a fixed port, so THESEUS_PORT cannot be 0.")
  return { home, userHome: env.HOME ?? homedir(), port, env, platform }
})
