// How runners are told to run only some tests. It is only ever a short cut: what then ran is read from the output.

import { RegExp as Patterns } from "effect"
import { quoted } from "../languages/command-line.js"

type Tests = ReadonlyArray<string>

const ownName = (test: string) => test.split(" > ").at(-1) ?? test
const anyOf = (names: Tests) => `(${names.map(Patterns.escape).join("|")})`
const word = (test: string) => /\w+(?=(\[.*\]| .*)?$)/.exec(test)?.[0] ?? test
const inFiles = (tests: Tests) => ["-t", anyOf(tests.map(ownName)), ...tests.map((test) => test.replace(/ > .*/s, ""))]

/** Where a runner's own words start in a command, and those that select these tests. */
const ways: ReadonlyArray<readonly [RegExp, (tests: Tests) => Tests]> = [
  [/\bpy\.?test(?= |$)/, (tests) => ["-k", tests.map(word).join(" or ")]],
  [/ -m unittest( discover)?(?= |$)/, (tests) => tests.flatMap((test) => ["-k", `*.${word(test)}`])],
  [/\bgo test(?= |$)/, (tests) => ["-run", `^${anyOf(tests.map((test) => ownName(test).replace(/\/.*/s, "")))}$`]],
  [/\bnode( \S+)*? --test(?= |$)/, (tests) => [`--test-name-pattern=^${anyOf(tests.map(ownName))}$`]],
  [/\b(jest|vitest( run)?|bun test)(?= |$)/, inFiles],
  [/\b_?mocha(?= |$)/, (tests) => ["--grep", anyOf(tests.map(ownName))]],
  [/\brspec(?= |$)/, (tests) => tests.flatMap((test) => ["-e", ownName(test)])],
  [/\bphpunit(?= |$)/, (tests) => ["--filter", anyOf(tests.map((test) => word(ownName(test))))]],
]

export const canNarrow = (command: string): boolean => ways.some(([runner]) => runner.test(command))

/** The last of the commands that `&&` joins, for these tests alone if its runner can be told. */
export const narrowed = (command: string, tests: Tests): string =>
  command.replace(/(?:(?!&&).)*$/s, (last) => {
    const [runner, words] = ways.find(([runner]) => runner.test(last)) ?? []
    return runner && words ? last.replace(runner, (start) => `${start} ${quoted(words(tests))}`) : last
  })
