import { languages } from "../languages/index.js"
import type { TestReport } from "./runner.js"
import { sum } from "./tally.js"

const runners = languages.flatMap((language) => language.runners ?? [])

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
export const readTests = (output: string, notFiles?: ReadonlySet<string>): TestReport | undefined =>
  sum(byTask(linesOf(output)).flatMap((task) => runners.flatMap((runner) => runner.read(task, notFiles) ?? [])))

export const isOneTest = (path: string, content: string): boolean =>
  runners.some((runner) => runner.isOneTest?.(path, content))

export const declaresTests = (path: string, content: string): boolean =>
  runners.some((runner) => runner.declaresTests?.(path, content))

export const lacksCoverage = (output: string): boolean =>
  runners.some((runner) => runner.coverageShortfall?.test(output))

/** The variables to set over `inherited`, so that runners name their tests. */
export const runnerEnvironment = (inherited: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(runners.flatMap((runner) => Object.entries(runner.environment?.(inherited) ?? {})))
