import { Effect } from "effect"
import { readJunit } from "./junit.js"
import type { Reporting, Runner, TestReport } from "./runner.js"
import { sum } from "./tally.js"
import { reportOfTap } from "./tap.js"
import { tapDocuments } from "./tap-documents.js"

/** Lines that show which prefix a tool puts on the output of each task that it runs. */
const announcements = [
  /^(\S+ \S+)\$ /, // pnpm
  /^(\S+ \S+): (?:Done|Failed|Exited with code \d+)$/, // pnpm, bun
  /^(\S+:\S+): cache (?:miss|hit|bypass)/, // turbo
  /^(\[\S+\]): Process (?:started|exited)/, // yarn
  /^(\[\S+\]) .* exited with code \d+$/, // concurrently
]

/** No runner writes a line this long itself, and the cut bounds what a pattern can spend on one. */
const longestLine = 2000

/** Reading costs by the line, so of a flood only this many are read from each end. */
const mostLines = 250_000

export const linesOf = (output: string): ReadonlyArray<string> => {
  const lines = output.split("\n")
  const kept = lines.length > 2 * mostLines ? lines.slice(0, mostLines).concat(lines.slice(-mostLines)) : lines
  return kept.map((line) => line.slice(0, longestLine).trimEnd())
}

/** Each task's own output, since tasks that run at once have their lines interleaved. */
const byTask = (lines: ReadonlyArray<string>): ReadonlyArray<ReadonlyArray<string>> => {
  const tasks = new Map<string, Array<string>>()
  for (const line of lines) {
    for (const announcement of announcements) {
      const prefix = announcement.exec(line.slice(0, 300))?.[1]
      if (prefix !== undefined) tasks.set(prefix, [])
    }
  }
  if (tasks.size === 0) return [lines]
  const rest: Array<string> = []
  for (const line of lines) {
    const [whole = "", prefix = ""] = /^(\[\S+\](?=:? |:?$)|\S+(?: \S+)??(?=: |:$)):? ?/.exec(line.slice(0, 300)) ?? []
    const task = tasks.get(prefix)
    if (task) task.push(line.slice(whole.length))
    else rest.push(line)
  }
  return [rest, ...tasks.values()]
}

/** Every run of a known runner in a check's output, added up. Nothing when there is none. */
export const readTests = Effect.fnUntraced(function* (
  runners: ReadonlyArray<Runner>,
  output: string,
  notFiles: ReadonlySet<string> = new Set(),
): Effect.fn.Return<TestReport | undefined> {
  const reports: Array<TestReport> = []
  for (const lines of byTask(linesOf(output))) {
    const context = { notFiles, tap: yield* tapDocuments(lines) }
    reports.push(...runners.flatMap(({ read }) => read?.(lines, context) ?? []))
  }
  return sum(reports)
})

/** Reports in JUnit XML or TAP, by their names, added up. */
export const readReportFiles = (
  files: ReadonlyArray<readonly [name: string, text: string]>,
): Effect.Effect<TestReport | undefined> =>
  Effect.forEach(files, ([name, text]) =>
    name.endsWith(".xml") || text.trimStart().startsWith("<")
      ? Effect.all([readJunit(name, text)])
      : Effect.map(tapDocuments(linesOf(text)), (documents) => documents.map(reportOfTap)),
  ).pipe(Effect.map((reports) => sum(reports.flat())))

/** The variables to set over `inherited`, so that runners name their tests. */
export const runnerEnvironment = (
  runners: ReadonlyArray<Runner>,
  inherited: Readonly<Record<string, string>>,
  check: Reporting,
): Record<string, string> => Object.assign({}, ...runners.map(({ environment }) => environment?.(inherited, check)))
