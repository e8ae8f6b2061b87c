import { describe, expect, test } from "bun:test"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { BunServices } from "@effect/platform-bun"
import { Effect, Layer } from "effect"
import { scratch } from "../../../test/scratch.js"
import { optionKeys } from "../../schemas/src/options.js"
import { Machine } from "../../workspace/src/system.js"
import { readConfig, readMissionFile } from "./option-files.js"

const machine = Layer.succeed(Machine, { home: "/home/ada/.theseus", env: { HOME: "/home/ada" } })
const run = (task) => Effect.runPromise(Effect.provide(task, [machine, BunServices.layer]))

const saved = (name, content) => join(scratch({ [name]: content }), name)
const reading = (path) => (path.endsWith("config.yaml") ? readConfig(path, optionKeys) : readMissionFile(path))
const read = (name, content) => run(reading(saved(name, content)))

const goal = "Fix the café's parser"
const keys = { "max-steps": 40, "max-cost": 2.5, timeout: "1h30m", network: true }
const yamlKeys = "max-steps: 40\nmax-cost: 2.5\ntimeout: 1h30m\nnetwork: true\n"

const formats = {
  "mission.md": (check) => `---\ncheck: ${check}\n${yamlKeys}---\n\n${goal}\n`,
  "mission.yaml": (check) => `goal: ${goal}\ncheck: ${check}\n${yamlKeys}`,
  "mission.json": (check) => `${JSON.stringify({ goal, check: JSON.parse(check), ...keys }, null, "\t")}\n`,
  "config.yaml": (check) => `goal: ${goal}\ncheck: ${check}\n${yamlKeys}`,
}

const savings = {
  "as it is": (text) => text,
  "with a BOM": (text) => `\uFEFF${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "with a BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "with no final newline": (text) => text.trimEnd(),
  "with trailing spaces": (text) => text.replaceAll("\n", "  \n"),
  "with blank lines around it": (text) => `\n\n${text}\n\n`,
}

describe.each(Object.entries(formats))("%s", (name, format) => {
  test.each(Object.entries(savings))("reads the same %s, with one check or a list", async (_, save) => {
    for (const check of ['"npm test"', '["npm test"]']) {
      expect(await read(name, save(format(check)))).toEqual({ ...keys, goal, check: ["npm test"], timeout: 5_400_000 })
    }
  })
})

test.each([
  ["a block list", "m.yml", "check:\n  - a\n  - b c # why", { check: ["a", "b c"] }],
  ["a script of several lines", "m.yaml", "check: |\r\n  a\r\n  b\r\n", { check: ["a\nb"] }],
  ["a number in quotes", "m.json", '{ "attempts": "2" }', { attempts: 2 }],
  ["a key with no value as not given", "m.yaml", "goal: a\ncheck:", { goal: "a" }],
  ["off as a word", "m.yaml", "sandbox: off", { sandbox: "off" }],
  ["a # in quotes", "m.yaml", 'goal: "Fix issue #12"', { goal: "Fix issue #12" }],
  ["a comment after a number", "m.yaml", "attempts: 3 #2 was too few", { attempts: 3 }],
  ["a # in a block", "m.yaml", "goal: |\n  Fix issue #12", { goal: "Fix issue #12" }],
  ["comments in JSON", "m.json", '{\n// "check": "old",\n"check": "new" }', { check: ["new"] }],
  ["an extension in capitals", "M.MD", "Fix it", { goal: "Fix it" }],
  ["Markdown with no front matter", "m.md", "# Fix\n\n---\n\nissue #12\n", { goal: "# Fix\n\n---\n\nissue #12" }],
  ["empty front matter", "m.md", "---\n---\nFix it", { goal: "Fix it" }],
  ["front matter closed by dots", "m.md", "---\ncheck: a\n...\nFix it", { goal: "Fix it", check: ["a"] }],
  ["a second fence as the goal's", "m.md", "---\n---\na\n---\ncheck: b", { goal: "a\n---\ncheck: b" }],
  ["a fence inside a value", "m.md", "---\ngoal: |\n  a\n  ---\n  b\n---\n", { goal: "a\n---\nb" }],
  ["~ as the home folder", "m.yaml", "repo: ~/code", { repo: "/home/ada/code" }],
  ["a configuration of only comments", "config.yaml", "# model: ollama/qwen3\n", {}],
])("reads %s", async (_, name, content, options) => {
  expect(await read(name, content)).toEqual(options)
})

test("a mission file's repo is found from the file", async () => {
  const folder = scratch({ "missions/m.yaml": "repo: ../app" })
  expect(await run(readMissionFile(join(folder, "missions/m.yaml")))).toEqual({ repo: join(folder, "app") })
})

const expectRefusal = async (path, cause, task = reading(path)) => {
  const { kind, message } = await run(Effect.flip(task))
  expect(kind).toBe("config")
  expect(message).toStartWith(path)
  expect(message).toContain(cause)
}

test.each([
  ["another extension", "m.txt", "Fix it", "must end in .md, .yaml or .json"],
  ["an empty file", "m.json", "\uFEFF\n", "is empty"],
  ["UTF-16", "m.yaml", Buffer.from("\uFEFFgoal: a", "utf16le"), "is not UTF-8"],
  ["Latin-1", "m.md", Buffer.from("café au lait", "latin1"), "is not UTF-8"],
  ["a huge file", "m.md", "a".repeat(2 ** 20 + 1), "1 MiB"],
  ["a NUL", "m.md", "Fix\0it", "goal must be text"],
  ["an unknown key", "config.yaml", "max_steps: 3", '"max_steps" is not a key'],
  ["a list of keys", "m.yaml", "- check: a", "expected keys with values"],
  ["a key twice in YAML", "m.yaml", "check: a\ncheck: b", "Duplicate key 'check'"],
  ["a key twice in JSON", "m.json", '{\n\t"check": "a",\n\t"check": "b"\n}', "Duplicate key 'check'"],
  ["a trailing comma", "m.json", '{\n"check": "a",\n}', "line 3"],
  ["a goal that a # would cut short", "m.yaml", "goal: Fix issue #12 now", 'the # after "Fix issue"'],
  ["a listed value that a # would cut short", "m.md", "---\njudge:\n- Closes #3\n---\na", 'the # after "Closes"'],
  ["a bare glob", "config.yaml", "protect: **/*.snap", "Put text in quotes"],
  ["a bare negation", "m.yaml", "check: ! grep TODO a.js", "Put text in quotes"],
  ["a command that YAML takes for a boolean", "m.yaml", "check: true", "Put text in quotes"],
  ["a no-break space", "m.yaml", "goal: a\ncheck:\u00a0b", "Line 2 has a no-break space"],
  ["a code fence", "m.json", "```json\n{}\n```", "Remove the ``` lines"],
  ["a time with no unit", "m.yaml", "timeout: 30", "timeout must be a time with its unit"],
  ["a thousands separator", "m.yaml", "max-tokens: 1,000", 'not "1,000"'],
  ["bad front matter, by the file's line", "m.md", "\n---\ncheck: a\nsetup: b: c\n---\nFix it", "line 4"],
  ["front matter left open", "m.md", "---\ncheck: a\n\nFix it", "no closing ---"],
  ["front matter under a title", "m.md", "# Fix\n---\nholdout: a\n---\nit", "at the top of the file"],
  ["front matter in TOML", "m.md", '+++\ncheck = "a"\n+++\nFix it', "must be YAML"],
  ["two goals", "m.md", "---\ngoal: a\n---\nb", "another in its body"],
])("refuses %s, naming the file and the cause", (_, name, content, cause) => expectRefusal(saved(name, content), cause))

test("refuses a mission file that is missing, or is a folder", async () => {
  const path = join(scratch(), "m.md")
  await expectRefusal(path, "does not exist")
  mkdirSync(path)
  await expectRefusal(path, "is not a regular file")
})

test("a missing configuration is none, and a config.yml is not passed over in silence", async () => {
  expect(await run(readConfig(join(scratch(), "config.yaml"), optionKeys))).toBeUndefined()
  const path = saved("config.yml", "check: a")
  await expectRefusal(path, "Name it config.yaml", readConfig(path.replace(/yml$/, "yaml"), optionKeys))
})
