import { expect, test } from "bun:test"
import { graft } from "../../test/files-of.js"
import { graftRustTests } from "./rust-tests.js"

const tests = (body: string) => `#[cfg(test)]\nmod tests { #[test] fn t() { ${body} } }`

test("puts back an edited test module and keeps the fix", async () => {
  const grafted = await graft(
    graftRustTests,
    `fn a() { 2 }\n${tests("")}\nfn z() {}`,
    `fn a() { 1 }\n${tests("check()")}`,
  )
  expect(grafted).toBe(`fn a() { 2 }\n${tests("check()")}\nfn z() {}`)
})

test("returns the source when the tests are the same", async () => {
  const source = `fn a() { 2 }\n${tests("x")}\n#[test] fn new() {}`
  expect(await graft(graftRustTests, source, `${tests("x")}\nfn a() { 1 }`)).toBe(source)
  expect(await graft(graftRustTests, source, "")).toBe(source)
})

test.each([
  `"}\\"}"`,
  `r#"}"}"#`,
  `br"\\"`,
  `'}'`,
  `'\\''; '"'; b'{'; '\\u{7d}'; '\\\\'`,
  `fn f<'a>(x: &'a str) -> &'a str { x }`,
  "/* /* } */ } */",
  "// }\n",
])("is not misled by %s", async (code) => {
  const after = "\nfn after() {}"
  expect(await graft(graftRustTests, `${tests(code)}${after}`, tests("base"))).toBe(`${tests("base")}${after}`)
})

test("an attribute in a string or a comment marks nothing", async () => {
  expect(await graft(graftRustTests, "", `const A: &str = "#[cfg(test)] mod t {}";\n// #[test]\nfn a() {}`)).toBe("")
})

test("takes only what needs cfg(test)", async () => {
  const yardstick = `#[cfg(not(test))] fn a() {}\n#[cfg(any(test, unix))] fn b() {}\n#[cfg(all(unix, test))] fn c() {}`
  expect((await graft(graftRustTests, "", yardstick)).trim()).toBe("#[cfg(all(unix, test))] fn c() {}")
})

test("restores a bare test that was ignored, and one that was deleted", async () => {
  const yardstick = "#[test] fn a() {}\n#[tokio::test] async fn b() {}"
  expect(await graft(graftRustTests, "#[ignore] #[test] fn a() {}", yardstick)).toBe(`${yardstick}\n`)
})

test("puts an item back inside its own block, with the block if that is gone", async () => {
  const yardstick = `pub mod a { impl S { fn f() {} #[cfg(test)] fn probe() {} } }`
  expect(await graft(graftRustTests, "mod a { fn g() {} }", yardstick)).toBe(
    "mod a { fn g() {} \nimpl S {\n#[cfg(test)] fn probe() {}\n}\n}",
  )
})

test("an edited import or constant is replaced, not doubled", async () => {
  const yardstick = "#[cfg(test)] use a::b;\n#[cfg(test)] pub const C: S = S { x: 1 };"
  expect(
    await graft(graftRustTests, "#[cfg(test)] use a::{b, c};\n#[cfg(test)] pub const C: S = S { x: 2 };", yardstick),
  ).toBe(yardstick)
})

test("a file that is all tests is taken whole", async () => {
  expect(await graft(graftRustTests, "#![cfg(test)]\nfn helper() {}", "#![cfg(test)]\nfn old() {}")).toBe(
    "#![cfg(test)]\nfn old() {}",
  )
})

test.each([`fn a() { "`, "}}} #[", "/* /*", "#[test]", `r#"`, "'"])("survives the broken source %s", async (source) => {
  expect(await graft(graftRustTests, source, tests("x"))).toContain(tests("x"))
})
