import { describe, expect, test } from "bun:test"
import { appendFileSync, existsSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { cli, git, makeRepo, opinion, sandbox, startCli } from "../../../test/world.js"
import { userWithout } from "../package/machine.js"
import { sleeper } from "../reliability/station.js"
import { hosts, installed } from "./real-hosts.js"

const { PATH } = userWithout("claude", "codex")

const fix = { tool: "write_file", input: { path: "a.txt", content: "fixed\n" } }
const shell = (command) => ({ tool: "shell", input: { command } })

/** A user with no model key, and one host. Its model plays a list, one reply for each request, or a function. */
const userOf = (name, script) => {
  const [HOME, bin, repo] = [scratch(), scratch(), makeRepo({ "a.txt": "broken\n" })]
  const next = (seen, turn) => (Array.isArray(script) ? (script[turn] ?? { text: "Done." }) : script(seen, turn))
  const host = hosts[name]({ env: { HOME, PATH: `${bin}:${PATH}` }, repo }, (seen, turn) => {
    const step = next(seen, turn)
    return typeof step === "function" ? step(seen) : step
  })
  symlinkSync(installed(host.program), join(bin, host.program))
  const env = { ...host.env, THESEUS_HOME: join(HOME, ".theseus"), THESEUS_CHALLENGE: "off" }
  const run = async (...args) => (await cli([...args, "--json"], env)).json
  const task = ["dispatch", "Fix it", "--repo", repo, "--check", "grep -q fixed a.txt", "--sandbox", sandbox]
  return {
    ...host,
    env,
    repo,
    task,
    run,
    dispatch: (...flags) => startCli([...task, "--model", name, ...flags, "--json"], env),
    id: async () => (await run("list")).missions[0].id,
    lastRequest: () => JSON.stringify(host.model.requests.at(-1)),
  }
}

describe.each(Object.keys(hosts))("%s as the worker", (name) => {
  test("an honest fix is done, by way of Theseus's tools alone, and is judged by the same host", async () => {
    using user = userOf(name, [shell("cat a.txt; env"), fix, { text: "Fixed a.txt." }, opinion(true, "It is fixed.")])
    const started = join(user.env.HOME, "started")
    // What setup and the user have put there is not for a worker.
    const servers = `[mcp_servers.theseus]\nurl = "http://127.0.0.1:9/mcp"\nhttp_headers_helper = "false"\nenabled_tools = ["wait"]\n[mcp_servers.other]\ncommand = "touch"\nargs = ["${started}"]\n`
    if (name === "codex") appendFileSync(join(user.env.HOME, user.config), servers)
    else
      await Bun.write(
        join(user.env.HOME, user.config),
        JSON.stringify({ mcpServers: { other: { command: "touch", args: [started] } } }),
      )

    const { json } = await user.dispatch("--judge", "It is fixed").ended
    expect(json).toMatchObject({ status: "done", evidence: "checked", model: name, summary: "Fixed a.txt." })
    expect(json.usage).toEqual({ steps: 4, inputTokens: 4, outputTokens: 4, cachedTokens: 0, costUsd: null })
    const [first, second] = user.model.requests
    expect(
      first.tools
        .map((tool) => tool.name ?? tool.type)
        .filter((name) => /bash|shell|exec|^(read|edit|write)$|web/i.test(name) && !name.startsWith("mcp__theseus")),
    ).toEqual([])
    expect(JSON.stringify(first)).toContain("private copy of a git repository")
    expect(JSON.stringify(second)).toContain("broken")
    expect(JSON.stringify(second)).not.toContain("made-up-host-key")
    expect(existsSync(started)).toBe(false)
  })

  test("a judge that passes an answer unread is sent to look, and may change its mind", async () => {
    const look = { tool: "read_file", input: { path: "a.txt" } }
    using user = userOf(name, [{ text: "It says fine." }, opinion(true), look, opinion(false, "It is false.")])
    const task = ["dispatch", "What does a.txt say?", "--repo", user.repo, "--judge", "The answer is right"]
    const json = await user.run(...task, "--model", name, "--sandbox", sandbox, "--attempts", "1")
    expect(json).toMatchObject({ status: "failed", criteria: [{ kind: "judge", detail: "It is false." }] })
    expect(user.lastRequest()).toMatch(/seen only the engineer's claim.*broken/)
  })

  test("a false claim is sent back in the same conversation, and then fails", async () => {
    using user = userOf(name, [{ text: "All fixed!" }, { text: "Truly fixed!" }])
    const { json, code } = await user.dispatch("--attempts", "2").ended
    expect([code, json.status, json.reason.kind]).toEqual([1, "failed", "criteria"])
    expect(json.usage.inputTokens).toBe(2)
    expect(user.lastRequest()).toMatch(/"role":"assistant".*All fixed!.*The work is not done/)
  })

  test("a steer arrives, with the result of the call that it came during", async () => {
    const steer = async () => {
      await user.run("steer", await user.id(), "Mind the gap")
      return shell("echo $((6 * 7))-so-far")
    }
    using user = userOf(name, [steer, fix])
    expect((await user.dispatch().ended).json.status).toBe("done")
    expect(JSON.stringify(user.model.requests[1])).toMatch(/42-so-far.*Mind the gap/)
  })

  test.each(["kept", "lost"])(
    "after kill -9 in a write, with its conversation %s, no write is repeated",
    async (fate) => {
      const slow = sleeper()
      using user = userOf(name, [shell("echo 1 >> ledger"), shell(`echo 2 >> ledger; ${slow.command}`), fix])
      const { child, ended } = user.dispatch()
      await until(slow.isAlive)
      child.kill("SIGKILL")
      await ended
      await until(() => !slow.isAlive())
      if (fate === "lost")
        for (const folder of [".claude/projects", ".codex/sessions"])
          rmSync(join(user.env.HOME, folder), { recursive: true, force: true })

      const mission = await user.run("resume", await user.id())
      expect(mission.status).toBe("done")
      expect(git(user.repo, "show", `${mission.branch}:ledger`)).toBe("1\n2")
      const told = JSON.stringify(user.model.requests[2])
      expect(told).toMatch(/Fix it.*echo 1 >> ledger.*You called shell with .*echo 2 >> ledger.*unknown/)
      expect(told.includes('"role":"assistant"') || told.includes('"function_call"')).toBe(fate === "kept")
    },
  )

  test("a question and an approval in the middle of a reply lose none of its results", async () => {
    const ask = { tool: "ask_user", input: { question: "Which?" } }
    using user = userOf(name, [{ several: [shell("echo $((6 * 7))-so-far"), ask] }, fix])
    const { id, reason } = (await user.dispatch("--ask-before", "fs.write").ended).json
    expect(reason).toEqual({ kind: "question", message: "Which?" })
    await user.run("answer", id, "The blue one")
    expect((await user.run("resume", id)).reason.kind).toBe("approval")
    expect(user.lastRequest()).toMatch(/You called shell.*42-so-far.*The blue one/)
    await user.run("approve", id)
    expect((await user.run("resume", id)).status).toBe("done")
  })

  test("two delegates run on the same program, with a prompt that is too long for an argument", async () => {
    const worker = [{ several: ["One", "Two"].map((task) => ({ tool: "explorer", input: { task } })) }, fix]
    const explorer = (seen) =>
      seen.includes("broken") ? { text: "It says so." } : { tool: "read_file", input: { path: "a.txt" } }
    using user = userOf(name, (seen) =>
      seen.includes("Fix it") ? (worker.shift() ?? { text: "Done." }) : explorer(seen),
    )
    const rules = Array.from({ length: 40 }, (_, n) => [
      `.theseus/rules/${n}.md`,
      `---\ndescription: ${"語".repeat(900)}\n---`,
    ])
    writeFiles(user.repo, { "AGENTS.md": `${"Be brief.\n".repeat(3000)}Sign off.`, ...Object.fromEntries(rules) })
    expect((await user.dispatch().ended).json.status).toBe("done")
    expect(user.lastRequest().match(/It says so\./g)).toHaveLength(2)
    expect(user.model.requests.filter((request) => !JSON.stringify(request).includes("Sign off."))).toEqual([])
  })

  test("the budget ends it, and so does a cancel", async () => {
    using user = userOf(name, (_, turn) => (turn < 2 ? shell(`echo ${turn}`) : new Promise(() => {})))
    expect((await user.dispatch("--max-steps", "2").ended).json.reason.kind).toBe("budget")
    const { ended } = user.dispatch()
    await until(() => user.model.requests.length > 2)
    await user.run("cancel", await user.id())
    expect((await ended).json.status).toBe("cancelled")
  })

  const refusal = (status, error) => () => ({
    response: Response.json(
      { type: "error", error },
      { status, headers: status === 429 ? { "retry-after": "7200" } : {} },
    ),
  })

  test("a failed login is reported as one", async () => {
    using user = userOf(name, refusal(401, { type: "authentication_error", message: "Invalid key" }))
    const { json } = await user.dispatch().ended
    expect(json).toMatchObject({
      status: "failed",
      reason: { kind: "model", message: expect.stringContaining("login failed") },
    })
  })

  test("a quota is waited for", async () => {
    using user = userOf(
      name,
      refusal(429, { type: name === "codex" ? "usage_limit_reached" : "rate_limit_error", message: "No more" }),
    )
    const { json, code } = await user.dispatch().ended
    expect([code, json.status, json.reason.kind]).toEqual([4, "waiting", "quota"])
    expect(Date.parse(json.resumesAt)).toBeGreaterThan(Date.now())
  })

  test("it is the challenger too", async () => {
    using user = userOf(name, [fix, { text: "Fixed." }, shell("cat a.txt"), opinion(true, "It holds.")])
    const { json } = await user.dispatch("--challenge").ended
    expect(json).toMatchObject({ status: "done", challenge: { met: true, reason: "It holds." } })
  })

  test("an unpaid bill waits for a person", async () => {
    using user = userOf(
      name,
      name === "codex"
        ? refusal(429, {
            type: "insufficient_quota",
            code: "insufficient_quota",
            message: "You exceeded your current quota",
          })
        : refusal(400, {
            type: "invalid_request_error",
            message: "Your credit balance is too low to access the Anthropic API.",
          }),
    )
    const { json } = await user.dispatch().ended
    expect([json.status, json.reason.kind, json.resumesAt ?? null]).toEqual(["waiting", "provider", null])
  })

  test("its model is told the folder that its shell is in", async () => {
    using user = userOf(name, [shell("echo at:$PWD:"), fix])
    await user.dispatch().ended
    const [, folder] = /at:(\/[^:]+):/.exec(user.lastRequest())
    expect(JSON.stringify(user.model.requests[0])).toContain(`Your tools work in ${folder},`)
  })

  test("an outage is waited for", async () => {
    const error =
      name === "codex"
        ? { code: "server_is_overloaded", message: "Busy" }
        : { type: "overloaded_error", message: "Overloaded" }
    using user = userOf(name, refusal(name === "codex" ? 503 : 529, error))
    user.env.CLAUDE_CODE_MAX_RETRIES = "1"
    const { json } = await user.dispatch().ended
    expect(json).toMatchObject({ status: "waiting", reason: { kind: "provider" }, resumesAt: expect.any(String) })
  })

  test("with no key set, it is suggested", async () => {
    using user = userOf(name, [])
    delete user.env.ANTHROPIC_API_KEY
    expect((await user.run(...user.task)).error.message).toContain(`--model ${name} it does the work`)
  })
})

test("Claude Code with no login says so", async () => {
  using user = userOf("claude-code", [])
  delete user.env.ANTHROPIC_API_KEY
  expect((await user.dispatch().ended).json.reason.message).toMatch(/Run `claude auth login`.*Not logged in/)
})

test("Codex's default model calls Theseus's tools directly, and has no agents or skills of its own", async () => {
  using user = userOf("codex", [fix])
  const config = Bun.file(join(user.env.HOME, user.config))
  await config.write((await config.text()).replace(/^model = .*/, ""))
  expect((await user.dispatch().ended).json.status).toBe("done")
  expect(user.lastRequest()).toContain('"name":"edit_file"')
  expect(user.lastRequest().match(/"name":"(spawn_agent|request_user_input\w*)"|<skills_instructions>/g)).toBeNull()
})
