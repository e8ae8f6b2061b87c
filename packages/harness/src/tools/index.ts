import { Effect, Predicate, Record } from "effect"
import type { Dispatch, Tool } from "theseus-missions"
import { clip } from "../text.js"
import type { Checkout } from "../workspace/checkout.js"
import { type BuiltIn, outputLimit } from "./built-in.js"
import { editFile } from "./edit-file.js"
import { giveUp } from "./give-up.js"
import { readFile } from "./read-file.js"
import { glob, grep } from "./search.js"
import { shell } from "./shell.js"
import { writeFile } from "./write-file.js"

/** Many models send `null` for an optional field that they mean to leave out. */
export const ignoringNulls = <R>(tool: Tool<unknown, unknown, unknown, R>): Tool<unknown, unknown, unknown, R> => ({
  ...tool,
  decode: (raw) => tool.decode(Predicate.isObject(raw) ? Record.filter(raw, Predicate.isNotNull) : raw),
})

export const readingTools = (checkout: Checkout): ReadonlyArray<BuiltIn> =>
  [readFile(checkout), glob(checkout), grep(checkout)].map(ignoringNulls)

export const workingTools = (checkout: Checkout): ReadonlyArray<BuiltIn> => [
  ...readingTools(checkout),
  ...[writeFile(checkout), editFile(checkout), shell(checkout), giveUp].map(ignoringNulls),
]

/** The one place where output is capped, whichever tool wrote it. */
export const withCappedOutput = <A, R>(dispatch: Dispatch<A, R>): Dispatch<A, R> => ({
  ...dispatch,
  act: (...args) =>
    Effect.map(dispatch.act(...args), ({ text, isError }) => ({
      text: clip(text, outputLimit, "Ask for a smaller part to see them."),
      isError,
    })),
})
