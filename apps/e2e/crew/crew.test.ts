// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config.yaml has placeholders of this form

import { expect, test } from "bun:test"
import { join } from "node:path"
import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { call, git, shell, write } from "../../../test/world.js"
import { sleeper, station } from "../reliability/station.js"

const fix = write("a.txt", "fixed\n")

test("a delegate that writes, killed midway and resumed, repeats nothing", async () => {
  const slow = sleeper()
  const worker = [shell("echo before >> ledger"), call("scribe", { task: "Count" }), shell("echo after >> ledger"), fix]
  const scribe = [1, `2 >> ledger; ${slow.command}; echo never`, 3].map((line) => shell(`echo ${line} >> ledger`))
  using s = station(
    (turn, body) => (JSON.stringify(body.system).includes("You count.") ? scribe : worker)[turn] ?? { text: "Done." },
  )
  writeFiles(s.repo, { ".theseus/crew/scribe.md": "---\ntools: [shell]\n---\nYou count.\n" })

  const { child, ended } = s.dispatch()
  await until(slow.isAlive)
  child.kill("SIGKILL")
  await ended
  const { json } = await s.run("resume", s.id())
  expect(json.status).toBe("done")
  expect(git(s.repo, "show", `${json.branch}:ledger`).split("\n")).toEqual(["before", "1", "2", "3", "after"])
  expect(s.events().filter(({ type, thread }) => type === "model.reply" && thread !== "main")).toHaveLength(4)
  expect((await s.run("verify", s.id())).json.holds).toBe(true)
})

const filesystem = join(import.meta.dir, "../node_modules/.bin/mcp-server-filesystem")

test("a mission is done with the tools of the published filesystem server", async () => {
  using s = station([
    call("files__read_text_file", { path: "a.txt" }),
    call("files__write_file", { path: "a.txt", content: "fixed\n" }),
  ])
  const servers = { files: { command: filesystem, args: ["${workspace}"], env: { KEY: "hush-hush" } } }
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": JSON.stringify({ "mcp-servers": servers }) })

  const waiting = (await s.dispatch("--ask-before", "mcp.files").ended).json
  expect(waiting.reason).toMatchObject({ kind: "approval", message: expect.stringContaining("files__read_text_file") })
  await s.run("approve", s.id())
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": "" })
  expect((await s.run("resume", s.id())).json).toMatchObject({ status: "waiting", reason: { kind: "config" } })
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": JSON.stringify({ "mcp-servers": servers }) })
  for (const command of ["resume", "approve"]) await s.run(command, s.id())
  const { json } = await s.run("resume", s.id())
  expect(json).toMatchObject({ status: "done", files: ["a.txt"] })
  const results = s.events().filter(({ type }) => type === "tool.result")
  expect(JSON.parse(results[0].data)).toMatchObject({ text: "broken\n", isError: false })
  expect(JSON.stringify(s.events())).not.toContain("hush-hush")
})

test("a tool or a server that is mistyped is refused, and a role's server that is absent is noted", async () => {
  using s = station([fix])
  const servers = { files: { command: filesystem, args: ["${workspace}"] } }
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": JSON.stringify({ "mcp-servers": servers }) })
  const withRole = async (tools, ...flags) => {
    writeFiles(s.repo, { ".theseus/crew/r.md": `---\ntools: ${tools}\n---\nRead.\n` })
    return (await s.dispatch(...flags).ended).json
  }
  expect((await withRole("files__read_txt_file")).error.message).toMatch(
    /^\.theseus\/crew\/r\.md: tools has "files__read_txt_file"\. That server has .*files__read_text_file/,
  )
  expect((await withRole("grep", "--ask-before", "mcp.file")).error.message).toContain("mcp.file, and there is no such")
  expect(s.events()).toEqual([])
  const { status, notes } = await withRole("files__read_text_file, docs__find,")
  expect([status, notes.filter((note) => note.includes("role"))]).toEqual([
    "done",
    ["The role r goes without docs__find: mcp-servers has no such server."],
  ])
})

test.each([
  [{ command: "no-such-program" }, "The MCP server files failed"],
  [{ command: "sleep", args: ["600"], timeout: "1s" }, "no answer in 1s"],
])("a mission goes without the server %j, and says so", async (files, problem) => {
  using s = station([fix])
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": JSON.stringify({ "mcp-servers": { files } }) })
  expect((await s.dispatch().ended).json).toMatchObject({
    status: "done",
    notes: expect.arrayContaining([expect.stringContaining("without the MCP server files")]),
  })
  expect(JSON.stringify(s.events().filter(({ type }) => type === "proof.note"))).toContain(problem)
})

test.each([
  [{ command: filesystem, args: ["${workspace}"], readonly: ["read_txt_file"] }, 'has no "read_txt_file"'],
  [{ command: "cat", env: { KEY: "${UNSET_KEY}" } }, "needs UNSET_KEY"],
  [{ command: "cat", arguments: ["hush-hush"] }, '["files"]["arguments"]'],
])("the server %j is refused before there is a mission", async (files, problem) => {
  using s = station([])
  writeFiles(s.env.THESEUS_HOME, { "config.yaml": JSON.stringify({ "mcp-servers": { files } }) })
  const { code, json } = await s.dispatch().ended
  expect([code, json.error.message]).toEqual([2, expect.stringContaining(problem)])
  expect(json.error.message).not.toContain("hush-hush")
  expect(s.events()).toEqual([])
})
