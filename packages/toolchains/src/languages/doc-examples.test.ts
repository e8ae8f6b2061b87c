import { describe, expect, test } from "bun:test"
import { graft } from "../../test/files-of.js"
import { graftDoctests } from "./python-doctests.js"
import { graftRustTests } from "./rust-tests.js"

describe("Python", () => {
  const file = (doc, body) => `"""Sums."""
def one(): return 1
class Sums:
    @cached
    async def add(self, a: dict[str, int] = {"):": 1},
            b=lambda: 2) -> int:  # why
${doc}        return ${body}
`
  const example = (result, prose = "Adds.") =>
    `        """${prose}\n\n        >>> add(2, 3)\n        ${result}\n\n        def add(no): code\n        """\n`

  test.each([
    ["edited", example(-1)],
    ["skipped", example(5).replace("3)", "3)  # doctest: +SKIP")],
    ["removed", ""],
  ])("a doctest that was %s is put back, and the code is kept", async (_, doc) => {
    expect(await graft(graftDoctests, file(doc, "new"), file(example(5), "old"))).toBe(file(example(5), "new"))
  })

  test("prose is source", async () => {
    const source = file(example(5, "Sums."), "new")
    expect(await graft(graftDoctests, source, file(example(5), "old"))).toBe(source)
  })

  test("a module's own doctest is put back", async () => {
    const module = (result) => `# coding: utf-8\n'''\n>>> 1\n${result}\n'''\n`
    expect(await graft(graftDoctests, `${module(2)}x = 2\n`, `${module(1)}x = 1\n`)).toBe(`${module(1)}x = 2\n`)
  })
})

describe("Rust", () => {
  const example = (mark, code, fence = "") => `${mark} \`\`\`${fence}\n${mark} ${code}\n${mark} \`\`\`\n`
  const file = (inner, outer, body) =>
    `${inner}\nuse a::b;\nimpl Sums {\n${outer}#[inline]\npub fn add() -> i32 { ${body} }\n}\n`
  const [inner, outer] = [example("//!", "run()"), example("///", "assert!(add())")]

  test.each([
    ["edited", example("//!", "1"), example("///", "1")],
    ["ignored", inner, example("///", "assert!(add())", "ignore")],
    ["removed", "", ""],
  ])("a doctest that was %s is put back, and the code is kept", async (_, ...docs) => {
    expect(await graft(graftRustTests, file(...docs, "new"), file(inner, outer, "old"))).toBe(file(inner, outer, "new"))
  })

  test("prose is source", async () => {
    const source = file(inner, `/// Adds.\n${outer}`, "new")
    expect(await graft(graftRustTests, source, file(inner, outer, "old"))).toBe(source)
  })
})
