import hljs from "highlight.js/lib/common"
import type { Hunk, Line } from "./parse.js"

export interface Token {
  readonly text: string
  readonly scope: string | undefined
}

const entities: Partial<Record<string, string>> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
}

/** highlight.js writes HTML, which the page never parses. It is read back into text, line by line. */
const tokenize = (code: string, language: string): ReadonlyArray<ReadonlyArray<Token>> => {
  const lines: Array<Array<Token>> = [[]]
  const scopes: Array<string> = []
  const { value } = hljs.highlight(code, { language, ignoreIllegals: true })
  for (const [piece, scope] of value.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (scope !== undefined) scopes.push(scope)
    else if (piece === "</span>") scopes.pop()
    else if (piece === "\n") lines.push([])
    else
      lines.at(-1)?.push({ text: piece.replace(/&[#\w]+;/g, (name) => entities[name] ?? name), scope: scopes.at(-1) })
  }
  return lines
}

/** Beyond this, as in a minified bundle, highlighting would hold the page up. */
const longestSide = 100_000

/** Each side of a hunk is read as a whole, so that a comment or a string may span lines. */
export const highlight = (path: string, hunks: ReadonlyArray<Hunk>): ReadonlyMap<Line, ReadonlyArray<Token>> => {
  const language = path.replace(/.*[./]/s, "")
  if (!hljs.getLanguage(language)) return new Map()
  const sides = hunks.flatMap(({ lines }) => [lines.filter(({ before }) => before), lines.filter(({ after }) => after)])
  return new Map(
    sides.flatMap((lines) => {
      const code = lines.map(({ text }) => text).join("\n")
      if (code.length > longestSide) return []
      const tokens = tokenize(code, language)
      return lines.map((line, index) => [line, tokens[index] ?? []] as const)
    }),
  )
}
