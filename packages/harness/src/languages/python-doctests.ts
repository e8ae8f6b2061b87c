import { type Doc, graftExamples } from "./doc-examples.js"
import type { MixedFiles } from "./language.js"

/** A definition, or a long string, which is matched so that nothing in it is taken for one. */
const landmark = /^([ \t]*)(?:async +)?(?:def|class) +(\w+)|("""|''')[\s\S]*?\3|#.*/gm
const docstring = /((?:[ \t]*(?:#.*)?\r?\n)*)([ \t]*[ru]?("""|''')[\s\S]*?\3.*(?:\r?\n)?)/iy

const docAt = (file: string, at: number): Doc => {
  docstring.lastIndex = at
  const [, before = "", text = ""] = docstring.exec(file) ?? []
  return { start: at + before.length, end: at + before.length + text.length }
}

/** Where the line after a definition's header starts. Nothing when its body is on the header's own line. */
const bodyAfter = (file: string, from: number): number | undefined => {
  const marks = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*|[()[\]{}]|:([ \t]*(?:#.*)?\r?\n)?/g
  marks.lastIndex = from
  let depth = 0
  for (let mark = marks.exec(file); mark; mark = marks.exec(file)) {
    if ("([{".includes(mark[0])) depth++
    else if (")]}".includes(mark[0])) depth--
    else if (depth === 0 && mark[0].startsWith(":")) return mark[1] ? marks.lastIndex : undefined
  }
  return undefined
}

/** By the dotted name of each definition, and "" for the module. */
const docstringsOf = (file: string): ReadonlyMap<string, Doc> => {
  const docs = new Map([["", docAt(file, 0)]])
  let open: ReadonlyArray<{ readonly indent: number; readonly name: string }> = []
  for (const { 0: whole, 1: spaces = "", 2: name, index } of file.matchAll(landmark)) {
    if (name === undefined) continue
    open = [...open.filter(({ indent }) => indent < spaces.length), { indent: spaces.length, name }]
    const body = bodyAfter(file, index + whole.length)
    if (body === undefined) continue
    let key = open.map(({ name }) => name).join(".")
    // A property's getter and setter share their name.
    while (docs.has(key)) key += "'"
    docs.set(key, docAt(file, body))
  }
  return docs
}

export const graftDoctests: MixedFiles["graft"] = graftExamples(docstringsOf, />>>.*(?:\r?\n[ \t]*\S.*)*/g)
