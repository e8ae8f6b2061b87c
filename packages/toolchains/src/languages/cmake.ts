import { Effect } from "effect"
import { pathsUnder, resolve } from "../paths.js"
import { ctest } from "../runners/ctest.js"
import { commandLine } from "./command-line.js"
import type { Language } from "./language.js"

const code = "{c,cc,cpp,cxx}"

/** A variable's cleanup runs when `main` returns, and not when some other file calls `exit`. */
const failAtEnd = (path: string, content: string) => {
  const main = /\bint\s+(?:\w+\s+)?main\s*\([^)]*\)\s*\{/
  if (!/\.c(c|pp|xx)?$/.test(path) || !main.test(content)) return undefined
  const guard = "static void theseus_fail(int *end) { (void)end; __builtin_trap(); }\n"
  const guarded = content.replace(main, "$& int theseus_end __attribute__((cleanup(theseus_fail), unused)) = 0;")
  return guard + guarded.replace(/(?<![.>\w])(_?exit\s*\()(?!int\b)/g, (call) => `${call}1 | `)
}

/** C and C++, with CMake and CTest. */
export const cmake: Language = {
  tests: [`**/{test,tests,test_*,test-*,*_test,*_tests,*-test,*_unittest,*Test,*Tests}.${code}`],
  configuration: ["**/{.clang-tidy,.clang-format,CTestConfig.cmake,CTestCustom.cmake}{,.in}"],
  build: ["**/{CMakeLists.txt,CMakePresets.json,CMakeUserPresets.json}", "**/*.cmake{,.in}"],
  suppressions: {
    globs: [`**/*.${code}`, "**/*.{h,hh,hpp}"],
    pattern: /\bNOLINT\w*|\bcppcheck-suppress\b|(?<=#\s*pragma (?:GCC|clang) diagnostic )ignored/g,
    whole: /NOLINTBEGIN|suppress-file/,
    harmless: "warning",
  },
  tools: [
    "cc",
    "c++",
    "gcc",
    "g++",
    "clang",
    "clang++",
    "ar",
    "ranlib",
    "ld",
    "strip",
    "pkg-config",
    "clang-tidy",
    "clang-format",
  ],
  expand: ([program, ...args], folder) =>
    Effect.sync(() => {
      if (program !== "cmake" && program !== "ctest") return undefined
      const scripts = commandLine(args, "-P -C")
        .values("-P")
        .map((path) => resolve(folder, path))
      return { runs: [], files: scripts, tests: program === "ctest" || args.includes("test") || args.includes("check") }
    }),
  failAtEnd,
  runners: [ctest],
  testCommand: Effect.fnUntraced(function* (folder, files) {
    const lists = pathsUnder(folder, files).filter((path) => /(^|\/)CMakeLists\.txt$/.test(path))
    if (!lists.includes(resolve(folder, "CMakeLists.txt"))) return undefined
    const texts = yield* Effect.forEach(lists.slice(0, 50), files.read)
    const [into, hasTests] = [
      "cmake-build-test",
      texts.some((text = "") => /enable_testing|include\s*\(\s*CTest/i.test(text)),
    ]
    return hasTests
      ? `cmake -B ${into} && cmake --build ${into} -j 4 && ctest --test-dir ${into} --output-on-failure`
      : undefined
  }),
  litter: ["cmake-build-*/", "CMakeFiles/", "CMakeCache.txt", "CTestTestfile.cmake", "**/Testing/Temporary/"],
}
