import type { SyntaxNode } from "@lezer/common"
import { Effect } from "effect"
import { type Doc, graftExamples } from "./doc-examples.js"
import type { Graft } from "./language.js"
import { childrenOf } from "./syntax.js"

/** By the dotted name of each definition, and "" for the module. A docstring is taken with its whole lines. */
const docstringsOf = (file: string, top: SyntaxNode): ReadonlyMap<string, Doc> => {
  const docs = new Map<string, Doc>()
  const add = (name: string, body: SyntaxNode) => {
    const first = childrenOf(body).find(({ name }) => name !== ":" && name !== "Comment")
    const start = file.lastIndexOf("\n", first?.from) + 1
    // A body on the line of its header has no room for one.
    if (!first || file.slice(start, first.from).trim() !== "") return
    const isDoc = first.name === "ExpressionStatement" && first.firstChild?.name === "String"
    // A property's getter and setter share their name.
    while (docs.has(name)) name += "'"
    docs.set(name, { start, end: isDoc ? file.indexOf("\n", first.to) + 1 || file.length : start })
  }
  const visit = (node: SyntaxNode, within: string): void => {
    const [name, body] = /Definition$/.test(node.name) ? [node.getChild("VariableName"), node.getChild("Body")] : []
    const path = name ? `${within}.${file.slice(name.from, name.to)}` : within
    if (body) add(path, body)
    if (/Script|Body|Statement|Definition/.test(node.name)) for (const child of childrenOf(node)) visit(child, path)
  }
  add("", top)
  visit(top, "")
  return docs
}

export const graftDoctests: Graft = Effect.fnUntraced(function* (source, yardstick) {
  if (!yardstick.includes(">>>")) return source
  const { parser } = yield* Effect.promise(() => import("@lezer/python"))
  const docsOf = (file: string) => docstringsOf(file, parser.parse(file).topNode)
  return graftExamples(source, yardstick, docsOf, />>>.*(?:\r?\n[ \t]*\S.*)*/g)
})
