/** A project that bun, jest and vitest can all run. */
export const jestStyleProject: Readonly<Record<string, string>> = {
  "package.json": "{}",
  "a.test.js": `test("adds", () => console.log("hello"))
test("fails", () => expect(1).toBe(2))
test.skip("skipped", () => {})
test.todo("todo")
describe("suite", () => {
  describe("deep", () => { it("bad", () => { throw new Error("x") }) })
  it("inner", () => {})
})`,
  "good.test.js": `test("good", () => {})`,
  "unloadable.test.js": `require("./missing")`,
  "exits.test.js": `process.exit(0)\ntest("never", () => {})`,
}
