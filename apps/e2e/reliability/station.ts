import { Database } from "bun:sqlite"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { cli, makeRepo, sandbox, scratchEnv, startCli } from "../../../test/world.js"

/** A repository to mend, a home, and a model service on loopback that plays `script`, for the real CLI to use. */
export const station = (script, { service = "anthropic", env: more = {} } = {}) => {
  const play = Array.isArray(script) ? (turn) => script[turn] ?? { text: "Done." } : script
  const server = serveModel(service, play)
  const env = scratchEnv({ ...server.env, THESEUS_MODEL: server.ref, ...more })
  const repo = makeRepo({ "a.txt": "broken\n" })

  /** The newest mission's events, read past Theseus. */
  const events = (after = 0) => {
    try {
      using db = new Database(join(env.THESEUS_HOME, "theseus.db"), { readonly: true })
      const newest = "SELECT id FROM missions ORDER BY number DESC LIMIT 1"
      return db.query(`SELECT * FROM events WHERE mission_id = (${newest}) AND seq > ? ORDER BY seq`).all(after)
    } catch {
      return []
    }
  }
  const dispatchArgs = (...flags) => [
    ...["dispatch", "Fix it", "--repo", repo, "--check", "grep -q fixed a.txt"],
    ...(flags.includes("--sandbox") ? flags : [...flags, "--sandbox", sandbox]),
  ]
  return {
    server,
    env,
    repo,
    events,
    dispatchArgs,
    id: () => events()[0].mission_id,
    dispatch: (...flags) => startCli([...dispatchArgs(...flags), "--json"], env),
    start: (...args) => startCli([...args, "--json"], env),
    run: (...args) => cli([...args, "--json"], env),
    [Symbol.dispose]: server.stop,
  }
}

/** A command that runs for ten minutes and ignores TERM, and whether any process of it is alive. */
export const sleeper = () => {
  const seconds = `600.${String(Math.random()).slice(2, 10)}`
  const isAlive = () =>
    readdirSync("/proc").some((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`
      } catch {
        return false
      }
    })
  return { command: `trap '' TERM; sleep ${seconds}`, isAlive }
}
