/** A bound on the last number that a command prints. */
export interface Measure {
  readonly command: string
  readonly bound: "<=" | ">="
  readonly limit: number
  /** Whether the limit is a multiple of the base's number. */
  readonly isRatio: boolean
}

/** From `COMMAND <= N`, `COMMAND >= N`, or either with `Nx`. */
export const parseMeasure = (text: string): Measure | undefined => {
  const [tail = "", bound, limit, ratio] = /([<>]=) *(-?\d*\.?\d+)(x?)$/.exec(text) ?? []
  const command = text.slice(0, text.length - tail.length).trim()
  if (command === "" || (bound !== "<=" && bound !== ">=")) return undefined
  return { command, bound, limit: Number(limit), isRatio: ratio === "x" }
}
