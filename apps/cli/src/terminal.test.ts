import { expect, test } from "bun:test"
import { plain } from "../../../packages/wording/src/plain.js"
import { hanging, oneLine, toJson } from "./terminal.js"

const codePoints = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => String.fromCharCode(from + n))
const obeyed = [
  ...codePoints(0, 0x1f).filter((character) => !"\t\n".includes(character)),
  ...codePoints(0x7f, 0x9f),
  ...codePoints(0x202a, 0x202e),
  ...codePoints(0x2066, 0x2069),
]

test("no character that a terminal obeys is left in text or in JSON, and the JSON reads back whole", () => {
  const text = `a${obeyed.join("a")}`
  for (const shown of [plain(text), oneLine(text, 1000), toJson(text)]) {
    expect(obeyed.filter((character) => shown.includes(character))).toEqual([])
  }
  expect(JSON.parse(toJson(text))).toBe(text)
})

test("ordinary text is left as it is, but for CRLF", () => {
  expect(plain("café\t日本語 👩‍💻\r\nnext")).toBe("café\t日本語 👩‍💻\nnext")
})

test("a line is cut by columns, between characters", () => {
  expect(oneLine(" a\n\tb ", 3)).toBe("a b")
  expect(oneLine("日本語のテキスト", 8)).toBe("日本語…")
  expect(oneLine("😀😀😀😀", 5)).toBe("😀😀…")
})

test("text breaks between words under its head on a terminal, and stays whole in a pipe", () => {
  const text = "one two three four five six seven"
  expect(hanging("label  ", text, { isTTY: false, columns: 32 })).toBe(`label  ${text}`)
  expect(hanging("label  ", text, { isTTY: true, columns: 32 })).toBe(
    "label  one two three four five\n       six seven",
  )
  expect(hanging("label  ", text, { isTTY: true, columns: 24 })).toBe(
    "label\n    one two three four\n    five six seven",
  )
})
