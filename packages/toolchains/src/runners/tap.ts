import type { Runner, TestReport } from "./runner.js"
import { addName, countedByName, emptyTally, sum } from "./tally.js"
import type { TapDocument } from "./tap-documents.js"

/** Node's own TAP has files and suites among its tests, which its reader tells apart. */
export const isNodes = ({ lines }: TapDocument): boolean =>
  lines.some((line) => /^(# | +)duration_ms:? [\d.]+$/.test(line)) &&
  lines.some((line) => /^# (Subtest:|suites) /.test(line))

export const reportOfTap = ({ lines, points, isWhole }: TapDocument): TestReport => {
  const tally = emptyTally()
  // tape names a test in a comment, and words each assertion by what it found.
  const isTape =
    lines[0] === "TAP version 13" && /^# (?!Subtest)/.test(lines.find((line) => /^(#|ok|not|1\.)/.test(line)) ?? "")
  for (const { path, outcome, isParent, heading } of points) {
    const name = isTape ? heading : path.join(" > ")
    if (outcome === "skip") tally.skippedNames.push(name)
    else if (!isParent) addName(tally, name, outcome === "pass")
    else if (outcome === "fail" && !tally.failedNames.some((one) => one.startsWith(`${name} > `)))
      tally.broken.push(name)
  }
  if (!isWhole) tally.broken.push("the run ended before its last test")
  return countedByName(tally)
}

/** A stray line can look like a plan, and `tail` can leave one with a few of its results. */
const isRun = ({ lines, points, isWhole }: TapDocument) =>
  /^TAP version/.test(lines[0] ?? "") ||
  (points.length > 0 && (isWhole || /^1\./.test(lines.find((line) => /^(ok|not ok|1\.\.)/.test(line)) ?? "")))

/** Any program that prints TAP. */
export const tap: Runner = {
  read: (_, { tap }) => sum(tap.filter((one) => !isNodes(one) && isRun(one)).map(reportOfTap)),
}
