import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { git } from "../../../test/world.js"
import { freshClone, remove, run, userWithout } from "./machine.js"

const [clone, env] = [freshClone(), userWithout("bwrap")]
afterAll(() => remove(clone, env.HOME), 600_000)

test("the demo runs on a fresh clone with no Bun and no bubblewrap, and so do the commands that it suggests", async () => {
  const { stdout, stderr } = await run(["npx", "-y", "bun", "run", "demo"], clone, env)
  expect(stderr).toMatch(/plays a scripted one.*sandbox off.*after +fail.*after +pass/s)
  expect(stdout).toStartWith("done (evidence: checked)")

  const suggested = stdout.match(/npx -y bun run theseus .*/g)
  expect(suggested).toEqual([expect.stringContaining(" diff "), expect.stringContaining(" apply ")])
  for (const command of suggested) await run(["bash", "-c", command], clone, env)
  const [sample] = /\S+theseus-demo-\w+/.exec(stdout)
  expect(readFileSync(join(sample, "duration.js"), "utf8")).toContain("d: 24 * 60")
  expect(git(clone, "status", "--porcelain")).toBe("")
})
