import { describe, expect, test } from "bun:test"
import { readFileSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { everyWay } from "../../../packages/harness/test/agent.js"
import { offline, runOn } from "../../../packages/harness/test/sums.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { hasSandbox, makeRepo, openMissions, sandbox, scratchEnv, shell, write } from "../../../test/world.js"
import { initdb } from "../cluster/postgres.js"
import { freePort } from "../port.js"

/** Answers each connection with how many it has had that said something. */
const counter = (port) =>
  `let count = 0\nrequire("net").createServer((socket) => socket.on("error", () => {}).on("data", () => socket.end(++count + "\\n"))).listen(${port}, "127.0.0.1")\n`
const ask = (port) => `(exec 3<>/dev/tcp/127.0.0.1/${port} && echo >&3 && cat <&3)`
const fixed = "grep -q fixed a.txt"

describe.each(everyWay)("with the sandbox %s", (_, way, env) => {
  test("each checkout has a service of its own, and the agent's lasts across its commands", async () => {
    const port = freePort()
    const repo = makeRepo({
      "a.txt": "",
      "db.js": counter(port),
      ".theseus/config.yaml": `service: "${port}: node db.js"`,
    })
    const script = [shell(ask(port)), shell(`${ask(port)}; echo fixed > a.txt`)]
    const request = { ...way, check: `test $( ${ask(port)} ) = 1 && ${fixed}` }
    const shared = { ...env, THESEUS_HOME: scratch() }

    const both = await Promise.all([runOn(repo, script, request, shared), runOn(repo, script, request, shared)])

    for (const { ends, log } of both) {
      expect(ends).toBe("done/checked")
      expect(log.filter(({ type }) => type === "tool.result").map(({ data }) => data.text[0])).toEqual(["1", "2"])
    }
  })

  test("trials take turns on a forwarded port, across missions", async () => {
    let [open, most] = [0, 0]
    await using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: async () => {
        most = Math.max(most, ++open)
        await Bun.sleep(150)
        return new Response(String(--open))
      },
    })
    const request = { ...way, forward: server.port, check: `curl -sf 127.0.0.1:${server.port} && ${fixed}` }
    const shared = { ...env, THESEUS_HOME: scratch() }
    const one = () => runOn(makeRepo({ "a.txt": "" }), [write("a.txt", "fixed")], request, shared)

    expect((await Promise.all([one(), one()])).map(({ ends }) => ends)).toEqual(["done/checked", "done/checked"])
    expect(most).toBe(1)
  })
})

test.if(hasSandbox)(
  "a forward opens one port, and the refusal of another is named to the user and the agent",
  async () => {
    const serve = () => Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("yours") })
    await using opened = serve()
    await using other = serve()
    const check = `curl -sS 127.0.0.1:${opened.port} && curl -sS 127.0.0.1:${other.port}`

    const { ends, reason, notes, requests } = await runOn(makeRepo({}), [write("a", "")], {
      sandbox,
      forward: opened.port,
      check,
    })

    expect(ends).toBe("failed/criteria")
    for (const text of [reason.message, notes.join(), requests[0].messages[0].text])
      expect(text).toContain(`--forward ${other.port}`)
    expect(requests[0].messages[0].text).toContain("yours")
  },
)

test.each([
  ["echo no such database; exit 3", "exited with code 3"],
  ["echo no such database", "exited with code 0 before it opened it. Keep it in the foreground"],
  ["echo no such database; sleep 600", "did not open it within 3s"],
])("the service %p ends the mission before any model call", async (command, why) => {
  const request = { sandbox, service: `${freePort()}: ${command}`, check: "true", "check-timeout": "3s" }
  const { ends, reason, requests } = await runOn(makeRepo({}), [], request)

  expect([ends, requests]).toEqual(["failed/setup", []])
  expect(reason.message).toEndWith(`${why}.\nno such database`)
})

test("a service may put itself in the background, and its script is yardstick", async () => {
  const port = freePort()
  const repo = makeRepo({ "db.sh": "node db.js &\n", "db.js": counter(port) })
  const request = { sandbox, service: `${port}: sh db.sh`, check: `test $( ${ask(port)} ) = 8` }

  const { ends, reason } = await runOn(repo, [write("db.js", counter(port).replace("= 0", "= 7"))], request)

  expect([ends, reason.message]).toEqual(["unverified/yardstick", expect.stringContaining("db.js")])
})

test("what only the user may open is refused to a repository and a model, and so is what would show too much", async () => {
  const env = scratchEnv(offline)
  await using missions = openMissions([], env)
  const repo = makeRepo({ a: "" })
  const refusal = (request, options?) =>
    missions.use((service) => service.create({ goal: "x", repo, ...request }, options)).catch(({ message }) => message)
  writeFiles(env.HOME, { ".theseus/missions/x": "" })

  for (const mount of ["~", "/", env.THESEUS_HOME, join(env.THESEUS_HOME, "missions"), "/proc"])
    expect(await refusal({ mount })).toContain("is refused")
  expect(await refusal({ mount: "/no/such" })).toContain("does not exist")
  for (const service of ["node db.js", "70000: x", "80:"]) expect(await refusal({ service })).toContain("PORT: COMMAND")
  expect(await refusal({ service: "80: x", forward: 80 })).toContain("named twice")
  for (const [key, value] of [
    ["forward", 5432],
    ["mount", "/srv"],
  ]) {
    expect(await refusal({ [key]: value }, { caller: "model" })).toContain("the user's to set")
    expect(await refusal({ repo: makeRepo({ ".theseus/config.yaml": `${key}: ${value}` }) })).toContain(
      "may not be set here",
    )
  }
})

test.if(hasSandbox && process.platform === "linux")(
  "two missions at once each get a PostgreSQL, by the manual's script",
  async () => {
    const script = /^initdb .*/m.exec(readFileSync(join(import.meta.dir, "../../../docs/environment.md"), "utf8"))[0]
    const sql = "psql -h 127.0.0.1 -U postgres -v ON_ERROR_STOP=1 -At"
    const repo = makeRepo({
      "db.sh": script,
      "query.sql": "create table sums as select 2 - 3 as n; select n from sums;",
    })
    const work = [shell(`${sql} -f query.sql`), shell(`${sql} -c 'table sums'; sed -i.old s/-/+/ query.sql; rm *.old`)]
    const request = { sandbox, service: "5432: sh db.sh", check: `${sql} -f query.sql | grep -x 5` }
    const env = { THESEUS_HOME: scratch(), PATH: `${dirname(realpathSync(initdb))}:${process.env.PATH}` }

    for (const { ends, requests } of await Promise.all([
      runOn(repo, work, request, env),
      runOn(repo, work, request, env),
    ]))
      expect([ends, requests.at(-1).messages.at(-1).text]).toEqual(["done/checked", "-1\n[Exit code 0]"])
  },
)
