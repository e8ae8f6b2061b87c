import type { JSX } from "preact"
import { useEffect, useMemo, useRef, useState } from "preact/hooks"
import { counted } from "../../../../packages/wording/src/figures.js"
import { Fold, goTo } from "../parts.js"
import { CommentBox, type Comments, placeOf } from "./comments.js"
import { type FileDiff, type Line, parsePatch } from "./parse.js"

/** Files are open from the start until they come to this many lines. */
const openLines = 1500

const signs: Record<Line["kind"], string> = { added: "+", removed: "−", same: "", note: "" }

interface FileProps {
  readonly file: FileDiff
  readonly comments?: Comments | undefined
}

/** Tab stops at one line of a file, and the arrows go on from there. */
const moveByArrows = (event: KeyboardEvent) => {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key]
  const button = event.currentTarget as HTMLElement
  if (!by) return
  const all = [...(button.closest(".lines")?.querySelectorAll<HTMLElement>(".line button") ?? [])]
  event.preventDefault()
  all[all.indexOf(button) + by]?.focus()
}

const Lines = ({ file, comments }: FileProps) => {
  const { path, hunks } = file
  // The grammars outweigh the rest of the page, so they come later, and the diff can be read without them.
  const [highlighter, setHighlighter] = useState<typeof import("./highlight.js")>()
  useEffect(() => void import("./highlight.js").then(setHighlighter, () => {}), [])
  const tokens = useMemo(() => highlighter?.highlight(path, hunks), [highlighter, path, hunks])
  const firstChanged = linesOf(file).find(({ kind }) => kind !== "same")

  const row = (line: Line) => {
    const place = placeOf(path, line)
    const comment = comments?.value.find((one) => one.place === place && one.quote === line.text)
    const open = () => {
      if (comments && !comment) comments.value = [...comments.value, { place, quote: line.text, text: "" }]
    }
    return [
      <div key={`${line.kind} ${place}`} class={`line ${line.kind}`}>
        <span class="number">{line.before}</span>
        <span class="number">{line.after}</span>
        <span class="sign">{signs[line.kind]}</span>
        <code>
          {tokens?.get(line)?.map(({ text, scope }) => <span class={scope}>{text}</span>) ?? line.text}
          {line.hasReturn && <span class="tag">CRLF</span>}
        </code>
        {comments && line.kind !== "note" && (
          <button
            type="button"
            aria-label={`Comment on ${place}`}
            tabIndex={line === firstChanged ? 0 : -1}
            onClick={open}
            onKeyDown={moveByArrows}
          />
        )}
      </div>,
      comments && comment && <CommentBox key={place} comments={comments} comment={comment} />,
    ]
  }
  return (
    <div class="lines">
      {hunks.flatMap(({ heading, lines }) => [heading && <div class="hunk">{heading}</div>, ...lines.flatMap(row)])}
    </div>
  )
}

const linesOf = ({ hunks }: FileDiff) => hunks.flatMap(({ lines }) => lines)

const Title = ({ file }: FileProps) => {
  const [added = 0, removed = 0] = ["added", "removed"].map(
    (wanted) => linesOf(file).filter(({ kind }) => kind === wanted).length,
  )
  return (
    <>
      <span class="path">{file.path}</span>
      {file.remarks.map((remark) => (
        <span class="tag">{remark}</span>
      ))}
      {added + removed > 0 && (
        <>
          <span class="plus">+{added}</span>
          <span class="minus">−{removed}</span>
        </>
      )}
    </>
  )
}

export const File = ({ startsOpen, ...props }: FileProps & { startsOpen: boolean }): JSX.Element => (
  <Fold class="card file" startsOpen={startsOpen} summary={<Title {...props} />}>
    {props.file.hunks.length > 0 && <Lines {...props} />}
  </Fold>
)

export const Patch = ({ text, comments }: { text: string; comments?: Comments | undefined }): JSX.Element => {
  const patch = useRef<HTMLDivElement>(null)
  return useMemo(() => {
    const files = parsePatch(text)
    const visit = (index: number) => {
      const fold = patch.current?.querySelectorAll<HTMLDetailsElement>(".file")[index]
      fold?.toggleAttribute("open", true)
      goTo(fold?.querySelector("summary"))
    }
    let room = openLines
    return (
      <div class="patch" ref={patch}>
        {files.length > 3 && (
          <Fold class="card file-index" startsOpen summary={counted(files.length, "file")}>
            <div>
              {files.map((file, index) => (
                <button type="button" onClick={() => visit(index)}>
                  <Title file={file} />
                </button>
              ))}
            </div>
          </Fold>
        )}
        {files.map((file) => {
          const size = linesOf(file).length
          const fits = size <= room
          if (fits) room -= size
          return <File key={`${file.path} ${file.remarks}`} file={file} comments={comments} startsOpen={fits} />
        })}
      </div>
    )
  }, [text, comments])
}
