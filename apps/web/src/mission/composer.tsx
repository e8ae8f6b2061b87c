import type { JSX } from "preact"
import { useState } from "preact/hooks"
import type { MissionView } from "../../../../packages/schemas/src/mission.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { keepDraft, readDraft } from "../drafts.js"
import { Problem } from "../parts.js"
import { submitOnEnter } from "../shortcuts.js"

interface Props {
  readonly mission: MissionView
  readonly onChange: () => void
}

const prompts = {
  answer: { label: "Your answer", hint: "Your answer", button: "Answer" },
  steer: { label: "Steer the agent", hint: "A word for the agent's next step", button: "Steer" },
  continue: { label: "Ask for more", hint: "Ask for more, on a fresh budget", button: "Continue" },
}

/** A box for words to the agent. They stay in it until the daemon has them. */
export const Composer = ({ type, ...props }: Props & { type: keyof typeof prompts }): JSX.Element | null => {
  const { isBusy, problem, run } = useAttempt()
  const { id, subject, reason } = props.mission
  // A steer that the mission's end overtakes becomes the start of asking for more.
  const draft = type === "answer" ? `${id}.${subject}` : id
  const [text, setText] = useState(() => readDraft(draft))
  const write = (text: string) => {
    setText(text)
    keepDraft(draft, text)
  }
  const { label, hint, button } = prompts[type]
  const submit = (event: Event) => {
    event.preventDefault()
    void run(async () => {
      if (text.trim() === "") throw new Error("Write something first.")
      await api.send(id, type === "answer" && subject ? { type, text, subject } : { type, text })
      write("")
      props.onChange()
    })
  }
  if (props.mission.given || props.mission.missions) return null
  // A steer would be taken for the answer. One that is half written is not snatched away, though.
  if (type === "steer" && reason?.kind === "question" && text === "") return null
  return (
    <form class="composer" onSubmit={submit} onKeyDown={submitOnEnter}>
      <textarea
        aria-label={label}
        placeholder={hint}
        rows={1}
        value={text}
        onInput={(event) => write(event.currentTarget.value)}
      />
      <button type="submit" class={type === "answer" ? "button primary" : "button"} aria-disabled={isBusy}>
        {button}
      </button>
      <Problem text={problem} />
    </form>
  )
}
