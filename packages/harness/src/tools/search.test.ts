import { expect, test } from "bun:test"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../../test/scratch.js"
import { call, git, makeRepo, scratchEnv, shell, write } from "../../../../test/world.js"
import { play } from "../../test/agent.js"

const glob = (pattern, path?) => call("glob", { pattern, ...(path && { path }) })
const grep = (pattern, path?) => call("grep", { pattern, ...(path && { path }) })

const project = () =>
  makeRepo({
    ".gitignore": "dist\n",
    ".hidden/h.ts": "",
    "a.ts": "needle\r\n--flag\r\n",
    "src/b.ts": "hay\nneedle(1)\n",
    "src/deep/é c.js": "",
    "image.bin": "\0needle",
  })

test("glob lists paths that the other tools accept, less what git ignores", async () => {
  const repo = project()
  const { told } = await play({ repo }, [
    write("dist/built.ts", ""),
    glob("*.ts"),
    glob("src/**/*.{ts,js}"),
    glob("./src/*"),
    glob("deep/*", "src"),
    glob("src/*.ts", "src"),
    glob(join(repo, "src/*.ts")),
    glob("HEAD"),
    glob("*", "gone"),
  ])
  expect(told.slice(1)).toEqual([
    ".hidden/h.ts\na.ts\nsrc/b.ts",
    "src/b.ts\nsrc/deep/é c.js",
    "src/b.ts",
    "src/deep/é c.js",
    "src/b.ts",
    "src/b.ts",
    expect.stringMatching(/^No /),
    expect.stringContaining("ERROR gone does not exist"),
  ])
})

test("grep gives path, line and text, takes no pattern for a flag, and explains a bad one", async () => {
  const { told } = await play({ repo: project() }, [
    write("dist/built.ts", "needle"),
    grep("needle"),
    grep("needle$", "a.ts"),
    grep("needle", "src"),
    grep("needle", "dist"),
    grep("--flag"),
    grep("absent"),
    grep("needle("),
    grep("\0"),
  ])
  expect(told.slice(1)).toEqual([
    "a.ts:1:needle\nsrc/b.ts:2:needle(1)",
    "a.ts:1:needle",
    "src/b.ts:2:needle(1)",
    "dist/built.ts:1:needle",
    "a.ts:2:--flag",
    expect.stringMatching(/^No /),
    expect.stringMatching(/^ERROR .*unclosed group/s),
    expect.stringMatching(/^ERROR .*NUL/),
  ])
})

test("a long list of matches is cut short, and says so", async () => {
  const { told } = await play({ repo: makeRepo({ a: "x\n".repeat(100_000) }) }, [grep("x")])
  expect(told[0].split("\n").slice(499)).toEqual(["a:500:x", "[There are more. Narrow the pattern or the path.]"])
})

test("files outside the repository neither hide its files nor show through", async () => {
  const env = scratchEnv()
  writeFiles(env.HOME, { ".ignore": "*.ts\n", ".gitignore": "*.ts\n" })
  const outside = scratch({ private: "needle [z-a]\n" })
  const { told } = await play(
    { repo: makeRepo({ "a.ts": "", "sub/b": "" }) },
    [
      shell(`ln -s ${outside} out; ln -s ${outside}/private sub/.gitignore`),
      glob("*.ts"),
      glob("private"),
      grep("needle"),
    ],
    env,
  )
  expect(told.slice(1)).toEqual(["a.ts", expect.stringMatching(/^No /), expect.stringMatching(/^No /)])
})

test("a folder named in brackets is found, and so is a tracked file that an ignore rule matches", async () => {
  const repo = makeRepo({
    ".gitignore": "*.gen\n",
    "app/[id]/page.ts": "",
    "app/a.gen": "needle",
    "b.gen": "needle",
    "c.gen": "",
  })
  git(repo, "add", "--force", "app/a.gen", "c.gen")
  const elsewhere = join(scratch({ file: "needle" }), "file")
  const { told } = await play({ repo }, [
    shell(`ln -sf ${elsewhere} c.gen`),
    glob("app/[id]/*.ts"),
    glob("[a-c].gen"),
    grep("needle"),
    grep("needle", "app"),
  ])
  expect(told.slice(1)).toEqual(["app/[id]/page.ts", "app/a.gen", "app/a.gen:1:needle", "app/a.gen:1:needle"])
})

test("grep shows the lines around a match when asked", async () => {
  const { told } = await play({ repo: makeRepo({ a: "1\n2\n3\n4\n5\n" }) }, [
    call("grep", { pattern: "3", context: 1 }),
  ])
  expect(told).toEqual(["a:2:2\na:3:3\na:4:4"])
})
