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

/**
 * No runner says anything in under two characters, so a stretch of such lines is read as one blank line. That bounds
 * the number of lines, which is what reading costs.
 */
export const linesOf = (output: string): ReadonlyArray<string> => {
  const lines: Array<string> = []
  for (const whole of output.split("\n")) {
    const line = whole.length < 2 ? "" : whole.slice(0, longestLine).trimEnd()
    if (line !== "" || lines.at(-1) !== "") lines.push(line)
  }
  return lines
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
export const readTests = (output: string): TestReport | undefined =>
  sum(byTask(linesOf(output)).flatMap((task) => runners.flatMap((runner) => runner.read(task) ?? [])))

export const isOneTest = (path: string, content: string): boolean =>
  runners.some((runner) => runner.isOneTest?.(path, content))

/** The variables to set over `inherited`, so that runners name their tests. */
export const runnerEnvironment = (inherited: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries(runners.flatMap((runner) => Object.entries(runner.environment?.(inherited) ?? {})))
