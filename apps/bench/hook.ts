// The plugin's SessionStart hook when all is well, beside an empty start of Node. docs/hosts.md has the figures.
import { rmSync } from "node:fs"
import { scratchRoot } from "../../test/scratch.js"
import { newcomer, runHook } from "../e2e/hosts/newcomer.js"

const s = newcomer()
await s.run("setup", "--yes")
const subjects = {
  hook: async () => {
    if ((await runHook(s.env, s.repo)) !== "") throw new Error("The hook had something to say.")
  },
  "node -e 0": () => Bun.spawn(["node", "-e", "0"], { env: s.env }).exited,
}

const times = { hook: [], "node -e 0": [] }
for (let round = 0; round < 100; round++) {
  for (const [name, subject] of Object.entries(subjects)) {
    const started = performance.now()
    await subject()
    times[name].push(performance.now() - started)
  }
}
await s[Symbol.asyncDispose]()
rmSync(scratchRoot, { recursive: true, force: true })

for (const [name, samples] of Object.entries(times)) {
  const at = (percent) => samples.toSorted((a, b) => a - b)[percent - 1].toFixed(0)
  console.log(`${name}: p50 ${at(50)} ms, p95 ${at(95)} ms`)
}
