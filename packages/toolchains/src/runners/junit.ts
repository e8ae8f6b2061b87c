import { Effect, Stream } from "effect"
import type { TestReport } from "./runner.js"
import { addName, countedByName, emptyTally } from "./tally.js"

interface Case {
  readonly name: string
  outcome: string
  /** What its failure says. */
  said: string
}

/** The test cases of JUnit XML, in any tool's dialect, as far as it can be read. */
export const casesIn = Effect.fnUntraced(function* (
  text: string,
): Effect.fn.Return<{ readonly cases: ReadonlyArray<Case>; readonly isWhole: boolean }> {
  const { Xml } = yield* Effect.promise(() => import("effect/encoding"))
  const cases: Array<Case> = []
  let test: Case | undefined
  let inFailure = false
  // Tools copy a test's output into the report, with characters that XML forbids.
  const legal = text.replace(/^\uFEFF|(?!\s)\p{Cc}|[\v\f\uFFFE\uFFFF]|&#(x0*1?[\da-f]|0*[12]?\d|0*3[01]);/giu, "")
  const events = Stream.pipeThroughChannel(Stream.make(legal), Xml.decodeString({ maxTokenSize: text.length + 1 }))
  const read = Stream.runForEach(events, (event) =>
    Effect.sync(() => {
      if (event._tag === "StartElement" && event.name === "testcase") {
        const { classname, name = "", status = "" } = event.attributes
        const outcome = /^(notrun|disabled|skipped)$/.test(status) ? "skipped" : "passed"
        test = { name: classname && classname !== name ? `${classname} > ${name}` : name, outcome, said: "" }
      } else if (test && event._tag === "StartElement" && /^(failure|error|skipped)$/.test(event.name)) {
        if (!/^(failure|error)$/.test(test.outcome)) test.outcome = event.name
        inFailure = event.name !== "skipped"
        if (inFailure) test.said += `${event.attributes.message ?? ""}\n`
      } else if (test && inFailure && event._tag === "Text") {
        test.said += event.text
      } else if (test && event._tag === "EndElement") {
        inFailure = false
        if (event.name !== "testcase") return
        cases.push(test)
        test = undefined
      }
    }),
  )
  return { cases, isWhole: yield* Effect.isSuccess(read) }
})

/** A report that is not whole is a run that ended before its last test. */
export const readJunit = Effect.fnUntraced(function* (name: string, text: string): Effect.fn.Return<TestReport> {
  const [{ cases, isWhole }, tally] = [yield* casesIn(text), emptyTally()]
  for (const test of cases) {
    if (test.outcome === "skipped") tally.skippedNames.push(test.name)
    else addName(tally, test.name, test.outcome === "passed")
  }
  if (!isWhole) tally.broken.push(`${name} is not a whole report`)
  return countedByName(tally)
})
