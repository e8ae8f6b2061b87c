import { expect, test } from "bun:test"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, cli, git, makeRepo, sandbox, scratchEnv, shell } from "../../../test/world.js"

const installed = (name) => join(import.meta.dir, "../node_modules", name)

test("a bug put into a published package is fixed, as its own tests prove", async () => {
  const repo = scratch({ ".gitignore": "node_modules\n" })
  cpSync(installed("@fastify/accept-negotiator"), repo, { recursive: true })
  cpSync(installed("@matteo.collina/tspl"), join(repo, "node_modules/@matteo.collina/tspl"), { recursive: true })
  const published = readFileSync(join(repo, "index.js"), "utf8")
  const [right, wrong] = ["preferredEncodingPriority > priority", "preferredEncodingPriority < priority"]
  makeRepo({}, writeFiles(repo, { "index.js": published.replace(right, wrong) }))

  const script = [
    call("grep", { pattern: "preferredEncodingPriority" }),
    call("read_file", { path: "index.js", offset: 40, limit: 50 }),
    {
      text: "A tie must go to the lower index.",
      ...call("edit_file", { path: "index.js", old_text: wrong, new_text: right }),
    },
    shell("node --test"),
    { text: "The comparison that breaks ties was reversed. The server's first choice wins again." },
  ]
  using server = serveModel("compat", (turn) => script[turn])
  const env = scratchEnv({ ...server.env, THESEUS_MODEL: server.ref })
  const goal = "Between encodings of equal quality, prefer the one that the server lists first"
  const { code, stdout, stderr } = await cli(
    ["dispatch", goal, "--check", "node --test", "--sandbox", sandbox],
    env,
    repo,
  )
  console.log(stderr + stdout)

  expect(code).toBe(0)
  expect(stdout).toStartWith("done (evidence: checked)")
  const [, total] = /before +fail node --test [1-9]\d* of (\d+) tests failed/.exec(stderr)
  expect(stdout).toContain(`fail → pass  ${total} tests passed.`)
  const [branch] = /theseus\/\w+/.exec(stdout)
  expect(git(repo, "diff", "--name-only", "HEAD", branch)).toBe("index.js")
  expect(git(repo, "show", `${branch}:index.js`)).toBe(published.trimEnd())
  expect(git(repo, "status", "--porcelain")).toBe("")
})
