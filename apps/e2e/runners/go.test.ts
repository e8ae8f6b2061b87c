import { project } from "./real-runner.js"

const reads = project("go", {
  "go.mod": "module m\n\ngo 1.21\n",
  "a/a_test.go": `package a
import ("fmt"; "testing")
func TestAdds(t *testing.T) { fmt.Print("no newline") }
func TestSkipped(t *testing.T) { t.Skip() }
func TestEach(t *testing.T) {
  t.Run("a b", func(t *testing.T) { t.Parallel() })
  t.Run("c", func(t *testing.T) { t.Fail() })
}`,
  "good/good_test.go": `package good\nimport "testing"\nfunc TestGood(t *testing.T) {}`,
  "untested/untested.go": "package untested",
  "unbuilt/unbuilt_test.go": "package unbuilt\nfunc f() { missing() }",
  "exits/exits_test.go": `package exits\nimport ("os"; "testing")\nfunc init() { os.Exit(0) }\nfunc TestNever(t *testing.T) {}`,
  "panics/panics_test.go": `package panics\nimport "testing"\nfunc TestPanics(t *testing.T) { panic(1) }`,
})

for (const command of ["go test", "go test -json"]) {
  reads(`${command} tells tests from skips and packages`, `${command} ./a ./untested ./unbuilt ./exits`, {
    passed: 2,
    failed: 2,
    passedNames: ["m/a > TestAdds", "m/a > TestEach/a_b"],
    failedNames: ["m/a > TestEach", "m/a > TestEach/c"],
    broken: ["m/unbuilt"],
    hollow: ["m/exits"],
  })
}
reads("a cached run reads the same", "go test ./good && go test ./good", {
  passed: 2,
  passedNames: ["m/good > TestGood", "m/good > TestGood"],
})
reads("a panic breaks the package, whose other tests never ran", "go test ./panics", {
  failed: 1,
  failedNames: ["m/panics > TestPanics"],
  broken: ["m/panics"],
})
reads("a pass survives tail", "go test ./good | tail -2", { passed: 1 })
reads("a pattern that matches nothing is an empty report", "go test -run None ./good ./untested", {})
reads("a build gives no report", "go build ./untested && go vet ./unbuilt", undefined)
reads("a pass whose names were cut off gives no report", "go test ./good | tail -1", undefined)
reads("a run under its own GOFLAGS gives no report", "GOFLAGS= go test ./good ./a", undefined)
