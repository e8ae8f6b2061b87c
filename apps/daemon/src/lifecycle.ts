import { spawn } from "node:child_process"
import { existsSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { Effect, Option, Record, type Redacted, Schedule, Schema } from "effect"
import { type Connection, protocol } from "#api"
import { type Answer, MissionsError, refuse } from "#harness"
import { version } from "./about.js"
import { findDaemon, hasDaemon, type Instance } from "./instance.js"
import { logPath } from "./log-file.js"
import { packageRoot } from "./package-root.js"
import { ensureToken } from "./token.js"

// The daemon, as other processes see it.

const failure = (message: string) => refuse("daemon", message)

export const urlOf = ({ port }: Pick<Instance, "port">): string => `http://127.0.0.1:${port}`

const often = Schedule.spaced("50 millis")

/** The home's daemon, if it runs and answers. */
export const healthyDaemon = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Instance | undefined, MissionsError> {
  const instance = yield* findDaemon(home)
  if (!instance) return undefined
  const health = Effect.tryPromise(async (signal) =>
    (await fetch(`${urlOf(instance)}/health`, { signal, proxy: false })).json(),
  )
  const answer = yield* Effect.option(Effect.timeout(health, "10 seconds"))
  return Option.exists(answer, Schema.is(Schema.Struct({ pid: Schema.Literal(instance.pid) }))) ? instance : undefined
})

export const incompatibility = (instance: Instance): string | undefined =>
  instance.protocol === protocol
    ? undefined
    : `The daemon is Theseus ${instance.version} (protocol ${instance.protocol}), which this ${version} (protocol ${protocol}) cannot use. Run \`theseus daemon stop\`, then \`theseus daemon start\`; its missions are resumed.`

/** Returns when the daemon is healthy, having started one if there was none. */
export const startDaemon = Effect.fnUntraced(function* (home: string): Effect.fn.Return<Instance, MissionsError> {
  // Losing the race for the lock is no failure, but the winner may fail in turn, and so it is looked for again.
  const keepLaunching = Effect.gen(function* () {
    if (yield* hasDaemon(home)) return
    const error = yield* launch(home)
    if (error.kind !== "state") return yield* error
  }).pipe(Effect.repeat(often), Effect.andThen(Effect.never))
  const healthy = Effect.retry(Effect.flatMap(healthyDaemon(home), Effect.fromNullishOr), often).pipe(Effect.orDie)
  const late = () => failure(`The daemon does not answer. See ${logPath(home)}, or run \`theseus daemon stop\`.`)

  const instance = yield* Effect.timeoutOrElse(Effect.raceFirst(healthy, keepLaunching), {
    duration: "1 minute",
    orElse: late,
  })
  const problem = incompatibility(instance)
  return problem ? yield* failure(problem) : instance
})

export const launcher: string = join(packageRoot, "apps/cli/bin/theseus")

const Printed = Schema.fromJsonString(
  Schema.Struct({ error: Schema.Struct({ kind: Schema.String, message: Schema.String }) }),
)

/** Starts a daemon that outlives this process. Returns only if it exits, with the reason that it printed. */
const launch = (home: string) =>
  Effect.callback<MissionsError>((resume) => {
    mkdirSync(home, { recursive: true, mode: 0o700 })
    // With keys.env the daemon is the same whoever starts it. A host's own key and address are not for its missions.
    const hasKeys = existsSync(join(home, "keys.env"))
    const inherited = Record.filter(process.env, (_, name) => !(hasKeys && /^(ANTHROPIC|OPENAI)_/.test(name)))
    const env = { ...inherited, THESEUS_HOME: home }
    const child = spawn(launcher, ["daemon", "run", "--json"], {
      cwd: home,
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    })
    let printed = ""
    child.stdout.on("data", (chunk) => {
      printed += chunk
    })
    child.once("error", ({ message }) => resume(Effect.succeed(failure(`Cannot start the daemon: ${message}`))))
    child.once("close", () => {
      const said = Option.map(Schema.decodeOption(Printed)(printed), ({ error }) => new MissionsError(error))
      resume(
        Effect.succeed(Option.getOrElse(said, () => failure(`The daemon ended as it started. See ${logPath(home)}.`))),
      )
    })
    return Effect.sync(() => {
      child.stdout.destroy()
      child.unref()
    })
  })

/** Returns once it has gone, with what it was. Its missions are resumed by the next one. */
export const stopDaemon = Effect.fnUntraced(function* (
  home: string,
): Effect.fn.Return<Instance | undefined, MissionsError> {
  let stopped: Instance | undefined
  const stop = Effect.gen(function* () {
    const instance = yield* findDaemon(home)
    if (instance && !stopped) yield* Effect.ignore(Effect.try(() => process.kill(instance.pid, "SIGTERM")))
    stopped ??= instance
    // A client may have started the next one already.
    return !(yield* hasDaemon(home)) || (instance !== undefined && instance.pid !== stopped?.pid)
  })
  const late = () =>
    failure(`The daemon has not stopped. \`kill -9 ${stopped?.pid ?? "PID"}\` is safe for its missions.`)
  yield* Effect.timeoutOrElse(Effect.repeat(stop, { until: (gone) => gone, schedule: often }), {
    duration: "1 minute",
    orElse: late,
  })
  return stopped
})

/** Starts the daemon if need be. */
export const connect = (home: string): Answer<Connection & { readonly token: Redacted.Redacted }> =>
  Effect.zipWith(startDaemon(home), ensureToken(home), (instance, token) => ({ url: urlOf(instance), token }))
