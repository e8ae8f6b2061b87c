import type { JSX } from "preact"
import { useEffect, useMemo, useState } from "preact/hooks"
import { Fold } from "../parts.js"
import { type FileDiff, type Line, parsePatch } from "./parse.js"

/** Files are open from the start until they come to this many lines. */
const openLines = 1500

const signs: Record<Line["kind"], string> = { added: "+", removed: "−", same: "", note: "" }

const Lines = ({ file: { path, hunks } }: { file: FileDiff }) => {
  // The grammars outweigh the rest of the page, so they come later, and the diff can be read without them.
  const [highlighter, setHighlighter] = useState<typeof import("./highlight.js")>()
  useEffect(() => void import("./highlight.js").then(setHighlighter, () => {}), [])
  const tokens = useMemo(() => highlighter?.highlight(path, hunks), [highlighter, path, hunks])

  return (
    <div class="lines">
      {hunks.flatMap(({ heading, lines }) => [
        <div class="hunk">{heading}</div>,
        ...lines.map((line) => (
          <div class={`line ${line.kind}`}>
            <span class="number">{line.before}</span>
            <span class="number">{line.after}</span>
            <span class="sign">{signs[line.kind]}</span>
            <code>{tokens?.get(line)?.map(({ text, scope }) => <span class={scope}>{text}</span>) ?? line.text}</code>
          </div>
        )),
      ])}
    </div>
  )
}

const File = ({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }) => {
  const count = (wanted: Line["kind"]) => linesOf(file).filter(({ kind }) => kind === wanted).length
  const summary = (
    <>
      <span class="path">{file.path}</span>
      {file.remarks.map((remark) => (
        <span class="tag">{remark}</span>
      ))}
      <span class="plus">+{count("added")}</span>
      <span class="minus">−{count("removed")}</span>
    </>
  )
  return (
    <Fold class="card file" startsOpen={startsOpen} summary={summary}>
      {file.hunks.length > 0 && <Lines file={file} />}
    </Fold>
  )
}

const linesOf = ({ hunks }: FileDiff) => hunks.flatMap(({ lines }) => lines)

export const Patch = ({ text }: { text: string }): JSX.Element =>
  useMemo(() => {
    let room = openLines
    const files = parsePatch(text).map((file) => {
      const size = linesOf(file).length
      const fits = size <= room
      if (fits) room -= size
      return <File key={`${file.path} ${file.remarks}`} file={file} startsOpen={fits} />
    })
    return <div class="patch">{files}</div>
  }, [text])
