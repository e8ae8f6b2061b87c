import { describe, expect, test } from "bun:test"
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { packagePlugins } from "../../release/package-plugins.js"
import { checkout } from "../package/machine.js"
import { newcomer } from "./newcomer.js"
import { hosts } from "./real-hosts.js"

const released = scratch()
packagePlugins(released)

/** The repository's marketplaces and plugin, with nothing else of the repository beside them. */
const copied = scratch()
for (const path of [".claude-plugin", ".agents", "apps/plugin"])
  cpSync(join(checkout, path), join(copied, path), { recursive: true })

describe.each(Object.keys(hosts))("the real %s", (name) => {
  test("opens a mission, and has its own work proven with no model of Theseus's", async () => {
    await using s = newcomer()
    rmSync(join(s.home, "keys.env"))
    using host = hosts[name](s, (seen, turn) => {
      const [id, workspace] = ["id", "workspace"].map(
        (key) => new RegExp(`\\\\"${key}\\\\":\\\\"([^\\\\]+)`).exec(seen)?.[1],
      )
      if (turn === 0) return { tool: "open", input: { goal: "Fix it", repo: s.repo, check: ["grep -q fixed a.txt"] } }
      if (turn > 1) return { text: seen.includes('\\"status\\":\\"done\\"') ? "Proven." : seen.slice(-1500) }
      writeFileSync(join(workspace, "a.txt"), "fixed\n")
      return { tool: "submit", input: { id } }
    })
    await s.run("setup", "--host", name, "--yes")
    expect(await host.ask("Fix it")).toContain("Proven.")
  })

  test("dispatches a mission and reads done after setup, and has its configuration back after uninstall", async () => {
    await using s = newcomer()
    using host = hosts[name](s, async (seen, turn) => {
      const id = /\\"id\\":\\"([0-9a-f]{12})\\"/.exec(seen)?.[1]
      if (seen.includes('\\"status\\":\\"done\\"')) return { text: `Mission ${id} is proven.` }
      if (turn > 30) return { text: `Lost: ${seen.slice(-1500)}` }
      if (id) return { tool: "wait", input: { id } }
      // A host may begin its turn before it has connected.
      if (turn > 0) await Bun.sleep(1000)
      return { tool: "dispatch", input: { goal: "Fix it", repo: s.repo, check: ["grep -q fixed a.txt"] } }
    })
    const config = () => readFileSync(join(s.env.HOME, host.config), "utf8")
    const before = config()

    expect(await s.results("setup", "--yes")).toMatchObject({ [name]: "changed" })
    expect(await host.ask("Dispatch the fix.")).toContain("is proven.")
    expect((await s.run("show", s.id())).json.status).toBe("done")

    // With no service, the host's header helper is what starts the daemon.
    await s.run("daemon", "stop")
    host.model.requests.length = 0
    expect(await host.ask("Once more.")).toContain("is proven.")
    expect((await s.run("list")).json.missions).toHaveLength(2)

    const used = config()
    expect(await s.results("uninstall", "--yes")).toMatchObject({ [name]: "changed" })
    // Claude Code keeps its own state in that file, and rewrites it at each start.
    const { mcpServers: _, ...hostsOwn } = name === "codex" ? {} : JSON.parse(used)
    expect(name === "codex" ? config() : JSON.parse(config())).toEqual(
      name === "codex" ? before : { ...hostsOwn, mine: "kept" },
    )
  })

  test.each([
    ["a copy of the repository's plugin", () => copied, "Run `theseus doctor`"],
    ["the release", () => join(released, name), "Run `~/.theseus/bin/theseus doctor`"],
  ])("installs %s and runs a skill", async (_, marketplace, instruction) => {
    await using s = newcomer()
    using host = hosts[name](s, () => ({ text: "Read." }))
    await host.install(marketplace())
    await host.ask(host.skill("doctor"))
    const seen = JSON.stringify(host.model.requests)
    expect(seen).toContain(instruction)
    // Codex runs no hook until the user has trusted it.
    if (name === "claude-code") expect(seen).toContain("setup skill to install Theseus")
  })
})

test("claude plugin validate --strict passes the plugin, its marketplace and the release", async () => {
  await using s = newcomer()
  using host = hosts["claude-code"](s, () => ({}))
  for (const path of [
    copied,
    join(copied, "apps/plugin"),
    join(released, "claude-code"),
    join(released, "claude-code/theseus"),
  ])
    expect(await host.run("plugin", "validate", "--strict", path)).toContain("Validation passed")
})
