import { posix } from "node:path"
import { type Doc, graftExamples } from "./doc-examples.js"
import { type Edit, edited } from "./edits.js"
import type { Link } from "./language.js"

/** A word, a literal, a mark, or a pair of brackets with all that is between them. */
interface Token {
  readonly text: string
  readonly start: number
  end: number
  readonly inner: Array<Token>
}

/** An item that exists only for tests, and the `mod` and `impl` blocks around it. */
interface TestItem {
  readonly within: ReadonlyArray<string>
  readonly key: string
  readonly start: number
  readonly end: number
}

const lexeme = /\s+|\/\/[^\n]*|\/\*|[bc]?r#*"|[bc]?"|b?'(?:\\.[^'\n]*|[^\\])'|(?:r#)?[\p{L}\p{N}_]+|./suy

/** Where a comment or a string ends, given how it opened. */
const endOf = (file: string, opening: string, from: number): number => {
  if (opening !== "/*" && opening.includes("r")) {
    const closing = `"${opening.replace(/[^#]/g, "")}`
    const at = file.indexOf(closing, from)
    return at === -1 ? file.length : at + closing.length
  }
  const marks = opening === "/*" ? /\/\*|\*\//g : /\\.|"/gs
  marks.lastIndex = from
  let depth = 1
  while (depth > 0) {
    const mark = marks.exec(file)?.[0]
    if (mark === undefined) return file.length
    if (!mark.startsWith("\\")) depth += mark === "/*" ? 1 : -1
  }
  return marks.lastIndex
}

const tokensOf = (file: string): ReadonlyArray<Token> => {
  const top: Array<Token> = []
  const open: Array<Token> = []
  for (let start = 0, end = 0; start < file.length; start = end) {
    lexeme.lastIndex = start
    const text = lexeme.exec(file)?.[0] ?? " "
    end = start + text.length
    if (/^(\s|\/\/)/.test(text)) continue
    if (text === "/*" || text.endsWith('"')) end = endOf(file, text, end)
    if (text === "/*") continue
    if (/^[)\]}]$/.test(text)) {
      const group = open.pop()
      if (group) group.end = end
      continue
    }
    const token: Token = { text, start, end, inner: [] }
    const siblings = open.at(-1)?.inner ?? top
    siblings.push(token)
    if (/^[([{]$/.test(text)) open.push(token)
  }
  for (const group of open) group.end = file.length
  return top
}

/** Whether a `cfg` predicate holds only in tests. `any(test, …)` does not, and so is source. */
const needsTest = (predicate: ReadonlyArray<Token>): boolean =>
  predicate.some(({ text }, at) => text === "test" || (text === "all" && needsTest(predicate[at + 1]?.inner ?? [])))

const marksTest = ({ inner }: Token): boolean => {
  const name = inner.findLast(({ text }) => text !== "(")?.text ?? ""
  if (name === "cfg") return needsTest(inner.at(-1)?.inner ?? [])
  return /^(test|bench|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)$/.test(name)
}

const holdsTest = ({ inner }: Token): boolean =>
  inner.some((token, at) => inner[at - 1]?.text === "#" && token.inner[0]?.text === "test")

/** What stays the same when an item's body is edited. */
const keyOf = (header: string): string =>
  /^(?:pub(?: ?\([^)]*\))? )?(use [^{]*)::/.exec(header)?.[1] ??
  /^(?:\S+ )*?((?:fn|mod|struct|enum|trait|type|macro_rules!|static(?: mut)?|const(?! (?:fn|unsafe))) [\w#]+)/.exec(
    header,
  )?.[1] ??
  header

/** The comment lines with this mark that lie between two items, or else the place for them. */
const docBetween = (file: string, mark: string, from: number, to: number, place: number): Doc => {
  const found = new RegExp(`${mark}(?:[^]*\\n[ \\t]*${mark})?.*\\r?\\n`).exec(file.slice(from, to))
  const start = found ? from + found.index : place
  return { start, end: start + (found?.[0].length ?? 0) }
}

const scan = (file: string) => {
  const items: Array<TestItem> = []
  const docs = new Map<string, Doc>()
  const modules: Array<{ readonly name: string; readonly attributes: string }> = []
  /** Where each block's body ends. */
  const blocks = new Map([["", file.length]])
  let onlyTests = false
  const visit = (tokens: ReadonlyArray<Token>, within: ReadonlyArray<string>, from: number): void => {
    docs.set([...within, "//!"].join("\n"), docBetween(file, "//!", from, tokens[0]?.start ?? from, from))
    for (let at = 0; at < tokens.length; at++) {
      const start = tokens[at]?.start ?? 0
      const previous = tokens[at - 1]?.end ?? from
      if (tokens[at]?.text === "#" && tokens[at + 1]?.text === "!") {
        at += 2
        onlyTests ||= within.length === 0 && tokens.slice(at, at + 1).some(marksTest)
        continue
      }
      let isTest = false
      for (; tokens[at]?.text === "#"; at += 2) isTest ||= tokens.slice(at + 1, at + 2).some(marksTest)
      const first = at
      // A brace ends an item, except in a `use` or in the value of a constant.
      let needsSemicolon = false
      for (; at < tokens.length - 1; at++) {
        const { text = "" } = tokens[at] ?? {}
        if (text === ";" || (text === "{" && !needsSemicolon)) break
        const isConstant = text === "const" && tokens[at + 2]?.text === ":" && at - first <= 2
        needsSemicolon ||=
          isConstant || (at - first <= 2 && /^(use|static)$/.test(text) && tokens[at - 1]?.text !== "'")
      }
      const last = tokens[at]
      if (!last) break
      const header = file.slice(tokens[first]?.start, last.start).replace(/\s+/g, " ").trim()
      const named = tokens[first]?.start ?? start
      docs.set([...within, keyOf(header)].join("\n"), docBetween(file, "///", previous, named, start))
      const [, name] = (last.text === ";" && /\bmod (?:r#)?(\w+)$/.exec(header)) || []
      if (name && within.length === 0) modules.push({ name, attributes: file.slice(start, named) })
      const isMacro = tokens.slice(first, at).some(({ text }) => text === "!")
      if (isTest || (isMacro && holdsTest(last))) items.push({ within, key: keyOf(header), start, end: last.end })
      else if (last.text === "{" && within.length < 50 && /^(pub ?(\(.*\) )?)?(mod|impl)\b/.test(header)) {
        const path = [...within, header.replace(/^pub ?(\(.*?\) )?/, "")]
        blocks.set(path.join("\n"), last.end - 1)
        visit(last.inner, path, last.start + 1)
      }
    }
  }
  visit(tokensOf(file), [], 0)
  return {
    items: Map.groupBy(items, ({ within, key }) => [...within, key].join("\n")),
    blocks,
    onlyTests,
    docs,
    modules,
  }
}

/** The modules that a file declares and that have files of their own. */
export const modulesOf = (path: string, content: string): ReadonlyArray<Link> => {
  const { dir, name: stem } = posix.parse(path)
  return scan(content).modules.map(({ name, attributes }) => ({
    declaration: `${attributes}mod ${name};`,
    paths: ["", stem].flatMap((inner) => [`${name}.rs`, `${name}/mod.rs`].map((file) => posix.join(dir, inner, file))),
  }))
}

const graftDoctests = graftExamples((file) => scan(file).docs, /```.*?```/gs)

/** A Rust file with each test item and doctest of `yardstick` in place of its own. Those that only `source` has stay. */
export const graftRustTests = (source: string, yardstick: string): string =>
  graftDoctests(graftItems(source, yardstick), yardstick)

const graftItems = (source: string, yardstick: string): string => {
  const [ours, theirs] = [scan(source), scan(yardstick)]
  if (theirs.onlyTests) return yardstick
  const textOf = (file: string, items: ReadonlyArray<TestItem>) =>
    items.map(({ start, end }) => file.slice(start, end)).join("\n")
  const edits: Array<Edit> = []
  const missing: Array<TestItem> = []
  for (const [key, items] of theirs.items) {
    const own = ours.items.get(key)
    const text = textOf(yardstick, items)
    if (!own) missing.push(...items)
    else if (textOf(source, own) !== text)
      edits.push(...own.map((item, at) => ({ ...item, text: at === 0 ? text : "" })))
  }
  for (const items of Map.groupBy(missing, ({ within }) => within.join("\n")).values()) {
    const within = [...(items[0]?.within ?? [])]
    let text = `\n${textOf(yardstick, items)}\n`
    // The blocks that `source` lacks come along, with nothing else in them.
    while (!ours.blocks.has(within.join("\n"))) text = `\n${within.pop()} {${text}}\n`
    const at = ours.blocks.get(within.join("\n")) ?? source.length
    edits.push({ start: at, end: at, text })
  }
  return edited(source, edits)
}
