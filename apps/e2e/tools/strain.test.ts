import { expect, test } from "bun:test"
import { watch } from "node:fs"
import { join } from "node:path"
import { sandboxes } from "../../../packages/harness/test/agent.js"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { call, cli, git, makeRepo, sandbox, scratchEnv, shell, startCli } from "../../../test/world.js"

const dispatch = (server, env, repo, sandbox) =>
  startCli(["dispatch", "Go", "--json", "--model", server.ref, "--repo", repo, "--sandbox", sandbox], env)

test.each(sandboxes)("700 MB of output gives head, tail and exit code in flat memory (sandbox %s)", async (sandbox) => {
  const run = async (megabytes) => {
    const command = `echo first; yes | head -c ${megabytes}M; echo last; exit 7`
    using server = serveModel("compat", (turn) => (turn === 0 ? shell(command) : { text: "Done." }))
    const { child, ended } = dispatch(server, scratchEnv(server.env), makeRepo({}), sandbox)
    await ended
    return { told: server.requests[1].body.messages.at(-1).content, peak: child.resourceUsage().maxRSS }
  }
  const [small, large] = [await run(70), await run(700)]
  expect(large.told).toMatch(/^first\ny\n.*\[7339\d{5} bytes left out\..*y\nlast\n\[Exit code 7\]$/s)
  expect(large.told.length).toBeLessThanOrEqual(30_000)
  expect(large.peak).toBeLessThan(small.peak * 1.5)
})

test("a kill -9 in the middle of an edit leaves the old content or the new, and no other file", async () => {
  const rest = "0123456789\n".repeat(5_000_000)
  const repo = makeRepo({ big: `old\n${rest}` })
  using server = serveModel("compat", async () => {
    const [{ id }] = (await cli(["list", "--json"], env)).json.missions
    const work = join(env.THESEUS_HOME, "missions", id, "work")
    // The first sign of the edit on disk, wherever it is made.
    for (const folder of [work, join(work, "tree")]) {
      const watcher = watch(folder, () => child.kill("SIGKILL"))
      child.exited.then(() => watcher.close())
    }
    return call("edit_file", { path: "big", old_text: "old", new_text: "new" })
  })
  const env = scratchEnv(server.env)
  const { child, ended } = dispatch(server, env, repo, sandbox)
  await ended
  expect(child.signalCode).toBe("SIGKILL")

  const [{ id }] = (await cli(["list", "--json"], env)).json.missions
  const { status, base, commit } = (await cli(["cancel", id, "--json"], env)).json
  expect(status).toBe("cancelled")
  expect(["", "1\t1\tbig"]).toContain(git(repo, "diff", "--numstat", base, commit ?? base))
})
