import { expect, test } from "bun:test"
import { chmodSync, chownSync, copyFileSync } from "node:fs"
import { join } from "node:path"
import { scratch, scratchRoot } from "../../../test/scratch.js"
import { hasSandbox } from "../../../test/world.js"

const nobody = 65534

// Root is refused nothing, so where the tests run as root, those that turn on permissions run once more as a user.
test.if(hasSandbox && process.getuid() === 0)(
  "the sandbox and apply behave the same for an ordinary user",
  async () => {
    const home = scratch()
    chmodSync(scratchRoot, 0o711)
    chownSync(home, nobody, nobody)
    copyFileSync(process.execPath, join(home, "bun"))
    const files = ["sandbox/bubblewrap.test.ts", "review/apply.test.ts"].map((name) => `./packages/harness/src/${name}`)
    const user = ["setpriv", `--reuid=${nobody}`, `--regid=${nobody}`, "--clear-groups"]

    const child = Bun.spawn([...user, join(home, "bun"), "test", "--timeout=120000", ...files], {
      cwd: join(import.meta.dir, "../../.."),
      env: { PATH: process.env.PATH, HOME: home },
      stderr: "pipe",
    })

    const [output, code] = await Promise.all([child.stderr.text(), child.exited])
    expect(output).toContain(" 0 fail")
    expect(output).not.toContain("(skip)")
    expect(code).toBe(0)
  },
)
