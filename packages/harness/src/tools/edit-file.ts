import { isAscii, isUtf8 } from "node:buffer"
import { Effect, Schema } from "effect"
import { defineTool } from "#core"
import { type BuiltIn, PathInput } from "./built-in.js"
import { locateWritable, readBytes } from "./locate.js"
import { replaceFile } from "./replace-file.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({
  path: PathInput,
  old_text: Schema.String.annotate({ description: "Copied exactly from the file, with its indentation" }),
  new_text: Schema.String,
  replace_all: Schema.optionalKey(Schema.Boolean),
})

export const editFile: BuiltIn = defineTool({
  name: "edit_file",
  description:
    "Replace old_text with new_text in a file. old_text must occur exactly once, unless replace_all is true.",
  input: Input,
  failure: ToolFailure,
  meta: { capabilities: ["fs.write"] },
  execute: (input) => explained(edit(input), input),
})

// Everything here is a string of one character a byte, so that no byte outside the edit is ever decoded.
const asBytes = (text: string) => Buffer.from(text.replaceAll("\r\n", "\n")).toString("latin1")

const edit = Effect.fnUntraced(function* (input: typeof Input.Type) {
  const { path } = input
  const [from, to] = [asBytes(input.old_text), asBytes(input.new_text)]
  if (from === "")
    return yield* failure("old_text is empty. Give the text to replace, or use write_file for a whole file.")
  if (from === to) return yield* failure("old_text and new_text are the same, so nothing would change.")

  const located = yield* locateWritable(path)
  const bytes = yield* readBytes(located, path)
  if (!isUtf8(bytes) && !isAscii(Buffer.from(input.new_text)))
    return yield* failure(
      `${path} is not UTF-8, so text outside ASCII would give it two encodings. Write that as an escape, or convert the text with iconv in the shell.`,
    )
  const file = bytes.toString("latin1")
  const plain = file.replaceAll("\r\n", "\n")
  const places: Array<number> = []
  for (let at = plain.indexOf(from); at >= 0; at = plain.indexOf(from, at + from.length)) places.push(at)

  if (places.length === 0) return yield* failure(`old_text is not in ${path}. ${whyNotFound(input, plain)}`)
  if (places.length > 1 && !input.replace_all) {
    return yield* failure(
      `old_text is in ${path} ${places.length} times. Include more of the lines around it, or set replace_all.`,
    )
  }
  yield* replaceFile(located, Buffer.from(splice(file, places, from, to), "latin1"))
  return places.length === 1 ? `Edited ${path}.` : `Edited ${path} in ${places.length} places.`
})

const whyNotFound = ({ old_text, new_text }: typeof Input.Type, plain: string): string => {
  if (old_text.includes("\uFFFD")) return "Leave out the \uFFFD, which stands for a byte that is not UTF-8."
  return new_text.trim() !== "" && plain.includes(asBytes(new_text))
    ? "But new_text is. Is the edit already made, or are the two swapped? old_text is what the file holds now."
    : "Read the file, and copy the text exactly."
}

/** `places` count a CRLF as one character. Only what differs is replaced, so lines given as context keep their endings. */
const splice = (file: string, places: ReadonlyArray<number>, from: string, to: string): string => {
  const shorter = Math.min(from.length, to.length)
  let head = 0
  while (head < shorter && from[head] === to[head]) head++
  let tail = 0
  while (tail < shorter - head && from.at(-1 - tail) === to.at(-1 - tail)) tail++

  let [counted, offset] = [0, 0]
  const seek = (place: number) => {
    for (; counted < place; counted++) offset += file.startsWith("\r\n", offset) ? 2 : 1
    return offset
  }
  let [result, copied] = ["", 0]
  for (const place of places) {
    const start = seek(place + head)
    const nextBreak = file.indexOf("\n", start)
    const ending = file[(nextBreak >= 0 ? nextBreak : file.lastIndexOf("\n")) - 1] === "\r" ? "\r\n" : "\n"
    result += file.slice(copied, start) + to.slice(head, to.length - tail).replaceAll("\n", ending)
    copied = seek(place + from.length - tail)
  }
  return result + file.slice(copied)
}
