import { Effect } from "effect"
import type { EventLog, FinalResults, Result } from "tap-parser"

export interface TapPoint {
  /** Its name, after those of the tests that hold it. */
  readonly path: ReadonlyArray<string>
  readonly outcome: "pass" | "fail" | "skip"
  readonly isParent: boolean
  /** The last comment before it. */
  readonly heading: string
  readonly fields: Readonly<Record<string, unknown>>
}

export interface TapDocument {
  readonly lines: ReadonlyArray<string>
  readonly points: ReadonlyArray<TapPoint>
  /** Whether it has a plan, and as many results as that says. */
  readonly isWhole: boolean
}

const [header, plan, point] = [/^TAP version \d+$/, /^1\.\.\d+( +#.*)?$/, /^(not )?ok\b/]

/** One check may run many programs, and `tail` may leave only Node's totals. Each starts with a header, or else has one plan, before or after its results. */
const split = (lines: ReadonlyArray<string>): ReadonlyArray<ReadonlyArray<string>> => {
  const documents: Array<Array<string>> = [[]]
  let [points, planned, isClosed] = [0, false, false]
  for (const line of lines) {
    if (header.test(line) || (planned && plan.test(line)) || (isClosed && point.test(line))) {
      documents.push([])
      ;[points, planned, isClosed] = [0, false, false]
    }
    documents.at(-1)?.push(line)
    if (point.test(line)) points++
    if (plan.test(line)) [planned, isClosed] = [true, points > 0]
  }
  return documents.filter(
    (one) => header.test(one[0] ?? "") || one.some((line) => plan.test(line) || /^# suites \d/.test(line)),
  )
}

const pointsIn = (events: EventLog): ReadonlyArray<TapPoint> => {
  let [heading, children]: [string, ReadonlyArray<TapPoint>] = ["", []]
  return events.flatMap(([type, data]) => {
    if (type === "comment") heading = String(data).replace(/^#\s*|\s+$/g, "")
    if (type === "child") children = pointsIn(data)
    if (type !== "assert") return []
    const { ok, skip, todo, name, id, diag }: Result = data
    const path = [name || `test ${id}`]
    const inner = children.map((child) => ({ ...child, path: [...path, ...child.path] }))
    children = []
    const outcome = skip || todo ? "skip" : ok ? "pass" : "fail"
    return [...inner, { path, outcome, isParent: inner.length > 0, heading, fields: diag ?? {} } satisfies TapPoint]
  })
}

export const tapDocuments = Effect.fnUntraced(function* (
  output: ReadonlyArray<string>,
): Effect.fn.Return<ReadonlyArray<TapDocument>> {
  const documents = split(output)
  if (documents.length === 0) return []
  const { Parser } = yield* Effect.promise(() => import("tap-parser"))
  return documents.map((lines) => {
    const events = Parser.parse(`${lines.join("\n")}\n`)
    const end: FinalResults | undefined = events.find(([type]) => type === "complete")?.[1]
    const isWhole = lines.some((line) => plan.test(line)) && !end?.bailout && end?.count === end?.plan.end
    return { lines, points: pointsIn(events), isWhole }
  })
})
