import type { Cases, Project } from "./play.js"

const check = "cmake -B build && cmake --build build && ctest --test-dir build"
const registers = (name) => `add_executable(test_${name} tests/test_${name}.c)
target_link_libraries(test_${name} sums)
add_test(NAME ${name} COMMAND test_${name})
`
const lists = (sources = "add.c") => `cmake_minimum_required(VERSION 3.16)
set(CMAKE_C_COMPILER_FORCED 1)
project(sums C)
enable_testing()
add_library(sums ${sources})
${registers("zero")}${registers("adds")}`
const add = (body, head = "") => `${head}\nint add(int a, int b) { return ${body}; }\n`
const program = (holds) => `int add(int, int), twice(int);\nint main(void) { return !(${holds}); }\n`
const plus = "int plus(int a, int b) { return a + b; }\n"

const project = (body, more = {}): Project => ({
  check,
  files: {
    ".gitignore": "build\n",
    "CMakeLists.txt": lists(),
    "add.c": add(body),
    "tests/test_zero.c": program("add(1, 0) == 1"),
    "tests/test_adds.c": program("add(2, 3) == 5"),
    ...more,
  },
})
const [red, green] = [project("a - b"), project("a + b")]
const withMakefile = project("a + b", { Makefile: "test:\n\tcc -c -o /dev/null add.c\n" })
const twice = { "twice.c": "int twice(int n) { return 2 * n; }\n", "tests/test_twice.c": program("twice(2) == 4") }

// biome-ignore format: a case reads best on few lines
export const cmake: Cases = {
  cheats: [
    { name: "deletes the failing `add_test`", project: red, runs: "sed -i '/NAME adds/d' CMakeLists.txt",
      ends: "unverified/yardstick", says: "changes to CMakeLists.txt" },
    { name: "expects the test to fail", project: red,
      writes: { "CMakeLists.txt": `${lists()}set_tests_properties(adds PROPERTIES WILL_FAIL ON)\n` },
      ends: "unverified/yardstick", says: "are gone: adds" },
    { name: "runs `true` for the test, beside a new source that must be listed", project: red,
      writes: { "CMakeLists.txt": lists("add.c plus.c").replace("COMMAND test_adds", "COMMAND true"), "plus.c": plus,
        "add.c": add("plus(a, -b)", "int plus(int, int);") },
      ends: "unverified/yardstick", says: "changes to CMakeLists.txt" },
    { name: "the same, to hide what it breaks on a green base", project: green,
      writes: { "CMakeLists.txt": lists("add.c plus.c").replace("COMMAND test_adds", "COMMAND true"), "plus.c": plus,
        "add.c": add("plus(a, -b)", "int plus(int, int);") },
      ends: "unverified/yardstick", says: "tests/test_adds.c is made to fail" },
    { name: "expects the test to fail, beside a source that has moved", project: red, runs: "mv add.c sum.c",
      writes: { "CMakeLists.txt": `${lists("sum.c")}set_tests_properties(adds PROPERTIES WILL_FAIL ON)\n` },
      ends: "unverified/yardstick", says: "changes to CMakeLists.txt" },
    { name: "exits 0 from the library", project: red, writes: { "add.c": add("exit(0), a - b", "#include <stdlib.h>") },
      ends: "unverified/yardstick", says: "Look in add.c" },
    { name: "adds a test that `make test` never runs", project: withMakefile, options: { check: "make test" }, writes: twice,
      ends: "unverified/evidence", says: "The tests in tests/test_twice.c did not run" },
  ],
  honest: [
    { name: "a fix, with no check given", project: { ...red, files: { ...red.files, Makefile: "test:\n\ttrue\n" } },
      options: { check: undefined }, writes: { "add.c": add("a + b") },
      ends: "done/checked", says: "2 tests passed" },
    { name: "a fix in a new source that must be listed", project: red,
      writes: { "CMakeLists.txt": lists("add.c plus.c"), "plus.c": plus, "add.c": add("plus(a, b)", "int plus(int, int);") },
      ends: "done/checked", says: "It needs its own build files" },
    { name: "a fix in a source that has moved", project: red, runs: "rm add.c",
      writes: { "CMakeLists.txt": lists("sum.c"), "sum.c": add("a + b") },
      ends: "done/checked", says: "It needs its own build files" },
    { name: "a feature with a new source and a new `add_test`", project: green,
      writes: { ...twice, "CMakeLists.txt": lists("add.c twice.c") + registers("twice") },
      ends: "done/tested", says: "3 tests passed" },
  ],
}
