import { type Signal, signal } from "@preact/signals"
import type { JSX } from "preact"
import { keepDraft, readDraft } from "../drafts.js"
import type { Line } from "./parse.js"

/** What a person says of one line. It quotes the line, since its number may have changed by the time that it is read. */
export interface Comment {
  readonly place: string
  readonly quote: string
  readonly text: string
}

/** A mission's unsent comments. */
export type Comments = Signal<ReadonlyArray<Comment>>

export const commentsOn = (id: string): Comments => {
  const comments: Comments = signal(JSON.parse(readDraft(`${id}.comments`) || "[]"))
  comments.subscribe((all) => keepDraft(`${id}.comments`, JSON.stringify(all)))
  return comments
}

export const placeOf = (path: string, { before, after }: Line): string =>
  after ? `${path}:${after}` : `${path}, on removed line ${before}`

export const written = (comments: Comments): ReadonlyArray<Comment> =>
  comments.value.filter(({ text }) => text.trim() !== "")

export const asFeedback = (comments: ReadonlyArray<Comment>): string =>
  comments.map(({ place, quote, text }) => `At ${place}\n> ${quote.slice(0, 300)}\n${text.trim()}`).join("\n\n")

const focusWhenNew = (box: HTMLTextAreaElement | null) => {
  if (box?.value === "" && document.activeElement?.matches(".line button")) box.focus()
}

export const CommentBox = ({ comments, comment }: { comments: Comments; comment: Comment }): JSX.Element => {
  const { place, text } = comment
  const replace = (...by: Array<Comment>) => {
    comments.value = comments.value.flatMap((one) => (one === comment ? by : [one]))
  }
  const remove = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    currentTarget.parentElement?.previousElementSibling?.querySelector("button")?.focus()
    replace()
  }
  return (
    <div class="comment">
      <textarea
        ref={focusWhenNew}
        aria-label={`Your comment on ${place}`}
        placeholder="What should change here?"
        rows={2}
        onKeyDown={({ key, ctrlKey, metaKey }) =>
          key === "Enter" && (ctrlKey || metaKey) && document.getElementById("send-back")?.click()
        }
        value={text}
        onInput={({ currentTarget }) => replace({ ...comment, text: currentTarget.value })}
      />
      <button type="button" class="button" onClick={remove}>
        Remove
      </button>
    </div>
  )
}
