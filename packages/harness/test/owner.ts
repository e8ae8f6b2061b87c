import { readdirSync, readFileSync } from "node:fs"
import { Effect } from "effect"
import { Missions, missionsLayer } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"

/** Runs a mission in a process of its own, which a test may kill. */
export const startOwner = (id, script, env) =>
  Bun.spawn([process.execPath, import.meta.path, id, JSON.stringify(script)], { env, stdin: "ignore" })

/** The living processes whose last argument is `name`. */
export const processesOf = (name) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").endsWith(`\0${name}\0`)
    } catch {
      return false
    }
  })

if (import.meta.main) {
  const [id, script] = process.argv.slice(2)
  const model = scriptedModel((turn) => JSON.parse(script)[turn] ?? { text: "Done." })
  await Missions.use((missions) => missions.run(id)).pipe(Effect.provide(missionsLayer({ model })), Effect.runPromise)
}
