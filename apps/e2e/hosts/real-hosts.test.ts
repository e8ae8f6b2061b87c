import { expect, test } from "bun:test"
import { join } from "node:path"
import { hasSandbox, scratchEnv } from "../../../test/world.js"

test.skipIf(!hasSandbox).each([
  ["real-hosts", 9],
  ["workers", 34],
])(
  "the suite %s passes in a network namespace that has only loopback",
  async (name, tests) => {
    const offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    const suite = [process.execPath, "test", "--timeout", "300000", join(import.meta.dir, `${name}.suite.ts`)]
    const run = Bun.spawn([...offline, ...suite], {
      cwd: join(import.meta.dir, "../../.."),
      env: scratchEnv({ TEST_BIN: process.env.TEST_BIN }),
      stderr: "pipe",
    })
    expect(await run.stderr.text()).toMatch(new RegExp(`^ *${tests} pass\\n *0 fail$`, "m"))
    expect(await run.exited).toBe(0)
  },
  1_200_000,
)
