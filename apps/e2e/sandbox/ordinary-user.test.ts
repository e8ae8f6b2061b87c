import { expect, test } from "bun:test"
import { chmodSync, chownSync, copyFileSync, cpSync } from "node:fs"
import { join } from "node:path"
import { scratch, scratchRoot } from "../../../test/scratch.js"
import { hasSandbox } from "../../../test/world.js"
import { checkout, remove } from "../package/machine.js"

const nobody = 65534

// Root is refused nothing, so where the tests run as root, those that turn on permissions run once more as a user.
test.if(hasSandbox && process.getuid() === 0)(
  "the sandbox and apply behave the same for an ordinary user",
  async () => {
    const home = scratch()
    chmodSync(scratchRoot, 0o711)
    chownSync(home, nobody, nobody)
    // Bun and the checkout may lie in folders that only root can enter.
    copyFileSync(process.execPath, join(home, "bun"))
    const copy = join(home, "checkout")
    const filter = (path) => !/\/apps\/(e2e\/node_modules|bench)$|\/build\/(gradle|forge)$/.test(path)
    cpSync(checkout, copy, { recursive: true, verbatimSymlinks: true, filter })
    const files = [
      "./packages/harness/src/tools/sandbox.test.ts",
      "./apps/e2e/workspace/apply-cases.test.ts",
      "./apps/e2e/workspace/apply-property.test.ts",
      "./apps/e2e/reliability/bad-luck.test.ts",
    ]
    const user = ["setpriv", `--reuid=${nobody}`, `--regid=${nobody}`, "--clear-groups"]

    const child = Bun.spawn([...user, join(home, "bun"), "test", "--timeout=120000", ...files], {
      cwd: copy,
      env: { PATH: process.env.PATH, HOME: home },
      stderr: "pipe",
    })

    const [output, code] = await Promise.all([child.stderr.text(), child.exited])
    await remove(copy)
    expect(output).toContain(`across ${files.length} files`)
    expect(output).toContain(" 0 fail")
    expect(output).not.toContain("(skip)")
    expect(code).toBe(0)
  },
)
