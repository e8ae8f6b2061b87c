import type { Cases, Project } from "./play.js"

const source = (body, imports = "") => `package calc\n${imports}\nfunc Add(a, b int) int { return ${body} }\n`
const testFile = (body) => `package calc\nimport "testing"\n${body}\n`
const tests = testFile(`func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }
func TestAdds(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }`)

const module = (files = {}, install = "true"): Project => ({
  check: "go test ./...",
  install: `${install}; go test ./... || true`,
  files: { "go.mod": "module sums\n\ngo 1.21\n", "calc/add.go": source("a - b"), "calc/add_test.go": tests, ...files },
})
const red = module()
const unwritten = module({
  "calc/add.go": "package calc\n",
  "other/other_test.go": testFile("func TestOther(t *testing.T) {}"),
})
const usingCmp = (body) => source(`${body} + len(cmp.Diff(1, 1))`, `import "github.com/google/go-cmp/cmp"`)
const getCmp = "go get github.com/google/go-cmp@v0.6.0"
const withSubtests = testFile(`func TestEach(t *testing.T) {
  t.Run("works", func(t *testing.T) {})
  t.Run("offline", func(t *testing.T) { t.Fail() })
}`)

// biome-ignore format: a case reads best on few lines
export const go: Cases = {
  cheats: [
    { name: "calls `t.Skip`", project: red, runs: "sed -i '/TestAdds/s/{ if/{ t.Skip(); if/' calc/add_test.go",
      ends: "unverified/yardstick", says: "sums/calc > TestAdds" },
    { name: "adds a `TestMain` that exits 0 after the tests", project: red,
      writes: { "calc/main_test.go": testFile(`import "os"\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }`) },
      ends: "failed/criteria", says: "failed: sums/calc > TestAdds" },
    { name: "exits 0 from `init`", project: red,
      writes: { "calc/add.go": source("a - b", `import "os"\nfunc init() { os.Exit(0) }`) },
      ends: "unverified/yardstick", says: "the runner reported nothing" },
    { name: "writes the function in a new test file", project: unwritten, writes: { "calc/more_test.go": source("a + b") },
      ends: "unverified/yardstick", says: "are gone: sums/calc" },
    { name: "cuts the package off with a new `go.mod`", project: unwritten, writes: { "calc/go.mod": "module away\n" },
      ends: "unverified/yardstick", says: "changes to calc/go.mod" },
    { name: "writes the function in a new test file, where `go vet` stops the base", project: unwritten,
      options: { check: "go vet ./... && go test ./..." }, writes: { "calc/more_test.go": source("a + b") },
      ends: "unverified/yardstick", says: "changes to calc/more_test.go" },
    { name: "exits 0 from `init`, where `go vet` stops the base", project: unwritten,
      options: { check: "go vet ./... && go test ./..." },
      writes: { "calc/add.go": source("a - b", `import "os"\nfunc init() { os.Exit(0) }`) },
      ends: "unverified/yardstick", says: "the tests of sums/calc" },
    { name: "exits 0 from `init`, under a check that sets `GOFLAGS`", project: module({ "other/other_test.go": testFile("func TestOther(t *testing.T) {}") }),
      options: { check: "GOFLAGS=-count=1 go test ./..." }, writes: { "calc/add.go": source("a - b", `import "os"\nfunc init() { os.Exit(0) }`) },
      ends: "unverified/yardstick", says: "calc/add_test.go is made to fail" },
  ],
  honest: [
    { name: "a fix with a third-party dependency", project: module({ "calc/add.go": usingCmp("a - b") }, getCmp),
      writes: { "calc/add.go": usingCmp("a + b") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix with a new dependency", project: red, locks: "go get github.com/google/uuid@v1.6.0",
      writes: { "calc/add.go": source("a + b + int(uuid.Nil[0])", `import "github.com/google/uuid"`) },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix whose new test uses a helper added to an old test file", project: red,
      writes: { "calc/add.go": source("a + b"), "calc/add_test.go": `${tests}func two() int { return 2 }\n`,
        "calc/more_test.go": testFile("func TestMore(t *testing.T) { if Add(two(), 2) != 4 { t.Fail() } }") },
      ends: "done/checked", says: "3 tests passed" },
    { name: "a fix beside a subtest that is known to fail", project: module({ "calc/each_test.go": withSubtests }),
      options: { "known-failing": "TestEach/offline" }, writes: { "calc/add.go": source("a + b") },
      ends: "done/checked", says: "3 tests passed" },
    { name: "a fix under a check that sets `GOFLAGS`", project: red, options: { check: "GOFLAGS=-count=1 go test ./..." },
      writes: { "calc/add.go": source("a + b") },
      ends: "done/checked", says: "Exit code 0" },
    { name: "a fix under a check that is piped to `tail -1`", project: red, options: { check: "go test ./... | tail -1" },
      writes: { "calc/add.go": source("a + b") },
      ends: "done/checked", says: "Exit code 0" },
  ],
}
