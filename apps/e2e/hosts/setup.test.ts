import { expect, test } from "bun:test"
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { bin, cli } from "../../../test/world.js"
import { sleeper } from "../reliability/station.js"
import { newcomer, runHook } from "./newcomer.js"

const configs = {
  ".claude.json": '{\n  "mcpServers": {\n    "other": { "command": "x" }\n  }\n}',
  ".codex/config.toml": '# Mine\n[mcp_servers.other]\ncommand = "x"\n',
}
const statuses = ({ json }) => Object.fromEntries(json.checks.map(({ name, status }) => [name, status]))
const everyStep = (result) => ({
  port: result,
  token: result,
  command: result,
  daemon: result,
  "claude-code": result,
  codex: result,
})

test("a dry run, a run with no consent and doctor write nothing", async () => {
  await using s = newcomer()
  s.forgetHome()
  writeFiles(s.env.HOME, { ".claude.json": "{}" })
  const before = s.files()
  expect(await s.results("setup", "--dry-run")).toMatchObject({
    home: "planned",
    "claude-code": "planned",
    codex: "skipped",
  })
  expect(await s.run("setup")).toMatchObject({
    code: 2,
    json: { error: { message: expect.stringContaining("--yes") } },
  })
  const doctor = await s.run("doctor")
  expect([doctor.code, statuses(doctor)]).toMatchObject([
    1,
    { model: "fail", daemon: "warn", "claude-code": "warn", codex: "ok" },
  ])
  expect([s.files(), existsSync(s.home)]).toEqual([before, false])
})

test("setup merges, is satisfied the second time, and is undone by parts, keeping missions until they are named", async () => {
  await using s = newcomer()
  writeFiles(s.env.HOME, configs)
  expect(await s.results("setup", "--yes")).toEqual({ ...everyStep("changed"), home: "satisfied", service: "skipped" })
  expect(await s.results("setup")).toMatchObject(everyStep("satisfied"))
  expect((await cli(["setup", "--yes", "--scope", "project", "--host", "claude-code"], s.env, s.repo)).code).toBe(0)
  expect(Object.keys(s.files()).filter((path) => s.files()[path].includes(s.token()))).toEqual([".theseus/token"])
  expect(await s.run("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("as the daemon sees it") })

  chmodSync(join(s.home, "keys.env"), 0o644)
  expect(await s.run("doctor")).toMatchObject({ code: 1, stdout: expect.stringContaining("chmod 600") })
  chmodSync(join(s.home, "keys.env"), 0o600)
  const { id } = (await s.dispatch("--detach").ended).json
  expect((await s.run("wait", id)).code).toBe(0)

  expect(await s.results("uninstall", "--yes", "--host", "codex")).toEqual({ codex: "changed" })
  expect(await s.results("uninstall", "--yes")).toMatchObject({
    "claude-code": "changed",
    daemon: "changed",
    token: "changed",
  })
  expect([s.files(), existsSync(join(s.repo, ".mcp.json"))]).toMatchObject([configs, false])
  expect((await s.run("list")).json.missions).toHaveLength(1)

  writeFiles(s.repo, { ".theseus/config.yaml": "check: make" })
  const deleteAll = ["uninstall", "--missions", "--repo", s.repo]
  expect(await s.run(...deleteAll)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("logs and clones of 1 mission"),
  })
  expect(await s.results(...deleteAll, "--yes")).toMatchObject({ missions: "changed", repository: "changed" })
  expect([(await s.run("list")).json.missions, existsSync(join(s.repo, ".theseus"))]).toEqual([[], false])
})

test("a theseus entry of the user's own is a conflict, and the rest is set up", async () => {
  await using s = newcomer()
  const mine = { ...configs, ".codex/config.toml": '[mcp_servers.theseus]\ncommand = "mine"\n' }
  writeFiles(s.env.HOME, mine)
  const { code, json } = await s.run("setup", "--yes")
  expect([code, json.steps.slice(-2).map(({ result }) => result)]).toEqual([1, ["changed", "conflict"]])
  await s.run("uninstall", "--yes")
  expect(s.files()).toMatchObject(mine)
})

test("what an edited entry relies on stays, and so does a home that is named as a repository's", async () => {
  await using s = newcomer()
  await s.run("setup", "--yes", "--host", "codex")
  appendFileSync(join(s.env.HOME, ".codex/config.toml"), "tool_timeout_sec = 90\n")
  expect(await s.results("uninstall", "--yes", "--missions", "--repo", s.env.HOME)).toMatchObject({
    codex: "conflict",
    command: "skipped",
    repository: "conflict",
  })
  expect(Object.keys(s.files())).toContainValues([".theseus/keys.env", ".theseus/bin/theseus"])
})

test("a setup after the manifest was lost owns its entries again, and its port holds with no variable", async () => {
  await using s = newcomer()
  writeFiles(s.env.HOME, configs)
  await s.run("setup", "--yes")
  await s.run("daemon", "stop")
  delete s.env.THESEUS_PORT
  rmSync(join(s.home, "install.json"))
  await s.run("setup", "--yes")
  expect((await s.run("daemon", "status")).json.port).toBe(s.port)
  await s.run("uninstall", "--yes")
  expect([s.files(), existsSync(join(s.home, "bin/theseus"))]).toMatchObject([configs, false])
})

test("doctor fails on a held port and a missing command, and warns of a key that only the shell has", async () => {
  await using s = newcomer()
  await s.run("setup", "--yes", "--host", "codex")
  await s.run("daemon", "stop")
  for (const name of ["bin/theseus", "keys.env"]) rmSync(join(s.home, name))
  Object.assign(s.env, s.server.env)
  using _ = Bun.serve({ hostname: "127.0.0.1", port: s.port, fetch: () => new Response() })
  expect(statuses(await s.run("doctor", "--offline"))).toMatchObject({
    daemon: "fail",
    command: "fail",
    model: "ok",
    keys: "warn",
  })
})

test.each(["token", "install.json", "bin/theseus", "daemon.json", "../.claude.json"])(
  "setup killed once it has written %s converges, and reports only what was left to do",
  async (file) => {
    await using s = newcomer()
    const args = ["setup", "--yes", "--host", "claude-code", "--host", "codex"]
    const first = s.start(...args)
    while (!existsSync(join(s.home, file))) await Bun.sleep(0)
    first.child.kill("SIGKILL")
    await first.child.exited

    const marks = {
      token: "token",
      command: "bin/theseus",
      "claude-code": "../.claude.json",
      codex: "../.codex/config.toml",
    }
    const left = Object.entries(marks).map(([step, path]) => [
      step,
      existsSync(join(s.home, path)) ? "satisfied" : "changed",
    ])
    expect(await s.results(...args)).toMatchObject(Object.fromEntries(left))
    expect(await s.results(...args)).toMatchObject(everyStep("satisfied"))
    await s.run("uninstall", "--yes")
    expect(Object.keys(s.files()).filter((path) => !path.startsWith(".theseus/"))).toEqual([])
  },
)

// A stand-in: it keeps systemd's state in a file, and runs the unit's command with the unit's PATH and no other variable.
const systemctl = `#!/bin/bash
unit=$HOME/.config/systemd/user/theseus.service
case $2 in
  is-enabled) test -e "$HOME/enabled" ;;
  enable) touch "$HOME/enabled"
    eval "env -i $(sed -n 's/^Environment=//p' "$unit") setsid $(sed -n 's/^ExecStart=//p' "$unit")" >/dev/null 2>&1 & ;;
  disable) rm "$HOME/enabled" ;;
esac`

test("with a service manager, the daemon is the service's, and finds its key in keys.env", async () => {
  await using s = newcomer({ systemctl })
  expect(await s.results("setup", "--yes")).toMatchObject({ service: "changed" })
  s.env.PATH += ":/elsewhere"
  expect(statuses(await s.run("doctor", "--offline"))).toMatchObject({ service: "ok", daemon: "ok", model: "ok" })
  rmSync(join(s.env.HOME, "enabled"))
  expect(await s.results("setup", "--yes")).toMatchObject({ service: "changed" })
  await s.run("uninstall", "--yes")
  expect(Object.keys(s.files()).filter((path) => !path.startsWith(".theseus/"))).toEqual([])
})

test("the hook says the one thing that matters, and is silent when all is well", async () => {
  await using s = newcomer()
  const hook = (plugin?) => runHook(s.env, s.repo, plugin)
  expect(await hook()).toStartWith("Use the Theseus plugin's setup skill")
  symlinkSync(bin, join(s.env.PATH.split(":")[0], "theseus"))
  const before = s.files()
  expect([await hook(), s.files()]).toEqual([expect.stringContaining("not set up"), before])

  const newer = scratch()
  cpSync(join(import.meta.dir, "../../plugin"), newer, { recursive: true })
  writeFileSync(join(newer, "compatibility.yaml"), '\uFEFFruntime: ">=99"\r\n')
  expect(await hook(newer)).toContain("needs Theseus >=99")
  expect(await s.run("compat", join(newer, "compatibility.yaml"))).toMatchObject({
    code: 1,
    json: { compatible: false },
  })

  await s.run("setup", "--yes")
  await s.run("daemon", "stop")
  expect(await hook()).toBe("")
  await until(() => existsSync(join(s.home, "daemon.json")))
  expect(await hook()).toBe("")

  const { pid } = (await s.run("daemon", "status")).json
  process.kill(pid, "SIGSTOP")
  expect(await hook().finally(() => process.kill(pid, "SIGCONT"))).toContain("did not answer")

  const { id } = (await s.dispatch().ended).json
  expect([await hook(), await runHook(s.env, s.env.HOME)]).toEqual([expect.stringContaining(`${id} done`), ""])
  expect(readFileSync(join(s.home, "daemon.log"), "utf8")).not.toContain("ERROR")
})

test("the hook ends by itself when Theseus hangs", async () => {
  const { command, isAlive } = sleeper()
  await using s = newcomer({ theseus: `#!/bin/bash\n${command.replace("sleep", "exec sleep")}` })
  expect(await runHook(s.env, s.repo)).toContain("did not answer")
  await until(() => !isAlive())
})
