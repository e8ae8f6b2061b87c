import { expect, test } from "bun:test"
import { join } from "node:path"
import { scratchEnv } from "../../../../test/world.js"

/** The files of PostgreSQL and Cluster that a process has loaded, once it has run these commands. */
const loadedBy = async (...commands) => {
  const program = `import { Effect } from "effect"
    import { runCli } from "./cli.js"
    for (const args of ${JSON.stringify(commands)}) await Effect.runPromise(runCli(args))
    await Promise.all(["./detach.js", "./install/doctor.js", "../../daemon/src/serve.js"].map((path) => import(path)))
    console.log(JSON.stringify(Object.keys(require.cache)))`
  const { stdout } = Bun.spawn([process.execPath, "-e", program], {
    cwd: join(import.meta.dir, ".."),
    env: scratchEnv(),
    stderr: "ignore",
  })
  const loaded = JSON.parse((await stdout.text()).trimEnd().split("\n").at(-1))
  return loaded.filter((path) => /\/(sql-pg|(effect\/(dist|src)|packages)\/cluster|store\/src\/postgres)\//.test(path))
}

test("a single machine loads nothing of PostgreSQL or Cluster, as a worker does", async () => {
  expect(await loadedBy(["list"])).toEqual([])
  expect((await loadedBy(["worker"])).length).toBeGreaterThan(0)
})
