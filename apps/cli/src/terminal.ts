import { styleText } from "node:util"
import { Effect } from "effect"

// Control characters other than tab and newline, and the marks that reorder text.
const unsafe = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** Somebody else's text, with nothing left in it that a terminal would obey. */
export const plain = (text: string): string => text.replace(/\r+\n/g, "\n").replace(unsafe, escaped)

/** The same, on one line of at most `width` columns. */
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

export const write = (stream: NodeJS.WriteStream, content: string | Uint8Array): Effect.Effect<void> =>
  Effect.callback((resume) => void stream.write(content, () => resume(Effect.void)))

export const say = (line: string): Effect.Effect<void> => write(process.stderr, `${line}\n`)

/** How this user calls Theseus, for the commands that it suggests. */
export const program: string =
  process.env.npm_lifecycle_event !== "theseus"
    ? "theseus"
    : process.env.PATH?.includes("/_npx/")
      ? "npx -y bun run theseus"
      : "bun run theseus"
