import { edited } from "./edits.js"

/** Where a definition's documentation is. It is empty where there is none, at the place where it would go. */
export interface Doc {
  readonly start: number
  readonly end: number
}

/** A graft for examples that are run as tests. Documentation goes back whole, and only where its examples differ. */
export const graftExamples = (
  source: string,
  yardstick: string,
  docsOf: (file: string) => ReadonlyMap<string, Doc>,
  example: RegExp,
): string => {
  const examplesIn = (text: string) => (text.match(example) ?? []).join(" ").replace(/\s+/g, " ")
  const ours = docsOf(source)
  const edits = [...docsOf(yardstick)].flatMap(([name, { start, end }]) => {
    const [own, text] = [ours.get(name), yardstick.slice(start, end)]
    const examples = examplesIn(text)
    return own && examples !== "" && examples !== examplesIn(source.slice(own.start, own.end)) ? [{ ...own, text }] : []
  })
  return edited(source, edits)
}
