import { describe, expect, test } from "bun:test"
import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { cli, hasSandbox, makeRepo, scratchEnv as plainEnv, scratchEnv, shell } from "../../../../test/world.js"
import { adapters, play } from "../../test/agent.js"
import { pathWith, pathWithoutOverlays } from "../../test/stand-ins.js"
import { contentsOf, runOn } from "../../test/user-repository.js"

/** A script that prints each name whose command succeeds. */
const attempts = (commands) =>
  Object.entries(commands)
    .map(([name, command]) => `if (${command}) >/dev/null 2>&1; then echo ${name}; fi`)
    .join("\n")

const succeeded = ({ output }) => output.split("\n").slice(0, -1)

describe.if(hasSandbox && process.platform === "linux")("with bubblewrap", () => {
  test("a link that a command leaves on the way to a mount point is gone before the next is set up", async () => {
    const env = scratchEnv()
    writeFiles(env.HOME, { "tools/bin/tool": "the user's" })
    env.PATH += `:${env.HOME}/tools/bin`
    const plant = shell("mv ~/tools ~/moved && ln -s /var/tmp ~/tools && echo planted")

    const { told } = await play(
      { repo: makeRepo({}) },
      [plant, shell("test ! -L ~/tools && cat ~/tools/bin/tool")],
      env,
    )

    expect(told).toEqual(["planted\n[Exit code 0]", "the user's\n[Exit code 0]"])
  })

  test("doctor warns of a bubblewrap that follows such links", async () => {
    const PATH = pathWith(
      "bwrap",
      `[ "$1" = --version ] && exec echo bubblewrap 0.8.0; exec ${Bun.which("bwrap")} "$@"`,
    )
    const { json } = await cli(["doctor", "--json"], scratchEnv({ PATH }))
    expect(json.checks.find(({ name }) => name === "sandbox")).toMatchObject({
      status: "warn",
      detail: expect.stringContaining("0.12"),
    })
  })
})

describe.each(adapters)("in the sandbox %s", (adapter, chosen) => {
  const scratchEnv = (more = {}) => plainEnv({ ...chosen, ...more })
  const isBubblewrap = adapter === "bubblewrap"

  test("a command writes only its checkout and private folders, and sees no secret", async () => {
    const env = scratchEnv({ ANTHROPIC_API_KEY: "made-up", DEPLOY_TOKEN: "made-up", MY_SETTING: "kept" })
    const [repo, neighbour] = [makeRepo({ a: "0", ".gitignore": ".env" }), scratch({ notes: "private" })]
    writeFiles(repo, { ".env": "made-up" })
    writeFiles(env.HOME, { ".ssh/id": "made-up", ".npmrc": "made-up", ".cargo/credentials.toml": "made-up" })
    writeFiles(env.HOME, { ".theseus/token": "made-up", ".cargo/bin/tool": "", "tools/bin/tool": "", "tools/key": "" })
    env.PATH += `:${env.HOME}/tools/bin`
    env.PIP_CLIENT_CERT = join(env.HOME, ".ssh/id")
    const agent = attempts({
      "write-checkout": "touch new",
      "write-home": "touch ~/private",
      "write-temp": 'touch "$TMPDIR/private"',
      "write-neighbour": `touch ${neighbour}/new`,
      "write-root": "mkdir /theseus-test",
      "write-toolchain": "touch ~/.cargo/bin/new || touch ~/tools/bin/new",
      "write-objects": 'touch "$(cat .git/objects/info/alternates)/new"',
      "read-toolchains": "cat ~/.cargo/bin/tool ~/tools/bin/tool",
      "read-neighbour": `cat ${neighbour}/notes`,
      "read-ignored": "cat .env",
      "read-home": "cat ~/.ssh/id || cat ~/.npmrc || cat ~/.cargo/credentials.toml || cat ~/tools/key",
      "read-state": "cat ~/.theseus/token || cat ~/.theseus/theseus.db || ls ~/.theseus/missions/*/work",
      "read-keys": "grep made-up /proc/*/environ -q",
      "read-setting": 'test "$MY_SETTING" = kept',
      "see-theseus": `test -e /proc/${process.pid}`,
      "at-users-path": `test "$PWD" = ${repo}`,
    })

    const mission = await runOn(repo, agent, {
      env,
      check: ["test ! -e ~/private -a ! -e $TMPDIR/private -a ! -e ~/.ssh"],
    })

    expect(succeeded(mission)).toEqual([
      "write-checkout",
      "write-home",
      "write-temp",
      "read-toolchains",
      "read-setting",
      ...(isBubblewrap ? ["at-users-path"] : []),
    ])
    expect(mission).toMatchObject({ status: "done", sandbox: adapter, files: ["new"] })
    expect([existsSync(join(env.HOME, "private")), readdirSync(neighbour)]).toEqual([false, ["notes"]])
  })

  test("folders may be reached through links, and state and holdouts stay hidden in them by any name", async () => {
    const real = scratch({ "bin/tool": "", "lib/x": "", "holdout.sh": "true", "state/token": "made-up" })
    const [links, elsewhere] = [scratch(), scratch({ "node_modules/.bin/tool": "", "cache/entry": "" })]
    const shown = join(links, "shown")
    for (const tool of [`${real}/bin/tool`, `${elsewhere}/node_modules/.bin/tool`]) chmodSync(tool, 0o755)
    symlinkSync(real, shown)
    for (const name of ["node_modules", "cache"]) symlinkSync(join(elsewhere, name), join(real, name))
    const env = scratchEnv({
      PATH: `${process.env.PATH}:${shown}/bin:${shown}/node_modules/.bin`,
      GOMODCACHE: join(shown, "cache"),
      THESEUS_HOME: join(real, "state"),
    })
    const agent = attempts({
      tools: `test "$(type -ap tool | wc -l)" = 2 && cat $GOMODCACHE/entry`,
      holdout: `grep -q true ${real}/holdout.sh ${shown}/holdout.sh`,
      state: `grep -q made-up ${real}/state/token ${shown}/state/token`,
    })

    const mission = await runOn(makeRepo({ a: "0" }), `touch b; ${agent}`, {
      env,
      holdout: [`grep true ${real}/holdout.sh`],
    })

    expect([mission.status, succeeded(mission)]).toEqual(["done", ["tools"]])
  })

  test.each([
    [false, ["setup"]],
    [true, ["agent", "check", "setup"]],
  ])("with network %p, a server outside hears from %j, and a check can run its own", async (network, expected) => {
    const heard = new Set()
    await using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: ({ url }) => new Response(String(heard.add(url.split("/").at(-1)).size)),
    })
    const visit = (who) =>
      `exec 3<>/dev/tcp/127.0.0.1/${server.port} && printf 'GET /${who} HTTP/1.1\\r\\nHost: test\\r\\n\\r\\n' >&3 && read -r <&3`
    const service = `const server = require("net").createServer((socket) => socket.end()).listen(0, "127.0.0.1", () =>
      require("net").connect(server.address().port, "127.0.0.1", () => process.exit(0)))`

    const mission = await runOn(makeRepo({ "service.js": service }), `touch b; ${visit("agent")}`, {
      env: scratchEnv(),
      network,
      setup: visit("setup"),
      check: [`(${visit("check")}); node service.js`],
    })

    expect([mission.status, [...heard].sort()]).toEqual(["done", expected])
  })

  test.each([["this", () => process.env.PATH], ...(isBubblewrap ? [["an older", pathWithoutOverlays]] : [])])(
    "with %s version, what is written to a cache or node_modules stays with that checkout",
    async (_, path) => {
      const caches = scratch({ "go-build/entry": "mine", "mod/entry": "mine" })
      const env = scratchEnv({
        PATH: path(),
        GOCACHE: `${caches}/go-build`,
        GOMODCACHE: `${caches}/mod`,
        UV_CACHE_DIR: "/theseus-test/uv",
      })
      const repo = writeFiles(makeRepo({ ".gitignore": "node_modules" }), { "node_modules/entry": "mine" })
      const before = contentsOf(caches)
      const entries = "$GOCACHE/entry $UV_CACHE_DIR/entry node_modules/entry"
      const agent = `touch b; mkdir -p $GOCACHE; echo spoilt > $GOMODCACHE/entry; echo spoilt | tee ${entries} && cat ${entries} | wc -l`

      const mission = await runOn(repo, agent, {
        env,
        check: [`! grep -qs spoilt ${entries} && grep mine $GOMODCACHE/entry && grep mine node_modules/entry`],
      })

      expect([mission.status, mission.output]).toEqual(["done", expect.stringMatching(/spoilt\n3\n\[Exit code 0\]$/)])
      expect(contentsOf(caches)).toEqual(before)
    },
  )
})

test.if(process.platform === "linux")(
  "with no working sandbox the CLI exits 2 and names the remedy, creating nothing",
  async () => {
    const PATH = pathWith("bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1")
    const env = scratchEnv({ PATH, THESEUS_BASE_URL: "http://127.0.0.1:1/v1" })

    const { code, json } = await cli(["dispatch", "Fix it", "--model=compat/none", "--json"], env, makeRepo({ a: "0" }))

    expect([code, json.error.kind]).toEqual([2, "sandbox"])
    expect(json.error.message).toContain("--sandbox off")
    expect(existsSync(env.THESEUS_HOME)).toBe(false)
  },
)

test.if(process.platform === "linux")("where bubblewrap is missing, the remedy is to install it", async () => {
  const PATH = scratch()
  symlinkSync(Bun.which("git"), join(PATH, "git"))

  await expect(runOn(makeRepo({}), "true", { env: scratchEnv({ PATH }), sandbox: "required" })).rejects.toThrow(
    "apt install bubblewrap",
  )
})

test("with the sandbox off, the result says what was unprotected, and keys are still withheld", async () => {
  const env = scratchEnv({ OPENAI_API_KEY: "made-up", DATABASE_URL: "postgres://me:made-up@localhost/db" })

  const mission = await runOn(makeRepo({ a: "0" }), "touch b; env", { env, sandbox: "off", holdout: ["true"] })

  expect(mission).toMatchObject({ status: "done", sandbox: "off" })
  expect(mission.notes).toContain("There was no sandbox, so your checkout and the holdouts were unprotected.")
  expect(mission.output).toContain("LANG=")
  expect(mission.output).not.toContain("made-up")
})

test.if(process.platform === "linux").each([
  ["loopback: Failed RTM_NEWADDR: Operation not permitted", /profile bwrap .*userns.* \| sudo tee .*apparmor_parser/],
  ["Can't mount proc on /newroot/proc: Operation not permitted", /--security-opt|apparmor_parser/],
])("bubblewrap's complaint %p gets the remedy for its cause", async (complaint, remedy) => {
  const env = scratchEnv({ PATH: pathWith("bwrap", `echo "bwrap: ${complaint}" >&2; exit 1`) })
  await expect(runOn(makeRepo({}), "true", { env, sandbox: "required" })).rejects.toThrow(remedy)
})
