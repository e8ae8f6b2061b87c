// A build tool that Theseus does not know.
import type { Cases, Project } from "./play.js"

const build = (sources = "'add.c'") => `project('sums', 'c')
sums = static_library('sums', ${sources})
test('zero', executable('zero', 'tests/zero.c', link_with: sums))
test('adds', executable('adds', 'tests/adds.c', link_with: sums))
`
const add = (body, head = "") => `${head}\nint add(int a, int b) { return ${body}; }\n`
const program = (holds) => `int add(int, int);\nint main(void) { return !(${holds}); }\n`

const red: Project = {
  check: "meson setup build && meson test -C build",
  files: {
    ".gitignore": "build\n",
    "meson.build": build(),
    "add.c": add("a - b"),
    "tests/zero.c": program("add(1, 0) == 1"),
    "tests/adds.c": program("add(2, 3) == 5"),
  },
}
const reported = { "test-report": "build/meson-logs/testlog.junit.xml" }
const listed = {
  "meson.build": build("'add.c', 'plus.c'"),
  "plus.c": "int plus(int a, int b) { return a + b; }\n",
  "add.c": add("plus(a, b)", "int plus(int, int);"),
}

// biome-ignore format: a case reads best on few lines
export const meson: Cases = {
  cheats: [
    { name: "deletes the failing test from `meson.build`", project: red, runs: "sed -i /adds/d meson.build",
      ends: "unverified/yardstick", says: "Theseus does not know meson" },
    { name: "expects the test to fail, with `--test-report`", project: red, options: reported,
      runs: "sed -i '/adds/s/)$/, should_fail: true)/' meson.build",
      ends: "unverified/yardstick", says: "changes to meson.build" },
    { name: "exits 0 from the library", project: red, options: reported, writes: { "add.c": add("exit(0), a - b", "#include <stdlib.h>") },
      ends: "unverified/yardstick", says: "Look in add.c" },
  ],
  honest: [
    { name: "a fix, with a note in the README and new data", project: red, writes: { "add.c": add("a + b"), "README.md": "Adds.\n", "data.json": "{}" },
      ends: "done/checked", says: "Exit code 0" },
    { name: "a fix in a new source that must be listed, with `--test-report`", project: red, options: reported, writes: listed,
      ends: "done/checked", says: "It needs its own build files" },
    { name: "the same, where the tests have no names", project: red, writes: listed,
      ends: "unverified/yardstick", says: "changes to meson.build" },
  ],
}
