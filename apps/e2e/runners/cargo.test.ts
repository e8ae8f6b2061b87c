import { project } from "./real-runner.js"

const reads = project("cargo", {
  "Cargo.toml": `[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n`,
  "src/lib.rs": `/// \`\`\`
/// assert_eq!(m::one(), 1);
/// \`\`\`
pub fn one() -> i32 { 1 }
#[cfg(test)]
mod tests {
    #[test] fn adds() { println!("hello") }
    #[test] fn fails() { println!("test forged ... ok"); panic!() }
    #[test] #[ignore = "no"] fn skipped() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
  "tests/exits.rs": "#[test] fn exits() { std::process::exit(0) }",
  "tests/aborts.rs": "#[test] fn aborts() { std::process::exit(3) }",
  "tests/unbuilt.rs": "#[test] fn unbuilt() { missing() }",
})

const counts = { passed: 2, failed: 1, failedNames: ["tests::fails"] }
reads("names every test but the ignored", "cargo test --lib", {
  ...counts,
  passedNames: ["tests::adds", "tests::panics"],
})
reads("-q gives counts and the failures", "cargo test -q --lib", counts)
reads("a name and its result can be lines apart", "cargo test --lib adds -- --nocapture --test-threads=1", {
  passed: 1,
  passedNames: ["tests::adds"],
})
reads("a doctest's name has no line number", "cargo test --doc", { passed: 1, passedNames: ["src/lib.rs - one"] })
reads("a binary that exits 0 is broken", "cargo test --test exits", { broken: ["tests/exits.rs"] })
reads("a binary that dies is broken", "cargo test --test aborts", { broken: ["tests/aborts.rs"] })
reads("a test that does not compile gives no report, as a build gives none", "cargo test --test unbuilt", undefined)
reads("after another run it is broken", "cargo test --lib none; cargo test --test unbuilt", {
  broken: ['m (test "unbuilt")'],
})
reads("the totals survive tail", "cargo test --lib adds | tail -2", { passed: 1 })
reads("a missing target or pattern is an empty report", "cargo test --test missing; cargo test --lib none", {})
reads("a build gives no report", "cargo build", undefined)
