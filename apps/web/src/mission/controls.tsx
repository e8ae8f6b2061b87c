import type { JSX } from "preact"
import { useState } from "preact/hooks"
import type { Command } from "theseus-missions"
import { counted } from "../../../cli/src/figures.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { keepDraft, readDraft } from "../drafts.js"
import { Problem } from "../parts.js"
import { setReview } from "../reviews.js"
import { submitOnEnter } from "../shortcuts.js"
import { type Review, type Reviewed, standingOf } from "../standing.js"
import { ago } from "../wording.js"

interface Props {
  readonly mission: Reviewed
  readonly onChange: () => void
}

const useCommands = ({ mission, onChange }: Props) => {
  const attempt = useAttempt()
  const send = (command: Command, then?: () => void) =>
    attempt.run(() => api.send(mission.id, command).then(then).finally(onChange))
  return { ...attempt, send }
}

interface ActionProps {
  readonly label: string
  readonly isPrimary?: boolean
  readonly act: () => unknown
}

/** The second half of a double click would confirm itself, or approve a call that has not been read. */
const once = (act: () => unknown) => (event: MouseEvent) => event.detail < 2 && act()

const Action = ({ label, isPrimary, act }: ActionProps) => (
  <button type="button" class={isPrimary ? "button primary" : "button"} onClick={once(act)}>
    {label}
  </button>
)

/** For what is hard to take back: the first press only asks. */
const Confirmed = ({ label, question, act }: ActionProps & { question: string }) => {
  const [isAsking, setAsking] = useState(false)
  const press = () => {
    setAsking(!isAsking)
    if (isAsking) act()
  }
  return (
    <button
      type="button"
      class={isAsking ? "button danger" : "button"}
      onClick={once(press)}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? question : label}
    </button>
  )
}

const outcomeOf = (review: Review, repo: string) => {
  if (review.type === "dismissed") return "You have dismissed it, so it no longer counts as needing you."
  return review.files === 0
    ? `Applied ${ago(review.at)}: ${repo} had this change already.`
    : `Applied ${ago(review.at)}: ${counted(review.files, "file")} changed in ${repo}. Nothing was staged or committed.`
}

/** The buttons that the mission's state allows. */
export const Actions = (props: Props): JSX.Element => {
  const { id, status, reason, subject, commit, endedAt, repo, review } = props.mission
  const { isBusy, problem, run, send } = useCommands(props)
  const [receipt, setReceipt] = useState<{ status: string; text: string }>()
  const say = (text: string) => setReceipt({ status, text })

  const record = (review: Review | null) => {
    setReview(props.mission, review)
    props.onChange()
  }

  const apply = () =>
    run(async () => {
      say("Merging with your files, and running the checks on the result…")
      const application = await api.apply(id, status !== "done").finally(() => setReceipt(undefined))
      if (application.reason) throw new Error(`Nothing was applied. ${application.reason.message}`)
      record({ type: "applied", at: new Date().toISOString(), files: application.files.length })
    })
  const pause = () => send({ type: "pause" }, () => say("It pauses before the agent's next step."))
  const resume = () => send({ type: "resume" })
  const { group, sign } = standingOf(props.mission)
  const canResume = group === "Needs you" && (status === "waiting" || sign === "interrupted") && !subject
  const isApplied = review?.type === "applied"

  return (
    <>
      <div class="buttons" aria-busy={isBusy}>
        {subject && reason?.kind === "approval" && (
          <>
            <Action label="Approve" isPrimary act={() => send({ type: "approve", subject })} />
            <Action label="Deny" act={() => send({ type: "deny", subject })} />
          </>
        )}
        {canResume && <Action label="Resume" isPrimary act={resume} />}
        {sign === "quota" && <Action label="Try now" act={resume} />}
        {(status === "running" || status === "queued" || sign === "queued") && <Action label="Pause" act={pause} />}
        {endedAt === null && status !== "cancelled" && (
          <Confirmed label="Cancel" question="Cancel for good?" act={() => send({ type: "cancel" })} />
        )}
        {commit && status === "done" && (
          <Action label={isApplied ? "Apply again" : "Apply"} isPrimary={!isApplied} act={apply} />
        )}
        {commit && status !== "done" && (
          <Confirmed label={isApplied ? "Apply again" : "Apply anyway"} question="Apply unproven work?" act={apply} />
        )}
        {status === "unverified" && !isApplied && (
          <Action label={review ? "Bring back" : "Dismiss"} act={() => record(review ? null : { type: "dismissed" })} />
        )}
      </div>
      {receipt?.status === status && (
        <p class={isBusy ? "notice active" : "notice good"} role="status">
          {receipt.text}
        </p>
      )}
      {review && !isBusy && (
        <p class={isApplied ? "notice good" : "notice quiet"} role="status">
          {outcomeOf(review, repo)}
        </p>
      )}
      <Problem text={problem} />
    </>
  )
}

const prompts = {
  answer: { label: "Your answer", hint: "Your answer", button: "Answer" },
  steer: { label: "Steer the agent", hint: "A word for the agent's next step", button: "Steer" },
  continue: { label: "Ask for more", hint: "Ask for more, on a fresh budget", button: "Continue" },
}

/** A box for words to the agent. They stay in it until the daemon has them. */
export const Composer = ({ type, ...props }: Props & { type: keyof typeof prompts }): JSX.Element | null => {
  const { isBusy, problem, send } = useCommands(props)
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
    void send(type === "answer" && subject ? { type, text, subject } : { type, text }, () => write(""))
  }
  // A steer would be taken for the answer. One that is half written is not snatched away, though.
  if (type === "steer" && reason?.kind === "question" && text === "") return null
  return (
    <form class="composer" onSubmit={submit} onKeyDown={submitOnEnter}>
      <textarea
        aria-label={label}
        placeholder={hint}
        rows={1}
        required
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
