import { describe, expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { adapters, everyWay } from "../../../packages/harness/test/agent.js"
import { runOn } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { makeRepo, openMissions, scratchEnv, shell } from "../../../test/world.js"

const link = (target, path) => {
  mkdirSync(dirname(path), { recursive: true })
  symlinkSync(target, path)
}
const program = (path, text) => {
  writeFiles("/", { [path]: `#!/bin/sh\n${text}\n` })
  chmodSync(path, 0o755)
}
/** Prints what can be read of these files, each of which says whether it should be. */
const peek = (...paths) => `touch b; cat ${paths.join(" ")} 2>/dev/null; true`

describe.each(adapters)("in the sandbox %s", (_, chosen) => {
  test("a mount is read-only, and shows neither its neighbours nor a holdout in it", async () => {
    const top = scratch({ "data/a": "shown\n", "data/hidden.sh": "true hidden\n", "other/a": "hidden\n" })
    const agent = `touch ${top}/data/new 2>/dev/null; ${peek(`${top}/data/*`, `${top}/other/a`)}`
    const request = { env: scratchEnv(chosen), mount: `${top}/data`, holdout: `sh ${top}/data/hidden.sh` }

    const { status, output } = await runOn(makeRepo({}), agent, { ...request, check: `cat ${top}/data/a` })

    expect([status, output, existsSync(`${top}/data/new`)]).toEqual(["done", "shown\n[Exit code 0]", false])
  })

  test("a program on PATH that is a link runs, and what lies beside its target stays hidden", async () => {
    const env = scratchEnv(chosen)
    const home = writeFiles(env.HOME, {
      "apps/zed-1.2/data": "zed\n",
      "apps/notes": "hidden\n",
      "dotfiles/notes": "hidden\n",
    })
    program(`${home}/dotfiles/greet.sh`, "echo greet")
    program(`${home}/apps/zed-1.2/zed`, 'cat "$(dirname "$(readlink "$0")")/data"')
    link(`${home}/dotfiles/greet.sh`, `${home}/.local/bin/greet`)
    link(`${home}/apps/zed-1.2/zed`, `${home}/.local/bin/zed`)
    link(`${home}/dotfiles/notes`, `${home}/.local/bin/notes`)
    env.PATH += `:${home}/.local/bin`

    const { output } = await runOn(makeRepo({}), `greet; zed; ${peek(`${home}/*/notes`, `${home}/.local/bin/notes`)}`, {
      env,
    })

    expect(output).toBe("greet\nzed\n[Exit code 0]")
  })

  test("browsers, the git identity and Maven's mirrors are there, and nothing else of the home", async () => {
    const env = scratchEnv(chosen)
    writeFiles(env.HOME, {
      ".cache/ms-playwright/chromium/a": "browser\n",
      ".cache/other/a": "hidden\n",
      ".gitconfig": '[user]\nname = "Zoë \\"Z\\" Q"\nemail = z@example.test\n[github]\ntoken = hidden\n',
      ".m2/settings.xml": "<settings><servers>hidden</servers><mirrors>https://me:hidden@m.test</mirrors></settings>",
    })
    const commit = 'cd "$(mktemp -d)" && git init -q && git commit -qm x --allow-empty && git log --format="%an %ae"'

    const { output } = await runOn(
      makeRepo({}),
      `(${commit}); ${peek("~/.cache/*/a ~/.cache/*/*/a ~/.gitconfig ~/.m2/settings.xml")}`,
      { env },
    )

    expect(output).toStartWith('Zoë "Z" Q z@example.test\nbrowser\n')
    expect(output).toContain("<mirrors>https://m.test</mirrors>")
    expect(output).not.toContain("hidden")
  })

  test("a sibling package is shown without its secrets, and a manifest can name no other folder", async () => {
    const top = scratch({
      "lib/package.json": JSON.stringify({ dependencies: { inner: "file:../inner" } }),
      "inner/package.json": "",
      "inner/a": "inner\n",
      "lib/deploy": `-----BEGIN PRIVATE KEY-----\n${"A".repeat(40)}\n`,
      ...Object.fromEntries(
        ["lib/.env", "lib/secrets/db.txt", "lib/.git/config", "lib/.npmrc", "notes/a", "other/package.json"].map(
          (path) => [path, "hidden\n"],
        ),
      ),
    })
    const manifest = {
      dependencies: { lib: "file:../lib", notes: "file:../notes", up: "file:../" },
      scripts: { x: "cd ../other" },
    }
    const repo = makeRepo({}, writeFiles(join(top, "app"), { "package.json": JSON.stringify(manifest) }))
    const paths = [
      "inner/a",
      "lib/deploy",
      "lib/secrets/db.txt",
      "lib/.env",
      "lib/.git/config",
      "lib/.npmrc",
      "notes/a",
      "other/package.json",
    ]
    const agent = `touch ../lib/new 2>/dev/null; ${peek(...paths.map((path) => `${top}/${path}`))}`

    const { output } = await runOn(repo, agent, { env: scratchEnv(chosen), watched: join(top, "lib") })

    expect(output).toBe("inner\n[Exit code 0]")
  })

  test("the interpreter that a virtual environment links to is shown, and not the others beside it", async () => {
    const env = scratchEnv(chosen)
    const home = writeFiles(env.HOME, { "pythons/a/lib/x": "library\n", "pythons/b/lib/x": "hidden\n" })
    program(`${home}/pythons/a/bin/python3`, `cat ${home}/pythons/*/lib/x`)
    const repo = writeFiles(makeRepo({ ".gitignore": ".venv" }), { ".venv/pyvenv.cfg": "" })
    link(`${home}/pythons/a/bin/python3`, `${repo}/.venv/bin/python`)

    expect((await runOn(repo, "touch b; .venv/bin/python 2>/dev/null; true", { env })).output).toBe(
      "library\n[Exit code 0]",
    )
  })
})

describe.each(everyWay)("with the sandbox %s", (_, way, chosen) => {
  test("a dependency in a sibling folder loads", async () => {
    const top = scratch({ "lib/package.json": "{}", "lib/index.js": "module.exports = 42" })
    const files = { ".gitignore": "node_modules", "package.json": '{"dependencies":{"lib":"file:../lib"}}' }
    const repo = makeRepo({}, writeFiles(join(top, "app"), files))
    link("../../lib", `${repo}/node_modules/lib`)

    const check = `node -p 'require("lib")' | grep 42 && test -e ../lib/index.js`
    expect((await runOn(repo, "touch b", { ...way, env: scratchEnv(chosen), check })).status).toBe("done")
  })
})

test("the files of Git LFS are as the user has them, and the work's come back as pointers", async () => {
  const env = scratchEnv()
  const repo = scratch({
    ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n",
    "a.bin": "a\0",
    "b.bin": "b\0",
    "c.bin": "c\0",
  })
  const inRepo = (command) => execFileSync("sh", ["-c", command], { cwd: repo, env, encoding: "utf8", stdio: "pipe" })
  inRepo(
    "git init -q && git lfs install --local && git add . && git -c user.name=A -c user.email=a@example.test commit -qm one",
  )
  const agent = shell("git status --short; printf 'fixed\\0' > b.bin; printf 'new\\0' > d.bin; rm c.bin")
  await using missions = openMissions([agent], env)

  const check = "test $(wc -c < a.bin) = 2 && grep -q fixed b.bin && test $(wc -c < d.bin) = 4"
  const { id, status, files, branch } = await missions.dispatch({ repo, check })

  expect([status, files, missions.heard("tool")]).toEqual([
    "done",
    ["b.bin", "c.bin", "d.bin"],
    ["(no output)\n[Exit code 0]"],
  ])
  expect(inRepo(`git show ${branch}:d.bin`)).toStartWith("version https://git-lfs")
  expect((await missions.use((service) => service.apply(id))).applied).toBe(true)
  expect(inRepo("cat *.bin")).toBe("a\0fixed\0new\0")
})
