import type { Runner } from "./runner.js"
import { emptyTally, readRuns } from "./tally.js"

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
      for (const line of lines) {
        const [, method = "", place] = /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)/.exec(line) ?? []
        if (place === undefined) continue
        listed++
        if (place.startsWith("unittest.loader.")) {
          unloaded++
          tally.broken.push(method)
        } else if (/^(setUp|tearDown)(Class|Module)$/.test(method)) tally.broken.push(place)
        else failed.add(place.endsWith(`.${method}`) ? place : `${place}.${method}`)
      }
      const failures =
        failed.size + Math.max(0, count("failures") + count("errors") - listed) + count("unexpected successes")
      const others = unloaded + count("skipped") + count("expected failures")
      return {
        ...tally,
        failedNames: [...failed],
        failed: failures,
        passed: Math.max(0, Number(ran) - failures - others),
      }
    }),
}
