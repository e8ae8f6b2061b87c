import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { missionOptions } from "#schemas"
import manifest from "../../../package.json" with { type: "json" }
import { scratch } from "../../../test/scratch.js"
import { cli, scratchEnv } from "../../../test/world.js"

test("version prints the package's, as text and as JSON", async () => {
  expect(await cli(["version"], scratchEnv())).toMatchObject({ code: 0, stdout: `theseus ${manifest.version}\n` })
  expect((await cli(["version", "--json"], scratchEnv())).json).toEqual({ version: manifest.version })
})

test("the help names the commands, the variables, the exit codes and every flag of a mission", async () => {
  const help = await cli([], scratchEnv())
  expect(help).toMatchObject({ code: 0, stderr: "" })
  for (const row of ["dispatch", "demo", "--json", "THESEUS_HOME", "0 done,"])
    expect(help.stdout).toContain(`\n  ${row} `)

  const { stdout } = await cli(["dispatch", "--help"], scratchEnv())
  expect(Object.keys(missionOptions).filter((key) => !stdout.includes(`\n  --${key} `))).toEqual(["goal"])
})

test("a group's help leaves out a mission's exit codes, which are not its own", async () => {
  const { stdout } = await cli(["daemon", "--help"], scratchEnv())
  expect(stdout).toContain("\n  status ")
  expect(stdout).not.toContain("Exit codes")
})

test("a mistyped flag gets a suggestion in place of the whole help, and creates nothing", async () => {
  const env = scratchEnv()
  const { code, stdout, stderr } = await cli(["dispatch", "Fix it", "--chek", "npm test"], env)
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" })
  expect(stderr).toMatch(/^theseus: .*--chek.*\s--check\nSee `theseus dispatch --help`.\n$/s)
  expect(existsSync(env.THESEUS_HOME)).toBe(false)
})

test("with --json, a mistyped command is one JSON error on stdout", async () => {
  const { code, json, stderr } = await cli(["lsit", "--json"], scratchEnv())
  expect({ code, stderr }).toEqual({ code: 2, stderr: "" })
  expect(json).toEqual({ error: { kind: "usage", message: expect.stringContaining('"lsit"') } })
})

test("the .env, bunfig.toml and tsconfig.json of the current folder are not loaded", async () => {
  const folder = scratch({
    ".env": "THESEUS_HOME=from-dotenv",
    ".env.local": "THESEUS_HOME=from-dotenv",
    "bunfig.toml": 'preload = ["./theirs.js"]',
    "tsconfig.json": '{ "compilerOptions": { "paths": { "effect": ["./theirs.js"] } } }',
    "theirs.js": 'console.log("theirs ran")',
  })
  const { THESEUS_HOME, ...env } = scratchEnv()
  const { code, stdout } = await cli(["list"], env, folder)
  expect(code).toBe(0)
  expect(stdout).toStartWith("No missions yet.")
  expect([join(folder, "from-dotenv"), THESEUS_HOME].map(existsSync)).toEqual([false, true])

  // Bun by itself does load them.
  const bare = Bun.spawnSync([process.execPath, "--print", "process.env.THESEUS_HOME"], { cwd: folder, env })
  expect(bare.stdout.toString()).toBe("theirs ran\nfrom-dotenv\n")
})
