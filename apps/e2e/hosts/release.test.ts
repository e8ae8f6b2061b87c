import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { trust } from "../../../test/world.js"
import { packagePlugins } from "../../release/package-plugins.js"
import { remove, run } from "../package/machine.js"
import { packed } from "../package/pack.js"
import { newcomer, runHook } from "./newcomer.js"

test("a release sets itself up through npx, and then needs neither npx's cache nor theseus on PATH", async () => {
  await using s = newcomer()
  const [out, online] = [scratch(), { ...s.env, ...trust }]
  expect(packagePlugins(out, await packed())).toEqual([])

  const plugin = join(out, "claude-code/theseus")
  const asSkillSays = async (skill, command) => {
    const [, line] = new RegExp(`\`([^\`]* ${command})\``).exec(
      readFileSync(join(plugin, "skills", skill, "SKILL.md"), "utf8"),
    )
    return (await run(["bash", "-c", line], s.repo, online)).stdout
  }
  expect(await asSkillSays("setup", "setup --yes")).toMatch(/changed +runtime/)
  await s.run("daemon", "stop")
  await remove(join(s.env.HOME, ".npm"))

  const kept = join(s.home, "bin/theseus")
  expect((await run([kept, "token", "header", "--start"], s.repo, s.env)).stdout).toContain(s.token())
  expect(await runHook(s.env, s.repo, plugin)).toBe("")
  expect(await asSkillSays("doctor", "doctor")).toContain("as the daemon sees it")
  expect(await asSkillSays("uninstall", "uninstall --yes")).toMatch(/changed +runtime/)
  expect([kept, join(s.home, "runtime")].filter((path) => existsSync(path))).toEqual([])
}, 1_200_000)
