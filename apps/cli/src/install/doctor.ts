import { existsSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { apiClient } from "#api"
import { type Answer, Missions, type MissionsError, type ModelTrial, missionsLayer, refuse } from "#harness"
import type { WorkerInfo } from "../../../../packages/cluster/src/members.js"
import { version } from "../../../daemon/src/about.js"
import { hasDaemon } from "../../../daemon/src/instance.js"
import { healthyDaemon, incompatibility, urlOf } from "../../../daemon/src/lifecycle.js"
import { workers } from "../../../daemon/src/pool.js"
import { ensureToken, hasToken } from "../../../daemon/src/token.js"
import { type Outcome, preview } from "./plan.js"
import { runProgram } from "./service.js"
import { commandOf, type Site } from "./site.js"
import { claimedEntries, setupSteps } from "./steps.js"

export interface Check {
  readonly name: string
  /** Only `fail` stops Theseus from working. */
  readonly status: "ok" | "warn" | "fail"
  /** With the remedy, where one is needed. */
  readonly detail: string
}

type Verdict = Omit<Check, "name">

const ok = (detail: string): Verdict => ({ status: "ok", detail })
const warn = (detail: string): Verdict => ({ status: "warn", detail })
const fail = (message: string) => refuse("state", message)

/** Changes nothing. Unless it is `offline`, it calls the model once. */
export const diagnose = Effect.fnUntraced(function* (
  site: Site,
  { offline }: { readonly offline: boolean },
): Effect.fn.Return<ReadonlyArray<Check>, MissionsError, Missions> {
  const missions = yield* Missions
  const { home } = site
  const instance = yield* healthyDaemon(home)

  const git = runProgram(site, ["git", "--version"]).pipe(
    Effect.mapError(() => fail("git is not on PATH. Install it.")),
    Effect.map((said) =>
      Bun.semver.satisfies(/\d+\.\d+\.\d+/.exec(said)?.[0] ?? "", ">=2.38")
        ? ok(said)
        : warn(`${said}. Upgrade to 2.38 for \`theseus apply\`.`),
    ),
  )
  const sandbox = Effect.gen(function* () {
    if ((yield* missions.sandbox) === "off") return warn("Turned off in config.yaml, so commands run as you.")
    if ((yield* missions.sandbox) !== "bubblewrap") return ok(yield* missions.sandbox)
    const said = (yield* runProgram(site, ["bwrap", "--version"])).trim()
    return Bun.semver.satisfies(said.split(" ")[1] ?? "", "<0.12.0")
      ? warn(
          `${said} follows links while it mounts (CVE-2026-87766). Theseus removes those that it finds. Upgrade to 0.12.`,
        )
      : ok(said)
  })
  const store = Effect.gen(function* () {
    const [shared, file] = [yield* missions.database, join(home, "theseus.db")]
    if (!shared && !existsSync(file)) return ok("No missions yet.")
    return yield* Effect.as(missions.list({ limit: 1 }), ok(shared ? "PostgreSQL, by THESEUS_DATABASE_URL" : file))
  })
  const pool = (yield* Effect.orElseSucceed(missions.database, () => undefined)) && {
    workers: Effect.map(Effect.provideService(workers, Missions, missions), describeWorkers),
  }

  const daemon = Effect.gen(function* () {
    if (!instance && (yield* hasDaemon(home))) return yield* fail("It does not answer. Run `theseus daemon stop`.")
    if (!instance && !(yield* isFree(site.port)))
      return yield* fail(
        `Another program has port ${site.port}. Run \`theseus setup\` with THESEUS_PORT set to a free one.`,
      )
    if (!instance) return warn("Not running. A host starts it, or run `theseus daemon start`.")
    const problem = incompatibility(instance)
    if (problem) return yield* fail(problem)
    if (instance.port !== site.port)
      return yield* fail(
        `It is on port ${instance.port}, and hosts look for it on ${site.port}. Run \`theseus setup\`.`,
      )
    return instance.version === version
      ? ok(`Theseus ${version} at ${urlOf(instance)}`)
      : warn(`It is Theseus ${instance.version}, and this is ${version}. Run \`theseus setup\`.`)
  })

  const model = Effect.gen(function* () {
    if (!instance || incompatibility(instance) || !(yield* hasToken(home))) {
      const seen = `${yield* missions.model}, by this shell's variables and keys.env. No daemon could be asked.`
      return offline ? ok(seen) : describeTrial(seen, yield* missions.tryModel)
    }
    const { machine } = yield* apiClient({ url: urlOf(instance), token: yield* ensureToken(home) })
    const remedy = `The daemon does not see your shell's variables: put them in ${join(home, "keys.env")}, with mode 600.`
    const { model } = yield* Effect.mapError(machine.model(), ({ message }) => fail(`${message} ${remedy}`))
    const seen = `${model}, as the daemon sees it.`
    return offline ? ok(seen) : describeTrial(seen, yield* machine.tryModel())
  })

  // The workers hold the keys, so a machine that only dispatches to them works without one.
  const orWorkers = ({ message }: { readonly message: string }) =>
    Effect.succeed(warn(`Only workers can run missions, with a model that the dispatch names. ${message}`))

  // What a daemon finds that a host or a service has started, as after a reboot.
  const keys = Missions.use(({ model }) => model).pipe(
    Effect.provide(missionsLayer({ home, env: {} })),
    Effect.match({
      onSuccess: () => ok("The model needs no variable of a shell."),
      onFailure: () =>
        warn(
          `A daemon that a host starts will have no model. Put its key in ${join(home, "keys.env")}, with mode 600.`,
        ),
    }),
  )

  const checks = yield* Effect.forEach(
    Object.entries({
      git,
      sandbox,
      store,
      ...pool,
      daemon,
      model: pool ? Effect.catch(model, orWorkers) : model,
      keys,
    }),
    ([name, check]) =>
      Effect.match(check as Answer<Verdict>, {
        onSuccess: (verdict): Check => ({ name, ...verdict }),
        onFailure: ({ message }): Check => ({ name, status: "fail", detail: message }),
      }),
  )

  const unreadable = ({ message }: MissionsError) => Effect.succeed([{ name: "install", ...warn(message) }])
  return [...checks, ...(yield* Effect.catch(installChecks(site), unreadable))]
})

const describeTrial = (seen: string, { called, problems }: ModelTrial): Verdict =>
  (problems.length > 0 ? warn : ok)([seen, ...(called ? ["It answers."] : []), ...problems].join(" "))

const describeWorkers = (found: ReadonlyArray<WorkerInfo>): Verdict => {
  if (found.length === 0) return warn("None is up, so detached missions stay queued. Run `theseus worker`.")
  const lost = ", and the others cannot reach it: give it a --host that they can"
  const said = found.map(
    ({ address, parallel, reachable }) => `${address} runs ${parallel} at once${reachable ? "" : lost}`,
  )
  return (found.every(({ reachable }) => reachable) ? ok : warn)(said.join("; "))
}

const installChecks = Effect.fnUntraced(function* (site: Site) {
  const claimed = yield* claimedEntries(site)
  const covered = ["home", "daemon", ...claimed.map(({ name }) => name)]
  const others = (yield* setupSteps(site, { hosts: [] })).filter(({ name }) => !covered.includes(name))
  const checks = (yield* preview([...others, ...claimed], "apply")).map(asCheck)
  // Each host's entry calls the command, and cannot connect without it.
  const isBroken = claimed.length > 0 && !(yield* Effect.isSuccess(runProgram(site, [commandOf(site), "version"])))
  return checks.map((check): Check => (isBroken && check.name === "command" ? { ...check, status: "fail" } : check))
})

const isFree = (port: number) =>
  Effect.isSuccess(Effect.try(() => Bun.listen({ hostname: "127.0.0.1", port, socket: { data() {} } }).stop()))

const asCheck = ({ step: name, result, detail }: Outcome): Check => {
  if (result === "satisfied" || result === "skipped") return { name, ...ok(detail) }
  return { name, ...warn(result === "planned" ? `Missing or out of date: ${detail}. Run \`theseus setup\`.` : detail) }
}
