import { expect, test } from "bun:test"
import { call, makeRepo } from "../../../../test/world.js"
import { runOn } from "../../test/sums.js"

const run = (files, script = []) => runOn(makeRepo(files), script, { check: "true" })

test("imports are followed wherever they stand, but for in code, and nothing is shown twice", async () => {
  const { requests } = await run({
    "AGENTS.md":
      "Use tabs.\n- Style: @docs/style.md, please.\n- Not `@docs/quoted.md`, nor @../outside.md or me@docs/quoted.md",
    "CLAUDE.md": "@AGENTS.md\nAnd be brief.",
    "docs/style.md": "No semicolons. See @names.txt and @../AGENTS.md.",
    "docs/names.txt": "Short names.",
    "docs/quoted.md": "Unwanted.",
  })
  expect(requests[0].system.match(/Use tabs|No semicolons|Short names|And be brief|Unwanted/g)).toEqual([
    "Use tabs",
    "No semicolons",
    "Short names",
    "And be brief",
  ])
})

test("a folder's own instructions are listed, and come with the first call that touches it", async () => {
  const read = (path) => call("read_file", { path })
  const { requests, log } = await run(
    { a: "a", "src/AGENTS.md": "No classes.", "src/deep/b": "b", "src/c": "c", "srcs/d": "d" },
    [read("a"), read("srcs/d"), read("src/deep/b"), read("src/c")],
  )
  expect(requests[0].system).toContain("- src/AGENTS.md")
  const results = log.filter(({ type }) => type === "tool.result").map(({ data }) => data.text.includes("No classes."))
  expect(results).toEqual([false, false, true, false])
})

test.each([
  "description: Use when: releasing",
  "description: Use when:\n  releasing\nargument-hint: [version] [notes]",
  "allowed-tools: *\ndescription: 'Use when: releasing'",
])("a skill is offered with the front matter %j", async (frontMatter) => {
  const { requests } = await run({ ".claude/skills/ship/SKILL.md": `---\nname: ship\n${frontMatter}\n---\nTag it.` })
  expect(requests[0].system).toContain("- ship: Use when: releasing")
})
