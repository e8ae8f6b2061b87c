import type { Runner, TestReport } from "./runner.js"
import { addName, countedByName, emptyTally, sum } from "./tally.js"

interface Result {
  readonly path: ReadonlyArray<string>
  readonly passed: boolean
  /** The spec reporter prints a suite as it prints a test, so there a result with children is only a `parent`. */
  readonly kind: "test" | "suite" | "parent"
  readonly throughChildren: boolean
}

interface Totals {
  readonly passed: number
  readonly failed: number
}

const totalsAt = (lines: ReadonlyArray<string>, index: number, mark: string): Totals | undefined => {
  if (!lines[index]?.startsWith(`${mark} tests `)) return undefined
  const block = lines.slice(index + 1, index + 5).join("\n")
  const found = /^. suites \d+\n. pass (\d+)\n. fail (\d+)\n. cancelled (\d+)$/.exec(block)
  if (!found) return undefined
  return { passed: Number(found[1]), failed: Number(found[2]) + Number(found[3]) }
}

const script = /\.[cm]?[jt]sx?$/

/** Node reports a file in place of its tests when it ran none, and only the name tells it from a test. */
const isFile = ({ path: [name = "", child], kind }: Result): boolean =>
  kind === "test" &&
  child === undefined &&
  script.test(name) &&
  (!name.includes(" ") || /^(\S*\/)?tests?\/|\.test\.\w+$/.test(name))

/** Node runs files with these names unasked. */
const foundByName = /(^|\/)(test|test-[^/]*|[^/]*-test)\.\w+$/

const report = (
  results: ReadonlyArray<Result>,
  totals: Totals | undefined,
  notFiles: ReadonlySet<string>,
): TestReport => {
  const tally = emptyTally()
  const plainTests = results.filter(({ kind }) => kind === "test").length
  const parentsAreTests = totals !== undefined && plainTests < totals.passed + totals.failed
  let failedFiles = 0
  for (const result of results) {
    const name = result.path.join(" > ")
    if (isFile(result) && !(notFiles.has(name) && !foundByName.test(name))) {
      const files = result.passed ? tally.hollow : tally.broken
      files.push(name)
      if (!result.passed) failedFiles++
    } else if (result.kind === "test" || (result.kind === "parent" && parentsAreTests)) {
      addName(tally, name, result.passed)
    } else if (!result.passed && !result.throughChildren) tally.broken.push(name)
  }
  if (!totals) return countedByName(tally)
  tally.passed = Math.max(0, totals.passed - tally.hollow.length)
  tally.failed = Math.max(0, totals.failed - failedFiles)
  // What looked like tests in the spec reporter's output were suites with nothing in them.
  if (tally.passed === 0) tally.passedNames.length = 0
  if (tally.failed === 0) for (const suite of tally.failedNames.splice(0)) tally.broken.push(suite)
  return tally
}

const unescaped = (name: string): string => name.replace(/\\([\\#])/g, "$1")

const readTap = (lines: ReadonlyArray<string>, notFiles: ReadonlySet<string>): ReadonlyArray<TestReport> => {
  const reports: Array<TestReport> = []
  const open: Array<string> = []
  let results: Array<Result> = []
  for (let index = 0; index < lines.length; index++) {
    const totals = totalsAt(lines, index, "#")
    if (totals) {
      reports.push(report(results, totals, notFiles))
      results = []
    }
    const [, indent = "", word, text = ""] =
      /^( *)(# Subtest:|ok \d+ -|not ok \d+ -) (.*)$/.exec(lines[index] ?? "") ?? []
    if (word === undefined) continue
    const depth = indent.length / 4
    if (word === "# Subtest:") {
      open.splice(depth, open.length, unescaped(text))
      continue
    }
    // Other programs write TAP too, but without this field.
    if (!lines[index + 2]?.startsWith(`${indent}  duration_ms: `)) continue
    const fields = new Set<string>()
    for (index++; index < lines.length && lines[index] !== `${indent}  ...`; index++) {
      fields.add(lines[index]?.slice(indent.length + 2) ?? "")
    }
    if (/ # (SKIP|TODO)\b/.test(text)) continue
    results.push({
      path: [...open.slice(0, depth), unescaped(text)],
      passed: word.startsWith("ok"),
      kind: fields.has("type: 'suite'") ? "suite" : "test",
      throughChildren: fields.has("failureType: 'subtestsFailed'"),
    })
  }
  return results.length > 0 ? [...reports, report(results, undefined, notFiles)] : reports
}

const readSpec = (lines: ReadonlyArray<string>, notFiles: ReadonlySet<string>): ReadonlyArray<TestReport> => {
  const reports: Array<TestReport> = []
  const open: Array<string> = []
  let results: Array<Result> = []
  for (const [index, line] of lines.entries()) {
    const totals = totalsAt(lines, index, "ℹ")
    if (totals) {
      reports.push(report(results, totals, notFiles))
      results = []
      open.length = 0
    }
    const [, indent = "", mark, text = ""] = /^( *)([▶✔✖⚠﹣]) (.*)$/.exec(line) ?? []
    const depth = indent.length / 2
    // Failures are listed again after the totals, each under its place.
    if (mark === undefined || depth > open.length || lines[index - 1]?.startsWith("test at ")) continue
    const [, name = text, directive] = /^(.*) \([\d.]+ms\)( # .*)?$/.exec(text) ?? []
    if (name === text && mark === "▶") open.splice(depth, open.length, name)
    if (name === text && (mark !== "✖" || /^failing tests:$| # /.test(text))) continue
    const isParent = open[depth] === name
    const path = [...open.slice(0, depth), name]
    open.length = Math.min(open.length, Math.floor(depth))
    if (directive !== undefined || (mark !== "✔" && mark !== "✖")) continue
    results.push({
      path,
      passed: mark === "✔",
      kind: isParent ? "parent" : "test",
      throughChildren: isParent,
    })
  }
  return reports
}

const declaration = /(?<![.\w])(test|it|describe|suite)(\.\w+)?\s*\(/

export const nodeTest: Runner = {
  isOneTest: (path, content) =>
    script.test(path) &&
    /\b(assert|throw)\b/.test(content) &&
    !content.includes("node:test") &&
    !declaration.test(content),
  declaresTests: (path, content) => script.test(path) && content.includes("node:test") && declaration.test(content),
  read: (lines, notFiles = new Set()) => {
    const notFound = lines.some((line) => /^Could not find '.*'$/.test(line))
    return sum([...readTap(lines, notFiles), ...readSpec(lines, notFiles), ...(notFound ? [emptyTally()] : [])])
  },
}
