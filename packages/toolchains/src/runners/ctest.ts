import type { Runner } from "./runner.js"
import { addName, countedByName, emptyTally, readRuns } from "./tally.js"

/** No variable makes CTest write a report, and `make test` calls it by its path, so its output is read. */
export const ctest: Runner = {
  // GoogleTest also says what ran inside each program.
  environment: ({ GTEST_OUTPUT }, { folder, has }) =>
    GTEST_OUTPUT || !has(/\.c(c|pp|xx)$/) ? {} : { GTEST_OUTPUT: `xml:${folder}/` },
  read: (output) =>
    readRuns(
      output,
      /^\d+% tests passed(, \d+ tests? failed)? out of \d+$|^No tests were found!!!$/,
      ({ lines, end }) => {
        if (end === undefined) return undefined
        const tally = emptyTally()
        for (const line of lines) {
          const [, name, outcome = ""] =
            /^ *\d+\/\d+ Test +#\d+: (.*?) \.*(?: {3}|\*{3})(\S.*?) +[\d.]+ sec$/.exec(line) ?? []
          if (name === undefined) continue
          if (/Skipped|Disabled/.test(outcome)) tally.skippedNames.push(name)
          else addName(tally, name, outcome === "Passed")
        }
        return end.includes("%") && !lines.some((line) => / Test +#\d+: /.test(line))
          ? undefined
          : { ...countedByName(tally), byExitCode: true }
      },
    ),
}
