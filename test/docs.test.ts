import { expect, test } from "bun:test"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { missionOptions } from "#schemas"
import { scratch } from "./scratch.js"
import { cli, makeRepo, openMissions, scratchEnv } from "./world.js"

const root = join(import.meta.dir, "..")
const read = (path) => readFileSync(join(root, path), "utf8")
const inFolder = (folder, extension) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(extension) ? [`${folder}/${name}`] : []))
const guide = inFolder("docs/guide", ".md")
const pages = ["README.md", "CHANGELOG.md", ...inFolder("docs", ".md"), ...guide]
const examples = inFolder("docs/examples", ".ts")
const blocks = (page, language) =>
  [...read(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)].flatMap(([, tag, code]) => (tag === language ? [code] : []))

test.each(examples)("%s prints what its comments say", async (example) => {
  const options = { cwd: makeRepo({ "a.txt": "" }), env: scratchEnv(), stderr: "pipe" }
  const { stdout, stderr, exited } = Bun.spawn([process.execPath, join(root, example)], options)
  const expected = [...read(example).matchAll(/^console\.log\(.* \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`)
  expect(expected).not.toEqual([])
  expect([await stdout.text(), await stderr.text(), await exited]).toEqual([expected.join(""), "", 0])
})

test("every program in the docs is from one of those examples", () => {
  const sources = examples.map(read)
  const programs = pages.flatMap((page) => blocks(page, "ts"))
  expect(programs.length).toBeGreaterThan(4)
  expect(programs.filter((program) => !sources.some((source) => source.includes(program)))).toEqual([])
})

test("every link leads to a file, and to a heading in it", () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    )
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const path = file === "" ? page : join(dirname(page), file)
      return existsSync(join(root, path)) && (!anchor || anchors(path).includes(anchor)) ? [] : [`${page}: ${link}`]
    }),
  )
  expect(broken).toEqual([])
})

test("the CLI's page has every command, flag and field, and its mission file works", async () => {
  const page = read("docs/cli.md")
  const { stdout } = await cli(["--help"], scratchEnv())
  const commands = [...stdout.matchAll(/^ {2}([a-z]+) {2}/gm)].map(([, name]) => name)
  expect(commands).toContain("dispatch")

  await using missions = openMissions()
  const file = join(scratch({ "mission.md": blocks("docs/cli.md", "md")[0] }), "mission.md")
  const mission = await missions.use((service) => service.create({ file, repo: makeRepo({}), sandbox: "off" }))
  expect(mission.criteria).toMatchObject([{ name: "npm test" }])

  const flags = Object.keys(missionOptions).map((key) => (key === "goal" ? key : `--${key}`))
  const names = [...commands, ...flags, ...Object.keys(mission)]
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(page))).toEqual([])
})

test("the guide keeps within 5,000 words, and each other page within 2,000", () => {
  const words = (page) => read(page).match(/\S+/g).length
  expect(guide.reduce((sum, page) => sum + words(page), 0)).toBeLessThanOrEqual(5000)
  expect(pages.filter((page) => words(page) > 2000)).toEqual([])
})
