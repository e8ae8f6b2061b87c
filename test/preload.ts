import { afterAll } from "bun:test"
import { spawnSync } from "node:child_process"
import { rmSync } from "node:fs"
import { scratchRoot } from "./scratch.js"

afterAll(() => {
  // Go's cache and overlayfs leave folders that even their owner may not enter.
  spawnSync("chmod", ["-R", "u+rwX", scratchRoot])
  rmSync(scratchRoot, { recursive: true, force: true })
}, 120_000)
