import { describe, expect, test } from "bun:test"
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { Effect } from "effect"
import { scratch } from "../../../../test/scratch.js"
import { ownedEntry } from "./owned-entry.js"
import { carryOut } from "./plan.js"
import { jsonServers, tomlServers } from "./slots.js"

const inFile = (slot, content?) => {
  const [home, path] = [
    scratch(),
    join(content === undefined ? join(scratch(), "new") : scratch({ config: content }), "config"),
  ]
  const go = async (direction, url = "http://a/$&") =>
    (await Effect.runPromise(carryOut([ownedEntry(home, { name: "host", path, slot, value: { url } })], direction)))[0]
      .result
  const text = () => readFileSync(path, "utf8")
  return {
    home,
    path,
    go,
    text,
    save: (edited) => writeFileSync(path, edited),
    entry: () => slot.read(text()).success.entry,
  }
}

const json = '{\n  // Mine\n  "theme": "dark",\n  "mcpServers": {\n    "other": { "command": "x" }\n  }\n}\n'
const toml = '# Mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x" # too\n'
const saved = (text) => [
  text,
  `\uFEFF${text}`,
  text.replaceAll("\n", "\r\n"),
  text.trimEnd(),
  text.replaceAll("  ", "\t"),
  "",
]

describe.each([
  [
    "JSON",
    jsonServers,
    json,
    ["{}", '{"a":1}', '{"mcpServers":{}}', '{"mcpServers":{"b":{},},}'],
    ['{"a":', "[]", '{"mcpServers":3}'],
  ],
  ["TOML", tomlServers, toml, ["[mcp_servers]\n", "# only a comment"], ["a = ", "mcp_servers = 3"]],
])("in %s", (_, slot, typical, unusual, unreadable) => {
  test.each([...saved(typical), ...unusual])(
    "an entry is added, updated and removed, and every byte is as it was: %j",
    async (content) => {
      const file = inFile(slot, content)
      expect([await file.go("apply"), await file.go("apply"), file.entry()]).toEqual([
        "changed",
        "satisfied",
        { url: "http://a/$&" },
      ])
      expect([await file.go("apply", "http://b"), file.entry()]).toEqual(["changed", { url: "http://b" }])
      expect([await file.go("undo"), await file.go("undo"), file.text()]).toEqual(["changed", "satisfied", content])
    },
  )

  test("a file and a folder that had to be made are removed again", async () => {
    const file = inFile(slot)
    await file.go("apply")
    await file.go("undo")
    expect(existsSync(dirname(file.path))).toBe(false)
  })

  test("an entry that the user has edited is a conflict, and is left alone", async () => {
    const file = inFile(slot, typical)
    await file.go("apply")
    const edited = file.text().replace("http://a", "http://mine")
    file.save(edited)
    expect([await file.go("apply"), await file.go("undo"), file.text()]).toEqual(["conflict", "conflict", edited])
  })

  test.each([...unreadable, Buffer.from("# caf\xe9\n", "latin1")])(
    "a file that cannot be understood is left alone: %j",
    async (content) => {
      const file = inFile(slot, content)
      expect([await file.go("apply"), readFileSync(file.path)]).toEqual(["conflict", Buffer.from(content)])
    },
  )

  test("a run that was killed between its intent and its write converges", async () => {
    const file = inFile(slot, typical)
    await file.go("apply")
    const first = file.text()
    await file.go("apply", "http://b")
    file.save(first)
    expect([await file.go("apply", "http://c"), await file.go("undo"), file.text()]).toEqual([
      "changed",
      "changed",
      typical,
    ])
  })

  test("a linked file stays a link, with its mode", async () => {
    const [file, real] = [inFile(slot), join(scratch({ real: typical }), "real")]
    mkdirSync(dirname(file.path))
    symlinkSync(real, file.path)
    chmodSync(real, 0o640)
    await file.go("apply")
    expect([lstatSync(file.path).isSymbolicLink(), statSync(real).mode & 0o777, readdirSync(dirname(real))]).toEqual([
      true,
      0o640,
      ["real"],
    ])
  })
})

test("what a host has added and formatted anew stays when the entry goes", async () => {
  const claude = inFile(jsonServers, '{"a":1}')
  await claude.go("apply")
  claude.save(JSON.stringify({ ...JSON.parse(claude.text()), b: 2 }, null, 4))
  expect([await claude.go("undo"), JSON.parse(claude.text())]).toEqual(["changed", { a: 1, b: 2 }])

  const codex = inFile(tomlServers, toml)
  await codex.go("apply")
  codex.save(`${codex.text().replace("url =", "url=")}# Later\n[projects.a]\nb = 1\n`)
  expect([await codex.go("undo"), codex.text()]).toEqual(["changed", `${toml}\n# Later\n[projects.a]\nb = 1\n`])
})

test("servers in an inline table, which cannot be added to, are not touched", async () => {
  const file = inFile(tomlServers, 'mcp_servers = { other = { command = "x" } }\n')
  expect([await file.go("apply"), file.text()]).toEqual(["failed", 'mcp_servers = { other = { command = "x" } }\n'])
})
