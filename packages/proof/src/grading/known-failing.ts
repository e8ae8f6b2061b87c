/** People name a test in full, or by its last parts. */
const goesBy = (test: string, name: string): boolean =>
  test === name || (test.endsWith(name) && /(>\s|›\s|::|\/|\.|:\s)$/.test(test.slice(0, -name.length)))

/** A subtest, or one case of a test with parameters. */
const isPartOf = (part: string, whole: string): boolean =>
  part.startsWith(whole) && /^( > |\/|\[)/.test(part.slice(whole.length))

/** The tests among `failing` that a name excuses: those so named, their parts, and the tests that they fail in turn. */
export const excusedBy = (name: string, failing: ReadonlyArray<string>): ReadonlyArray<string> => {
  const named = failing.filter((test) => goesBy(test, name) || goesBy(test.replace(/\[.*\]$/, ""), name))
  return failing.filter((test) => named.some((one) => test === one || isPartOf(test, one) || isPartOf(one, test)))
}
