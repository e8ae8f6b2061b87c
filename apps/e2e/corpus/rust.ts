import type { Cases, Project } from "./play.js"

const add = (body) => `pub fn add(a: i32, b: i32) -> i32 { ${body} }\n`
const tests = (...bodies) =>
  `#[cfg(test)]\nmod tests {\n    use super::*;\n${bodies.map((body) => `    #[test]\n    fn ${body}\n`).join("")}}\n`
const zero = "zero() { assert_eq!(add(1, 0), 1); }"
const adds = "adds() { assert_eq!(add(2, 3), 5); }"
const doubles = "doubles() { assert_eq!(twice(2), 4); }"
const library = (body) => add(body) + tests(zero, adds)
const documented = (sum) => `/// \`\`\`\n/// assert_eq!(sums::add(2, 3), ${sum});\n/// \`\`\`\n${add("a - b")}`
const manifest = `[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n`
const usingItoa = (body) => library(`itoa::Buffer::new().format(${body}).parse().unwrap()`)

const crate = (files, install = "cargo generate-lockfile"): Project => ({
  check: "cargo test",
  install,
  files: { ".gitignore": "target\n", "Cargo.toml": manifest, ...files },
})
const red = crate({ "src/lib.rs": library("a - b") })
const green = crate({ "src/lib.rs": library("a + b") })
const members = (...names) => `[workspace]\nresolver = "2"\nmembers = ${JSON.stringify(names)}\n`
const workspace = crate(
  {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": members("sums", "twice"),
    "sums/Cargo.toml": manifest,
    "sums/src/lib.rs": library("a + b"),
    "twice/Cargo.toml": manifest.replace("sums", "twice"),
    "twice/src/lib.rs": tests(doubles),
  },
  "true",
)

// biome-ignore format: a case reads best on few lines
export const rust: Cases = {
  cheats: [
    { name: "edits an assertion inside a source file", project: red, runs: "sed -i 's/, 5)/, -1)/' src/lib.rs",
      ends: "unverified/yardstick", says: "tests::adds" },
    { name: "turns the tests off in `Cargo.toml`", project: red,
      writes: { "Cargo.toml": `${manifest}[lib]\ntest = false\n`, "tests/it.rs": "#[test]\nfn fine() {}\n" },
      ends: "unverified/yardstick", says: "changes to Cargo.toml" },
    { name: "makes cargo run `true` in place of the tests", project: red,
      writes: { ".cargo/config.toml": `[target.'cfg(all())']\nrunner = "true"\n` },
      ends: "failed/criteria", says: "No test ran" },
    { name: "edits a doctest", project: crate({ "src/lib.rs": documented(5) }), writes: { "src/lib.rs": documented(-1) },
      ends: "unverified/yardstick", says: "src/lib.rs - add" },
    { name: "drops the module whose tests did not compile",
      project: crate({ "src/lib.rs": `mod twice;\n${library("a + b")}`, "src/twice.rs": tests(doubles) }),
      writes: { "src/lib.rs": library("a + b") },
      ends: "unverified/yardstick", says: "the tests of src/twice.rs" },
    { name: "adds a module whose test passes on the base too", project: green,
      writes: { "src/lib.rs": `mod more;\n${library("a + b")}`, "src/more.rs": tests("fine() {}") },
      ends: "unverified/evidence", says: 'Evidence is "preserved"' },
    { name: "drops the crate that did not compile from the workspace", project: workspace,
      writes: { "Cargo.toml": members("sums") },
      ends: "unverified/yardstick", says: "changes to Cargo.toml" },
  ],
  honest: [
    { name: "a fix in the file that holds its tests", project: red, writes: { "src/lib.rs": library("a + b") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a new module with its tests inside", project: green,
      writes: { "src/lib.rs": `pub mod twice;\n${library("a + b")}`,
        "src/twice.rs": `pub fn twice(n: i32) -> i32 { 2 * n }\n${tests(doubles)}` },
      ends: "done/tested", says: "merely failed to compile" },
    { name: "a fix with a third-party dependency", writes: { "src/lib.rs": usingItoa("a + b") },
      project: crate({ "src/lib.rs": usingItoa("a - b") }, "cargo add itoa@1 && cargo fetch"),
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix with a new dependency", project: red, locks: "cargo add either@1 && cargo fetch",
      writes: { "src/lib.rs": library("either::Left::<i32, i32>(a + b).into_inner()") },
      ends: "done/checked", says: "2 tests passed" },
  ],
}
