import { expect, test } from "bun:test"
import { layoutOf } from "./layout.js"

test("a small repository is shown whole, and a chain of folders takes one line", () => {
  expect(layoutOf(["pom.xml", "src/main/java/a/b/C.java", "src/main/java/a/b/D.java", "src/test/T.java"])).toBe(
    "./: pom.xml\nsrc/main/java/a/b/: C.java, D.java\nsrc/test/: T.java",
  )
})

test.each([7, 3000])("20,000 files in %d packages take under 8,000 characters", (packages) => {
  const layout = layoutOf(Array.from({ length: 20_000 }, (_, n) => `packages/p${n % packages}/src/d${n % 50}/f${n}.ts`))
  expect([layout.length < 8000, layout]).toEqual([true, expect.stringContaining("p1/")])
})
