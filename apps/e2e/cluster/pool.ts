import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Effect, ManagedRuntime } from "effect"
import { Missions, missionsLayer } from "theseus-missions/harness"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { bin, cli, makeRepo, sandbox, scratchEnv } from "../../../test/world.js"

/** An empty database, a model on loopback that plays `script`, a user with a repository, and workers on request. */
export const openPool = async (postgres, script, files = { "a.txt": "broken\n" }) => {
  const url = await postgres.newDatabase()
  const server = serveModel("anthropic", Array.isArray(script) ? (turn) => script[turn] ?? { text: "Done." } : script)
  /** The user has no key. */
  const env = scratchEnv({ THESEUS_DATABASE_URL: url, THESEUS_MODEL: server.ref })
  const repo = makeRepo(files)
  const runtime = ManagedRuntime.make(missionsLayer({ env }))
  const use = (operation) => runtime.runPromise(Effect.flatMap(Missions, operation))
  const query = (text, ...parameters) => postgres.query(url, text, parameters)
  const children = []

  /** A real `theseus worker` with a home of its own. Returns once it has joined. */
  const worker = async (parallel = 4, more = {}) => {
    const env = scratchEnv({ THESEUS_DATABASE_URL: url, ...server.env, ...more })
    const logFile = join(scratch(), "log")
    const child = Bun.spawn([bin, "worker", `--parallel=${parallel}`, "--json"], {
      env,
      cwd: env.HOME,
      stderr: Bun.file(logFile),
    })
    children.push(child)
    const log = () => readFileSync(logFile, "utf8")
    const { value } = await child.stdout.getReader().read()
    const { address, error } = JSON.parse(Buffer.from(value ?? "{}").toString())
    if (!address) throw new Error(`The worker did not start: ${error?.message} ${log()}`)
    await until(async () => (await query("SELECT 1 FROM cluster_runners WHERE address = $1", address)).length)
    return {
      child,
      env,
      address,
      log,
      /** The missions that it has taken up and not yet put down. */
      running: () => {
        const last = new Map([...log().matchAll(/^\S+ (\w{12}) (.*)/gm)].map(([, id, news]) => [id, news]))
        return [...last].flatMap(([id, news]) => (news === "taken up" ? [id] : []))
      },
      /** As when the machine is lost. */
      destroy: async () => {
        child.kill("SIGKILL")
        await child.exited
        rmSync(env.HOME, { recursive: true, force: true, maxRetries: 10 })
      },
    }
  }

  return {
    url,
    server,
    env,
    repo,
    use,
    query,
    worker,
    run: (...args) => cli([...args, "--json"], env),
    /** Queues a mission as `dispatch --detach` does, without the cost of a process. Returns its id. */
    queue: async (request = {}) => {
      const whole = { goal: "Fix it", repo, check: ["grep -q fixed a.txt"], sandbox, ...request }
      return (await use((missions) => missions.create(whole, { pool: true }))).id
    },
    show: (id) => use((missions) => missions.show(id)),
    events: async (id, type) => (await use((missions) => missions.log(id))).filter((event) => event.type === type),
    ended: async () => (await query("SELECT count(*)::int AS n FROM missions WHERE ended"))[0].n,
    [Symbol.asyncDispose]: async () => {
      for (const child of children) child.kill("SIGKILL")
      await Promise.all(children.map(({ exited }) => exited))
      server.stop()
      await runtime.dispose()
    },
  }
}
