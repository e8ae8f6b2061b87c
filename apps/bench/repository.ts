// A whole mission on a large repository, beside the least that any tool with a private copy would do.

import { mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { serveModel } from "../../packages/models/test/serve-model.js"
import { scratch } from "../../test/scratch.js"
import { until } from "../../test/until.js"
import { git, makeRepo, scratchEnv, write } from "../../test/world.js"
import { run } from "../e2e/package/machine.js"
import { theseus } from "./installed.js"
import { goal, race, time } from "./report.js"

/** Distinct files, ten to a folder. */
const fill = (root, files, bytes) => {
  for (let n = 0; n < files; n++) {
    const folder = join(root, `p${Math.floor(n / 200)}`, `m${Math.floor(n / 10)}`)
    if (n % 10 === 0) mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `f${n}.js`), "".padEnd(bytes, `export const value${n} = "${Bun.hash(`${n}`)}"\n`))
  }
}

export const repository = async () => {
  const repo = scratch({ ".gitignore": "node_modules\n", "a.txt": "broken\n" })
  fill(join(repo, "src"), 20_000, 4000)
  fill(join(repo, "node_modules"), 30_000, 10_000)
  git(makeRepo({}, repo), "repack", "-adq")

  using server = serveModel("anthropic", (turn) => (turn === 0 ? write("a.txt", "fixed\n") : { text: "Done." }))
  const env = scratchEnv(server.env)
  const check = "test -f node_modules/p0/m0/f0.js && grep -q fixed a.txt"
  const dispatch = ["dispatch", "Fix it", "--repo", repo, "--check", check, "--model", server.ref, "--json"]
  await run(["sync"], repo, env)

  let id = ""
  // One round, since removing what it leaves takes minutes on some disks.
  const { ours, theirs } = await race(1, {
    theirs: async () => {
      const copy = scratch()
      await run(["git", "clone", "--quiet", repo, copy], repo, env)
      await run(["cp", "-a", "node_modules", copy], repo, env)
    },
    ours: async () => {
      const { evidence, branch, ...mission } = JSON.parse(await theseus(dispatch, env))
      id = mission.id
      if (evidence !== "checked" || git(repo, "show", `${branch}:a.txt`) !== "fixed")
        throw new Error(`The mission's evidence is ${evidence}.`)
    },
  })
  const ended = performance.now()
  await until(() => readdirSync(join(env.THESEUS_HOME, "missions", id, "checks")).length === 0)
  console.log(`The mission's last checkout was gone ${time(performance.now() - ended)} after its result.\n`)
  return [goal({ work: "A mission on 20,000 files", ours, against: "`git clone` and `cp -a`", theirs, limit: 1 })]
}
