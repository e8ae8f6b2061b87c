import type { Runner } from "./runner.js"
import { emptyTally, readRuns, unnamedSkips } from "./tally.js"

/** Whether the error at the start of `lines` is that the module asked for is not there, so that none of its code ran. */
const isAbsent = (module: string, lines: ReadonlyArray<string>): boolean => {
  const cause = lines.find((line) => /^ModuleNotFoundError: |, in <module>$|^=+$/.test(line)) ?? ""
  return /No module named '(.*)'$/.exec(cause)?.[1]?.split(".").at(-1) === module
}

/** Counts, and the names of the failures. */
export const unittest: Runner = {
  read: (output) =>
    readRuns(output, /^(OK|FAILED|NO TESTS RAN)( \(.*=\d+\))?$/, ({ lines, end }) => {
      const ran = /^Ran (\d+) tests? in [\d.]+s$/.exec(lines.at(-2) ?? "")?.[1]
      if (end === undefined || ran === undefined) return undefined
      const count = (label: string) => Number(new RegExp(`(?:\\(|, )${label}=(\\d+)`).exec(end)?.[1] ?? 0)
      const tally = emptyTally()
      const failed = new Set<string>()
      let unloaded = 0
      let listed = 0
      for (const [index, line] of lines.entries()) {
        const [, method = "", place] = /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)/.exec(line) ?? []
        if (place === undefined) continue
        listed++
        if (place.startsWith("unittest.loader.")) {
          unloaded++
          if (!isAbsent(method, lines.slice(index))) tally.broken.push(method)
        } else if (/^(setUp|tearDown)(Class|Module)$/.test(method)) tally.broken.push(place)
        else failed.add(place.endsWith(`.${method}`) ? place : `${place}.${method}`)
      }
      const failures =
        failed.size + Math.max(0, count("failures") + count("errors") - listed) + count("unexpected successes")
      const others = unloaded + count("skipped") + count("expected failures")
      return {
        ...tally,
        failedNames: [...failed],
        skippedNames: unnamedSkips(count("skipped")),
        failed: failures,
        passed: Math.max(0, Number(ran) - failures - others),
      }
    }),
}
