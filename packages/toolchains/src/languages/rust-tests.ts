import { posix } from "node:path"
import type { Parser, SyntaxNode } from "@lezer/common"
import { Effect } from "effect"
import { type Doc, graftExamples } from "./doc-examples.js"
import { type Edit, edited } from "./edits.js"
import type { Graft, Link } from "./language.js"
import { childrenOf } from "./syntax.js"

/** An item that exists only for tests, and the `mod` and `impl` blocks around it. */
interface TestItem {
  readonly within: ReadonlyArray<string>
  readonly key: string
  readonly start: number
  readonly end: number
}

const parserOf = Effect.promise(async () => (await import("@lezer/rust")).parser)

/** Whether a `cfg` predicate holds only in tests. `any(test, …)` does not, and so is source. */
const needsTest = (predicate: string): boolean => {
  const rest = predicate.replace(/"[^"]*"|\b(?:any|not) *\([^()]*\)|\ball *\(([^()]*)\)/g, "$1")
  return rest === predicate ? /\btest\b/.test(rest) : needsTest(rest)
}

const marksTest = (attribute: string): boolean => {
  const [, name = "", rest = ""] = /^#!?\[\s*(?:\w+::)*(\w+)(.*)/s.exec(attribute) ?? []
  return name === "cfg"
    ? needsTest(rest)
    : /^(test|bench|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)$/.test(name)
}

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

const scan = (file: string, parser: Parser) => {
  const items: Array<TestItem> = []
  const docs = new Map<string, Doc>()
  const modules: Array<{ readonly name: string; readonly attributes: string }> = []
  /** Where each block's body ends. */
  const blocks = new Map([["", file.length]])
  const textOf = ({ from, to }: SyntaxNode) => file.slice(from, to)

  const visit = (block: SyntaxNode, within: ReadonlyArray<string>, from: number): void => {
    const nodes = childrenOf(block).filter(({ name }) => !/Comment$|^[{}]$/.test(name))
    docs.set([...within, "//!"].join("\n"), docBetween(file, "//!", from, nodes[0]?.from ?? from, from))
    for (const [index, node] of nodes.entries()) {
      if (node.name === "InnerAttribute") continue
      const item = (node.name === "AttributeItem" && node.lastChild) || node
      const body = item.getChild("DeclarationList")
      const header = textOf(item)
        .replace(/[{;].*/s, "")
        .replace(/\s+/g, " ")
        .trim()
      const key = keyOf(header)
      docs.set([...within, key].join("\n"), docBetween(file, "///", nodes[index - 1]?.to ?? from, item.from, node.from))
      const name = item.name === "ModItem" && !body && /(\w+)$/.exec(header)?.[1]
      if (name && within.length === 0) modules.push({ name, attributes: file.slice(node.from, item.from) })
      const holdsTests = item.name === "MacroInvocation" && textOf(item).includes("#[test]")
      if (holdsTests || node.getChildren("Attribute").map(textOf).some(marksTest))
        items.push({ within, key, start: node.from, end: node.to })
      else if (body && /^(Mod|Impl)Item$/.test(item.name)) {
        const path = [...within, header.replace(/^pub ?(\(.*?\) )?/, "")]
        blocks.set(path.join("\n"), body.to - 1)
        visit(body, path, body.from + 1)
      }
    }
  }
  const top = parser.parse(file).topNode
  visit(top, [], 0)
  const onlyTests = top.getChildren("InnerAttribute").map(textOf).some(marksTest)
  return {
    items: Map.groupBy(items, ({ within, key }) => [...within, key].join("\n")),
    blocks,
    onlyTests,
    docs,
    modules,
  }
}

/** The modules that a file declares and that have files of their own. */
export const modulesOf = Effect.fnUntraced(function* (
  path: string,
  content: string,
): Effect.fn.Return<ReadonlyArray<Link>> {
  const { dir, name: stem } = posix.parse(path)
  return scan(content, yield* parserOf).modules.map(({ name, attributes }) => ({
    declaration: `${attributes}mod ${name};`,
    paths: ["", stem].flatMap((inner) => [`${name}.rs`, `${name}/mod.rs`].map((file) => posix.join(dir, inner, file))),
  }))
})

/** A Rust file with each test item and doctest of `yardstick` in place of its own. Those that only `source` has stay. */
export const graftRustTests: Graft = (source, yardstick) =>
  Effect.map(parserOf, (parser) =>
    graftExamples(graftItems(source, yardstick, parser), yardstick, (file) => scan(file, parser).docs, /```.*?```/gs),
  )

const graftItems = (source: string, yardstick: string, parser: Parser): string => {
  const [ours, theirs] = [scan(source, parser), scan(yardstick, parser)]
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
