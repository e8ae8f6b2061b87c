import { Effect } from "effect"
import type { Dispatch } from "#core"
import { clip } from "#wording"
import { type BuiltIn, outputLimit } from "./built-in.js"
import { editFile } from "./edit-file.js"
import { giveUp } from "./give-up.js"
import { lenient } from "./lenient.js"
import { readFile } from "./read-file.js"
import { glob, grep } from "./search.js"
import { shell } from "./shell.js"
import { writeFile } from "./write-file.js"

export const readingTools: ReadonlyArray<BuiltIn> = [readFile, glob, grep].map(lenient)

export const fileTools: ReadonlyArray<BuiltIn> = [...readingTools, ...[writeFile, editFile].map(lenient)]

export const shellTool: BuiltIn = lenient(shell)

export const workingTools: ReadonlyArray<BuiltIn> = [...fileTools, shellTool, giveUp]

/** The one place where output is capped, whichever tool wrote it. */
export const withCappedOutput = <A, R>(dispatch: Dispatch<A, R>): Dispatch<A, R> => ({
  ...dispatch,
  act: (...args) =>
    Effect.map(dispatch.act(...args), ({ text, isError }) => ({
      text: clip(text, outputLimit, "Ask for a smaller part to see them."),
      isError,
    })),
})
