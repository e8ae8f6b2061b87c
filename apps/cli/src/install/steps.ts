import { cpSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { Missions, type MissionsError, refuse } from "#harness"
import { isOver } from "#schemas"
import { counted } from "#wording"
import { version } from "../../../daemon/src/about.js"
import { onFile } from "../../../daemon/src/home-file.js"
import { findDaemon, hasDaemon, portFile } from "../../../daemon/src/instance.js"
import { launcher, stopDaemon, urlOf } from "../../../daemon/src/lifecycle.js"
import { ensureToken, hasToken } from "../../../daemon/src/token.js"
import { type HostName, hostNames, type Part } from "./choices.js"
import { hostFile, hostStep, isInstalled } from "./hosts.js"
import { readClaims } from "./manifest.js"
import { ownedEntry } from "./owned-entry.js"
import type { Finding, SetupStep } from "./plan.js"
import { runProgram, serviceStep } from "./service.js"
import { commandOf, quoted, type Site } from "./site.js"
import { wholeFile } from "./slots.js"

type SetupSteps<R = never> = Effect.fn.Return<ReadonlyArray<SetupStep>, MissionsError, R>

const found = (present: boolean, detail: string): Finding => ({ state: present ? "present" : "absent", detail })

const remove = (...paths: ReadonlyArray<string>) =>
  Effect.forEach(paths, (path) => onFile(path, () => rmSync(path, { recursive: true, force: true })), { discard: true })

/** It holds missions, configuration and keys, so it is never undone. */
const homeStep = ({ home }: Site): SetupStep => ({
  name: "home",
  look: Effect.sync(() => found(existsSync(home), home)),
  apply: onFile(home, () => void mkdirSync(home, { recursive: true, mode: 0o700 })),
  undo: Effect.void,
})

const tokenStep = ({ home }: Site): SetupStep => ({
  name: "token",
  look: Effect.map(hasToken(home), (present) => found(present, join(home, "token"))),
  apply: Effect.asVoid(ensureToken(home)),
  undo: remove(join(home, "token")),
})

/** npx may empty its cache at any time, so a Theseus that runs from there is copied to somewhere that lasts. */
const npxCache = /^.*\/_npx\/[^/]+(?=\/node_modules\/)/.exec(launcher)?.[0]

const keptAt = ({ home }: Site) => join(home, "runtime", version)

const lastingLauncher = (site: Site) => (npxCache ? join(keptAt(site), launcher.slice(npxCache.length)) : launcher)

const runtimeStep = (site: Site, folder = keptAt(site)): SetupStep => ({
  name: "runtime",
  look: Effect.sync(() => found(existsSync(folder), folder)),
  apply: onFile(folder, () => {
    rmSync(`${folder}.partial`, { recursive: true, force: true })
    cpSync(npxCache ?? "", `${folder}.partial`, { recursive: true, verbatimSymlinks: true })
    renameSync(`${folder}.partial`, folder)
  }),
  undo: remove(folder),
})

const commandStep = (site: Site): SetupStep => {
  const value = `#!/bin/sh
# Written by \`theseus setup\`. Hosts, the service and the plugin call Theseus by this path.
export THESEUS_HOME=${quoted(site.home)}
unset THESEUS_PORT
exec ${quoted(lastingLauncher(site))} "$@"
`
  return ownedEntry(site.home, { name: "command", path: commandOf(site), slot: wholeFile, value, mode: 0o700 })
}

/** So that a daemon listens where the hosts look for it, whoever starts it. */
const portStep = ({ home, port }: Site): SetupStep =>
  ownedEntry(home, { name: "port", path: portFile(home), slot: wholeFile, value: `${port}\n` })

const daemonStep = (site: Site): SetupStep => {
  const stop = Effect.asVoid(stopDaemon(site.home))
  const isCurrent = Effect.map(
    findDaemon(site.home),
    (running) => running && running.version === version && running.port === site.port,
  )
  return {
    name: "daemon",
    look: Effect.map(isCurrent, (current) =>
      current === false ? { state: "stale", detail: urlOf(site) } : found(current === true, urlOf(site)),
    ),
    apply: Effect.gen(function* () {
      if ((yield* isCurrent) === false) yield* stop
      yield* runProgram({ ...site, env: { ...site.env, THESEUS_HOME: site.home, THESEUS_PORT: String(site.port) } }, [
        lastingLauncher(site),
        "daemon",
        "start",
      ])
    }),
    undo: stop,
  }
}

interface HostChoice {
  /** With none, every host that is found. */
  readonly hosts: ReadonlyArray<HostName>
  /** The folder whose project gets the entries, in place of the user's own configuration. */
  readonly project?: string | undefined
}

export const setupSteps = Effect.fnUntraced(function* (site: Site, { hosts, project }: HostChoice): SetupSteps {
  const entries = (hosts.length > 0 ? [...new Set(hosts)] : hostNames).map((name) => {
    const step = hostStep(site, name, hostFile(site, name, project))
    const missing = Effect.succeed<Finding>({ state: "unavailable", detail: "It is not installed." })
    return hosts.length > 0 || isInstalled(site, name) ? step : { ...step, look: missing }
  })
  const runtime = npxCache ? [runtimeStep(site)] : []
  return [
    homeStep(site),
    tokenStep(site),
    ...runtime,
    commandStep(site),
    portStep(site),
    yield* serviceStep(site),
    daemonStep(site),
    ...entries,
  ]
})

/** Every host entry that a setup has written, for the user or for any project. */
export const claimedEntries = Effect.fnUntraced(function* (
  site: Site,
  hosts: ReadonlyArray<HostName> = [],
): SetupSteps {
  return Object.entries(yield* readClaims(site.home)).flatMap(([path, { step }]) =>
    (hosts.length > 0 ? hosts : hostNames).filter((name) => name === step).map((name) => hostStep(site, name, path)),
  )
})

export const partSteps = Effect.fnUntraced(function* (
  site: Site,
  part: Part,
  hosts: ReadonlyArray<HostName>,
): SetupSteps {
  if (part === "hosts") return yield* claimedEntries(site, hosts)
  if (part === "runtime") return [{ ...runtimeStep(site, join(site.home, "runtime")), isReliedOn: true }]
  if (part === "command") return [commandStep(site), portStep(site)].map((step) => ({ ...step, isReliedOn: true }))
  if (part === "service") return [yield* serviceStep(site)]
  return [{ daemon: daemonStep, token: tokenStep }[part](site)]
})

/** What no setup made, and so is only ever deleted, and only by name. */
const deletion = (name: string, look: SetupStep["look"], undo: SetupStep["undo"]): SetupStep => ({
  name,
  look,
  apply: Effect.void,
  undo,
})

export const repositoryFiles = ({ home }: Site, folder: string): SetupStep => {
  const path = join(folder, ".theseus")
  // Settled now, since the steps before this one remove what marks a home.
  const isOwnHome = existsSync(path) && existsSync(home) && realpathSync(path) === realpathSync(home)
  const isHome = isOwnHome || ["theseus.db", "token", "keys.env"].some((name) => existsSync(join(path, name)))
  const look = Effect.sync((): Finding => {
    if (isHome) return { state: "conflict", detail: `${path} is a THESEUS_HOME, and is left alone.` }
    return found(existsSync(path), `${path}, with its configuration and whatever else it holds`)
  })
  return deletion("repository", look, remove(path))
}

export const missionFiles = Effect.fnUntraced(function* ({ home }: Site): Effect.fn.Return<SetupStep, never, Missions> {
  const missions = yield* Missions
  const store = join(home, "theseus.db")
  const look = Effect.gen(function* (): Effect.fn.Return<Finding, MissionsError> {
    if (!existsSync(store)) return found(false, store)
    const all = yield* missions.list()
    const undelivered = all.filter((mission) => !isOver(mission)).length
    const loss = undelivered > 0 ? `, with the work of ${undelivered} not ended` : ""
    return found(
      true,
      `The logs and clones of ${counted(all.length, "mission")} in ${home}${loss}. Branches in your repositories stay.`,
    )
  })
  const undo = Effect.gen(function* () {
    if ((yield* hasDaemon(home)) || (yield* missions.list()).some(({ status }) => status === "running"))
      return yield* refuse("state", "The daemon or a mission is running. Stop it first.")
    // Overlays leave folders that their owner may not enter.
    Bun.spawnSync(["chmod", "-R", "u+rwX", join(home, "missions")])
    yield* remove(
      ...["missions", "queue.json", "theseus.db-owners", "theseus.db-wal", "theseus.db-shm"].map((name) =>
        join(home, name),
      ),
      store,
    )
  })
  return deletion("missions", look, undo)
})
