import { expect, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Stream } from "effect"
import { RuntimeBus } from "theseus-missions"
import { httpBus } from "theseus-missions/api"
import { until } from "../../../test/until.js"
import { call, cli, git, shell, write } from "../../../test/world.js"
import { sleeper } from "../reliability/station.js"
import { served } from "./served.js"

const fix = write("a.txt", "fixed\n")
const pidOf = (s) => JSON.parse(readFileSync(join(s.env.THESEUS_HOME, "daemon.json"), "utf8")).pid

test("five starts at once make one daemon, which says how it stands and stops", async () => {
  await using s = served([])
  expect(await s.run("daemon", "status")).toMatchObject({ code: 1, json: { running: false } })
  const starts = await Promise.all([1, 2, 3, 4, 5].map(() => s.run("daemon", "start")))
  const { json: status } = await s.run("daemon", "status")
  expect(status).toMatchObject({ running: true, pid: pidOf(s), port: s.port, version: expect.any(String) })
  expect(starts.map(({ code, json }) => [code, json])).toEqual(Array(5).fill([0, status]))
  expect(await s.run("daemon", "run")).toMatchObject({ code: 2, json: { error: { kind: "state" } } })

  const headers = JSON.parse((await cli(["token", "header"], s.env)).stdout)
  expect((await fetch(`${s.url}/api/missions`, { headers })).status).toBe(200)

  writeFileSync(join(s.env.THESEUS_HOME, "daemon.json"), JSON.stringify({ ...status, protocol: 99 }))
  expect((await s.dispatch("--detach").ended).json.error.message).toContain("`theseus daemon stop`, then")
  expect((await s.run("daemon", "stop")).code).toBe(0)
  await expect(fetch(`${s.url}/health`)).rejects.toThrow()
})

test("a port that another program holds is an error, and that program is sent nothing and left alone", async () => {
  await using s = served([])
  let requests = 0
  using other = Bun.serve({ hostname: "127.0.0.1", port: s.port, fetch: () => Response.json(++requests) })
  const { code, json } = await s.run("daemon", "start")
  expect([code, json.error.message]).toEqual([2, expect.stringMatching(`${s.port}.*THESEUS_PORT`)])
  expect(await (await fetch(other.url)).json()).toBe(1)
})

test("a proxy in the environment is sent nothing that is meant for the daemon", async () => {
  await using s = served([fix])
  const proxied = []
  using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: ({ url }) => Response.json(proxied.push(url)) })
  await s.run("daemon", "start")
  s.env.HTTP_PROXY = proxy.url.href
  const { id } = (await s.dispatch("--detach").ended).json
  await using client = await s.client(1, "stdio")
  expect([(await client.call("wait", { id })).status, proxied]).toEqual(["done", []])
})

test("a detached mission takes the caller's folder and file, and an answer from the CLI wakes it", async () => {
  await using s = served([call("ask_user", { question: "Which?" }), fix])
  writeFileSync(join(s.repo, "m.md"), "---\ncheck: grep -q fixed a.txt\ntimeout: 5m\n---\nFix it\n")
  const { code, stdout } = await cli(["dispatch", "--file", "m.md", "--detach"], s.env, s.repo)
  expect([code, stdout]).toEqual([0, expect.stringContaining(`theseus wait ${s.id()}`)])
  expect((await s.run("wait", s.id())).json.reason.kind).toBe("question")
  expect((await cli(["answer", s.id(), "That."], s.env)).stdout).not.toContain("resume")
  expect(await s.run("wait", s.id())).toMatchObject({ code: 0, json: { repo: s.repo } })
})

test("after kill -9 in a write tool and a start, nothing is repeated, and a watcher has each event once", async () => {
  const { command, isAlive } = sleeper()
  await using s = served([shell(`echo once >> ledger; ${command}`), fix])
  const { id } = (await s.dispatch("--detach").ended).json
  const watched = RuntimeBus.use((bus) => Stream.runCollect(bus.events(id))).pipe(
    Effect.provide(httpBus({ url: s.url, token: s.token() })),
    Effect.runPromise,
  )
  await until(isAlive)
  process.kill(pidOf(s), "SIGKILL")
  expect((await s.run("wait", id)).json.status).toBe("interrupted")

  await s.run("daemon", "start")
  const { code, json } = await s.run("wait", id)
  expect([code, git(s.repo, "show", `${json.commit}:ledger`), isAlive()]).toEqual([0, "once", false])
  expect((await watched).flatMap(({ hash }) => hash ?? [])).toEqual(s.events().map(({ hash }) => hash))
})

test("a mission that kills the daemon each time waits for a person, with its work kept", async () => {
  await using s = served(async (turn) => {
    if (turn === 0) return write("notes.txt", "so far")
    await until(() => Bun.file(join(s.env.THESEUS_HOME, "daemon.json")).exists())
    await Bun.sleep(3000)
    process.kill(pidOf(s), "SIGKILL")
    return {}
  })
  const { id } = (await s.dispatch("--detach").ended).json
  let starts = 1
  for (; (await s.run("wait", id)).json.status !== "waiting"; starts++) await s.run("daemon", "start")
  expect((await s.run("show", id)).json.reason.kind).toBe("system")
  expect((await s.run("cancel", id)).json.files).toEqual(["notes.txt"])
  expect(starts).toBe(4)
})
