import { expect, test } from "bun:test"
import { Effect } from "effect"
import { covers } from "#proof"
import { decodeText } from "../front-matter.js"
import { formatRule, parseRule } from "./rule.js"
import { findRules } from "./search.js"

const parse = (text, name = "r.md") =>
  Effect.flatMap(decodeText(name, Buffer.from(text)), (markdown) => parseRule("", name, markdown))
const read = (text, name?) => Effect.runSync(parse(text, name))
const withKeys = (keys) => `---\ndescription: Be tidy\n${keys}\n---\nAlways.\n`

test("a rule reads the same with a BOM, CRLF, or blank lines before it", () => {
  const text = withKeys("paths:\n  - src/**\ncheck: |\n  true\n  false")
  expect(read(text)).toEqual({
    name: "r",
    folder: "",
    file: ".theseus/rules/r.md",
    description: "Be tidy",
    paths: ["src/**"],
    check: "true\nfalse",
    body: "Always.",
  })
  for (const other of [`\uFEFF${text}`, text.replaceAll("\n", "\r\n"), `\n\n${text}`])
    expect(read(other)).toEqual(read(text))
})

test.each([
  ["a plural key", withKeys("checks: make lint"), '"checks" is not a key. The keys are description, paths, check.'],
  ["a singular key", withKeys("path: src"), '"path" is not a key'],
  ["an empty check", withKeys("check:"), "check is empty"],
  ["a list of checks", withKeys("check: [a, b]"), "check must be one shell command"],
  ["a check that YAML reads as a boolean", withKeys("check: false"), "check must be one shell command"],
  ["a check that starts with a tag", withKeys("check: ! grep TODO a"), "Put text in quotes"],
  ["two checks", withKeys("check: a\ncheck: b"), "Duplicate key"],
  ["an empty list of paths", withKeys("paths: []"), "paths must be a glob or a list"],
  ["a glob that starts with an alias", withKeys("paths: **/*.ts"), "Put text in quotes"],
  ["a path that climbs", withKeys("paths: ../src"), "paths must stay in the rule's folder"],
  ["a Windows path", withKeys("paths: src\\api"), 'use /, not "src\\api"'],
  ["a check below the fence", withKeys("---\ncheck: make lint"), "check is below the closing ---"],
  ["a check that is indented", withKeys("  check: make lint"), "line 3"],
  ["no description", "---\ncheck: make lint\n---\n", "description is missing"],
  ["a title above the front matter", `# Tidy\n${withKeys("")}`, "must start with front matter"],
  ["no closing fence", "---\ndescription: Be tidy\n", "no closing ---"],
  ["nothing", "", "must start with front matter"],
])("a rule with %s is refused, by its file and the cause", (_, text, cause) => {
  const { kind, message } = Effect.runSync(Effect.flip(parse(text)))
  expect(kind).toBe("config")
  expect(message).toStartWith(".theseus/rules/r.md: ")
  expect(message).toContain(cause)
})

test.each([
  ["", ["a.ts", ".env", "src/b.ts"], []],
  ["paths: src", ["src/a.ts", "lib/src/a.ts"], ["srcs/a.ts"]],
  ["paths: ./src/", ["src/x/a.ts"], ["lib/src/a.ts"]],
  ["paths: .", ["a.ts", "src/a.ts"], []],
  ['paths: "*.{ts,tsx}"', ["a.ts", "src/.x/a.tsx"], ["a.js"]],
  ["paths: src/**, lib/*.{c,h}", ["src/a", "lib/a.h"], ["lib/a.o"]],
  ["paths: app/[id]/**", ["app/[id]/page.tsx"], ["app/id/page.tsx"]],
  ['paths: [src/**, "!*.test.ts"]', ["src/a.ts"], ["src/a.test.ts", "a.ts"]],
  ['paths: "!docs"', ["a.ts"], ["docs/a.md"]],
])("%p covers what its writer means", (keys, inside, outside) => {
  expect([...inside, ...outside].filter(covers(read(withKeys(keys))))).toEqual(inside)
})

test("a subfolder's rule covers only that folder", () => {
  const paths = ["web/src/a.ts", "src/a.ts", "web/a.ts", "website/src/a.ts"]
  expect(paths.filter(covers({ folder: "web", paths: ["src/**"] }))).toEqual(["web/src/a.ts"])
  expect(paths.filter(covers({ folder: "web", paths: [] }))).toEqual(["web/src/a.ts", "web/a.ts"])
})

test.each(['! grep "a #1" b', "x\ncheck: evil\n---", "'\\\"", "*: &a é🙂", "true"])(
  "%p is written so that it reads back as it was",
  (text) => {
    const terms = { description: "Say: it", paths: ["*.ts"], check: text, body: `---\ncheck: other\n---\n${text}` }
    expect(read(formatRule(terms))).toMatchObject(terms)
  },
)

test("rules are found by words in any form, by path and by name, the most fitting first", () => {
  const rules = [
    read("---\ndescription: Write short commits\n---\nDo not log them.", "commits.md"),
    read("---\ndescription: Use the logger\npaths: src/api/**\n---\n", "logs.md"),
    read("---\ndescription: Migrations are append-only\npaths: db\n---\n", "db.md"),
  ]
  const names = (query) =>
    Object.values(Effect.runSync(findRules(rules, query))).map((some) => some.map(({ name }) => name).join(" "))
  expect(names({ query: "the rules for Logging" })).toEqual(["logs commits", ""])
  expect(names({ query: "migration" })).toEqual(["db", ""])
  expect(names({ path: "db/1.sql" })).toEqual(["db commits", ""])
  expect(names({ path: "src" })).toEqual(["logs commits", ""])
  expect(names({ name: "db.md" })).toEqual(["db", ""])
  expect(names({ query: "zebra" })).toEqual(["", "commits logs db"])
  expect(Effect.runSync(Effect.flip(findRules(rules, { name: "x" }))).message).toContain("commits, logs, db")
})
