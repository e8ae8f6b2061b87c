// `bun run bench [PART…]` prints Markdown. docs/performance.md has the method and the figures.
import { spawnSync } from "node:child_process"
import { cpus, totalmem } from "node:os"
import { join } from "node:path"
import { scratchRoot } from "../../test/scratch.js"
import { printGoals } from "./report.js"

const exported = (file) => async (part) => (await import(file))[part]()

/** These give their rows of the table of goals, and are what runs when no part is named. */
const withGoals = {
  verdict: exported("./verdict.js"),
  long: exported("./peers.js"),
  wide: exported("./peers.js"),
  growth: exported("./peers.js"),
  store: exported("./archive.js"),
  start: exported("./archive.js"),
  repository: exported("./repository.js"),
  campaign: exported("./campaign.js"),
}

/** These print tables of their own. */
const script = async (part) => {
  const { status } = spawnSync(process.execPath, [join(import.meta.dir, `${part}.ts`)], { stdio: "inherit" })
  if (status !== 0) throw new Error(`The part "${part}" failed.`)
  return []
}
const parts = { ...withGoals, hook: script, daemon: script, dashboard: script, cluster: script }

process.on("exit", () => spawnSync("rm", ["-rf", scratchRoot]))
process.on("SIGINT", () => process.exit(130))

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(withGoals)
const unknown = chosen.find((part) => !Object.hasOwn(parts, part))
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". Choose from: ${Object.keys(parts).join(", ")}.`)
  process.exit(2)
}

const node = spawnSync("node", ["--version"]).stdout.toString().trim().slice(1)
const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`
console.log(`${cpus().length} cores of ${cpus()[0].model}, ${memory}, Bun ${Bun.version}, Node ${node}.\n`)

const goals = []
for (const part of chosen) goals.push(...(await parts[part](part)))
if (goals.length > 0) printGoals(goals)
