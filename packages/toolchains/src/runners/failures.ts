// What each failing test printed. It is for a reader, and no verdict rests on it.

import { Effect, RegExp as Patterns, Schema } from "effect"
import { casesIn } from "./junit.js"
import { pytestTotals } from "./pytest.js"
import { linesOf } from "./read-tests.js"
import type { TestReport } from "./runner.js"

export class TestFailure extends Schema.Opaque<TestFailure>()(
  Schema.Struct({ test: Schema.String, output: Schema.String }),
) {}

const mostFailures = 6

const passing = /^\s*(ok \d|[✓✔√] |\(pass\) |PASS(ED)? |--- PASS: )|( \.\.\. ok| PASSED +\[ *\d+%\])$/

/** Lines with which runners start a test's own output, or the next thing after it. */
const heading =
  /^\s*((not )?ok \d|# Subtest|# tests |1\.\.\d|[✓✔√✕✖✗×●] |\d+\) |\((pass|fail|skip|todo)\) |(PASS|FAIL|ERROR)(ED)?\b|--- (PASS|FAIL|SKIP)|=== [A-Z]|={3,}|---- .* ----$|⎯{3,}|test .* \.\.\. |failures:$|Ran \d+ test|Test Suites: |Finished in |FAILURES!)/

/** A line of a stack trace that is in Node itself, or in a package. */
export const foreignFrame: RegExp = /^\s.*(\bnode:|node_modules\/)\S+:\d+\)?$/

/** TAP puts a comment before a test that passes, and may put its timing after. Go announces every test, silent or not. */
export const withoutPasses = (output: string): string =>
  linesOf(output)
    .join("\n")
    .replace(/^( *# .*\n)?( *ok \d.*\n)( +---\n +duration_ms.*\n( +type.*\n)? +\.\.\.\n)?/gm, "")
    .replace(/^=== (RUN|PAUSE|CONT|NAME) .*\n(?= *(=== [A-Z]|--- (PASS|FAIL|SKIP): ))/gm, "")
    .split("\n")
    .filter((line) => !passing.test(line))
    .join("\n")

/** The first failing tests, each with what a report file holds of it, or else with the longest passage that it heads. */
export const failuresOf = Effect.fnUntraced(function* (
  { failedNames }: TestReport,
  output: string,
  reportFiles: ReadonlyArray<string> = [],
): Effect.fn.Return<ReadonlyArray<TestFailure>> {
  if (failedNames.length === 0) return []
  const cases = (yield* Effect.forEach(reportFiles, casesIn)).flatMap(({ cases }) => cases)
  const passages = passagesOf(linesOf(output))
  return [...new Set(failedNames)].slice(0, mostFailures).flatMap((test) => {
    const said = cases.find(({ name, said }) => name === test && said.trim())?.said ?? passageOn(test, passages)
    const own = linesOf(said)
      .filter((line) => !foreignFrame.test(line))
      .join("\n")
      .replace(/^\s*\n/, "")
      .trimEnd()
    return own === "" ? [] : [{ test, output: own }]
  })
})

interface Passage {
  readonly title: string
  readonly lines: Array<string>
}

const tapeTitle = /^# (?!Subtest)/

/** A row of `_ _ _` is no title: it parts the frames of one failure. */
const pytestTitle = /^_+ (?!_ ).* _+$/

/** pytest quotes source and logs, which may look like any runner's heading, or like its own totals. */
const endsPytestPassage = (line: string, lines: ReadonlyArray<string>): boolean =>
  /^=+ .* =+$/.test(line) || (pytestTotals.test(line) && !lines.some((one) => /^-+ Captured .* -+$/.test(one)))

const startsPassage = (line: string, { title, lines }: Passage): boolean =>
  pytestTitle.test(line) ||
  (pytestTitle.test(title) ? endsPytestPassage(line, lines) : heading.test(line) || tapeTitle.test(line))

const passagesOf = (lines: ReadonlyArray<string>): ReadonlyArray<Passage> => {
  const passages: Array<Passage> = [{ title: "", lines: [] }]
  for (const line of lines) {
    const { title = "", lines: last = [] } = passages.at(-1) ?? {}
    // tape names a test in a comment, and its assertions follow.
    if (tapeTitle.test(title) && /^(not )?ok \d/.test(line)) last.push(...(passing.test(line) ? [] : [line]))
    else if (!startsPassage(line, { title, lines: last })) last.push(line)
    // Bun names a test after its output, and not before.
    else if (/^(\(fail\)|✗) /.test(line))
      passages.push({ title: line, lines: last.splice(0) }, { title: "", lines: [] })
    else passages.push({ title: line, lines: [] })
  }
  return passages.filter(({ title }) => !passing.test(title))
}

/** Runners join the parts of a name in many ways, so a title must hold its last, and the more of the others the better. */
const passageOn = (test: string, passages: ReadonlyArray<Passage>): string => {
  const parts = test
    .split(/^[\w.]+$/.test(test) ? "." : / > |::/)
    .map((part) => new RegExp(`(?<![\\w/])${Patterns.escape(part)}(?![\\w/[])`))
  const [best] = passages
    // Mocha and minitest go on with the title in the lines after it.
    .map(({ title, lines }) => ({
      lines,
      title: [title, ...(/^\s*\d+\) /.test(title) ? lines.slice(0, parts.length) : [])].join(" "),
    }))
    .filter(({ title }) => parts.at(-1)?.test(title))
    .map(({ title, lines }) => ({
      fit: parts.slice(1).filter((part) => part.test(title)).length,
      text: lines.join("\n"),
    }))
    .filter(({ text }) => text.trim() !== "")
    .toSorted((a, b) => b.fit - a.fit || b.text.length - a.text.length)
  return best?.text ?? ""
}
