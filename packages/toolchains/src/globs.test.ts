import { expect, test } from "bun:test"
import { Glob } from "effect"
import { matcher } from "./globs.js"
import { toolchainsWith } from "./toolchains.js"

const odd = [
  "a[bc]d",
  "[]x]y",
  "a[x",
  "{a,b}/c/{d,e}",
  "a{b",
  "{a,{b,c}d}",
  "{1..3}",
  "{a}b",
  "x\\[id\\]",
  "\\a\\b",
  "./a//b/",
  "a/../b",
  "é-*",
  "a?c",
]
const paths = [
  ...["abd", "]y", "xy", "a[x", "b/c/e", "a{b", "x[id]", "ab", "a/b", "a/b/", "b", "é-1", "abc", "cd", "2", "{a}b"],
  ...["src/a.test.tsx", "pkg/a_test.go", "tests/deep/conftest.py", "src/test/java/ATest.java", "spec/a_spec.rb"],
  ...["Makefile", "lib/CMakeLists.txt", "package.json", "app/vitest.config.mts", ".mocharc.yml", "src/main.rs"],
]

test("a matcher agrees with the glob itself", () => {
  const known = toolchainsWith([]).languages.flatMap(({ tests = [], configuration = [], build = [] }) => [
    ...tests,
    ...configuration,
    ...build,
  ])

  for (const glob of [...odd, ...known]) {
    const expected = paths.filter((path) => Glob.match(Glob.make(glob, { dot: true }), path))
    expect({ glob, found: paths.filter(matcher([glob])) }).toEqual({ glob, found: expected })
  }
})
