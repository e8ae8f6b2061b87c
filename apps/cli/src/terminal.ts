import { styleText } from "node:util"
import { Effect } from "effect"
import { escaped, plain, unsafe } from "#wording"

export { plain }

/** Plain text, on one line of at most `width` columns. */
export const oneLine = (text: string, width: number): string => {
  const flat = plain(
    text
      .slice(0, 4 * width + 200)
      .replace(/\s+/g, " ")
      .trim(),
  ).toWellFormed()
  if (Bun.stringWidth(flat) <= width) return flat
  let kept = ""
  for (const character of flat) {
    if (Bun.stringWidth(kept + character) >= width) break
    kept += character
  }
  return `${kept}…`
}

export const toJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(unsafe, escaped)

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan"

export type Paint = (style: Style, text: string) => string

export const isTerminal = (stream: NodeJS.WriteStream): boolean => stream.isTTY === true && process.env.TERM !== "dumb"

export const painter = (stream: NodeJS.WriteStream): Paint =>
  isTerminal(stream) && !process.env.NO_COLOR
    ? (style, text) => styleText(style, text, { validateStream: false })
    : (_, text) => text

/** `head` and then `text`, which on a terminal breaks between words and stays clear of the head's columns. */
export const hanging = (head: string, text: string, stream: NodeJS.WriteStream): string => {
  const columns = (isTerminal(stream) && stream.columns) || Number.POSITIVE_INFINITY
  const column = Bun.stringWidth(head)
  if (column + Bun.stringWidth(text) <= columns) return head + text.replace(/\n(?=.)/g, `\n${" ".repeat(column)}`)
  // Where the head leaves little room, the text goes below it.
  const [first, indent] = columns - column >= 24 ? [head, column] : [`${head.trimEnd()}\n    `, 4]
  return first + Bun.wrapAnsi(text, columns - indent, { hard: true }).replace(/\n(?=.)/g, `\n${" ".repeat(indent)}`)
}

/** A reader that has gone is no failure. A result cut short by a full disk is. */
export const write = (stream: NodeJS.WriteStream, content: string | Uint8Array): Effect.Effect<void> =>
  Effect.callback((resume) => {
    stream.write(content, (error?: NodeJS.ErrnoException | null) => {
      if (stream !== process.stdout || error?.code !== "ENOSPC") return resume(Effect.void)
      process.exitCode = 1
      resume(say("theseus: the output is incomplete, because the disk is full."))
    })
  })

export const say = (line: string): Effect.Effect<void> => write(process.stderr, `${line}\n`)

/** How this user calls Theseus, for the commands that it suggests. */
export const program: string =
  process.env.npm_lifecycle_event !== "theseus"
    ? "theseus"
    : process.env.PATH?.includes("/_npx/")
      ? "npx -y bun run theseus"
      : "bun run theseus"
