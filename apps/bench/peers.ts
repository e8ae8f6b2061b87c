// The agent loop beside its peers. Each run is a process of its own; see loops/workload.ts.
import { join } from "node:path"
import { scratch } from "../../test/scratch.js"
import { goal, mebibytes, median, printTable, time } from "./report.js"

const libraries = {
  theseus: ["Theseus", "SQLite, synced, hash chain"],
  "hand-written": ["A hand-written loop", "SQLite, synced"],
  "pi-durable": ["pi-durable", "SQLite, not synced"],
  langgraph: ["LangGraph", "SQLite, not synced"],
  "ai-sdk": ["The AI SDK", "Memory"],
  "pi-agent-core": ["pi-agent-core", "Memory"],
}

const limitSeconds = 60

/** Gives nothing if it runs out of time. */
const runOnce = async (library, workload) => {
  const child = Bun.spawn([process.execPath, join(import.meta.dir, `loops/${library}.ts`), ...workload.map(String)], {
    env: { TMPDIR: scratch() },
    timeout: limitSeconds * 1000,
  })
  const [printed, code] = await Promise.all([child.stdout.text(), child.exited])
  if (code === 0) return JSON.parse(printed)
  if (child.signalCode !== "SIGTERM") throw new Error(`${library} failed at ${workload.join(" ")}.`)
}

/** The medians of three runs, or one run if that takes over ten seconds. */
const costOf = async (library, workload) => {
  const first = await runOnce(library, workload)
  if (!first || first.wallMillis > 10_000) return first
  const runs = [first, await runOnce(library, workload), await runOnce(library, workload)].filter(Boolean)
  return Object.fromEntries(Object.keys(first).map((key) => [key, median(runs.map((run) => run[key]))]))
}

const cells = (cost) =>
  cost
    ? [
        time(cost.cpuMillis),
        time(cost.wallMillis),
        mebibytes(cost.peakBytes),
        cost.diskBytes ? mebibytes(cost.diskBytes) : "",
      ]
    : ["", `stopped at ${limitSeconds} s`, "", ""]

const compare = async (title, workload) => {
  const costs = {}
  for (const library of Object.keys(libraries)) costs[library] = await costOf(library, workload)
  printTable(
    [title, "Keeps its state in", "CPU", "Time", "Peak memory", "Disk"],
    Object.entries(libraries).map(([library, labels]) => [...labels, ...cells(costs[library])]),
    2,
  )
  return (library) => finished(library, costs[library])
}

const finished = (library, cost) => {
  if (!cost) throw new Error(`${library} did not finish in ${limitSeconds} s, so its goal cannot be judged.`)
  return cost
}

export const long = async () => {
  const of = await compare("One run of 1,000 steps", [1, 1000])
  const [ours, theirs] = [of("theseus").cpuMillis, of("pi-durable").cpuMillis]
  return [goal({ work: "1,000 steps, CPU", ours, against: "pi-durable", theirs, limit: 0.12 })]
}

export const wide = async () => {
  const of = await compare("1,000 runs of 10 steps at once", [1000, 10, 50])
  const [ours, theirs, against] = [of("theseus"), of("ai-sdk"), "The AI SDK, in memory"]
  return [
    { work: "1,000 × 10 steps, CPU", ours: ours.cpuMillis, theirs: theirs.cpuMillis, limit: 1 },
    {
      work: "1,000 × 10 steps, peak memory",
      ours: ours.peakBytes,
      theirs: theirs.peakBytes,
      limit: 1,
      unit: mebibytes,
    },
  ].map((row) => goal({ ...row, against }))
}

export const growth = async () => {
  const short = finished("theseus", await costOf("theseus", [1, 1000]))
  const ten = finished("theseus", await costOf("theseus", [1, 10_000]))
  const unit = (bytes) => `${(bytes / 1000).toFixed(2)} kB`
  return [
    { work: "10,000 steps, CPU", ours: ten.cpuMillis, against: "1,000 steps", theirs: short.cpuMillis, limit: 12 },
    {
      work: "10,000 steps, disk a step",
      ours: ten.diskBytes / 10_000,
      against: "A fixed size",
      theirs: 3000,
      limit: 1,
      unit,
    },
  ].map(goal)
}
