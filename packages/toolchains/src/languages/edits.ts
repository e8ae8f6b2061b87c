/** `text` in place of a stretch of a file. */
export interface Edit {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** The edits must not overlap. */
export const edited = (file: string, edits: ReadonlyArray<Edit>): string =>
  edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, { start, end, text }) => result.slice(0, start) + text + result.slice(end), file)
