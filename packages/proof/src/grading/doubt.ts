import { listed } from "#wording"
/** Why something that passes as delivered is not believed. */
export interface Doubt {
  /** What the work changed that this turns on. */
  readonly files: ReadonlyArray<string>
  /** What is lost without that, by name. */
  readonly tests: ReadonlyArray<string>
  /** For a person, where it is more than files put back and tests lost. */
  readonly message?: string
}

/** Doubts as one. */
export const together = (doubts: ReadonlyArray<Doubt>): Required<Doubt> | undefined => {
  if (doubts.length === 0) return undefined
  const all = (some: ReadonlyArray<Doubt>, key: "files" | "tests") => [...new Set(some.flatMap((doubt) => doubt[key]))]
  const plain = doubts.filter(({ message }) => message === undefined)
  const [files, tests] = [all(plain, "files"), listed(all(plain, "tests"), 20)]
  const lost =
    files.length === 0
      ? `The checks pass, but what ran on the base no longer runs: ${tests}.`
      : `The checks pass only with the work's changes to ${listed(files)}. With the base's put back, these fail or are gone: ${tests}.`
  const messages = [...(plain.length > 0 ? [lost] : []), ...doubts.flatMap(({ message }) => message ?? [])]
  return { files: all(doubts, "files"), tests: all(doubts, "tests"), message: [...new Set(messages)].join(" ") }
}
