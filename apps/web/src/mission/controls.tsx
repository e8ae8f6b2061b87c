import type { JSX } from "preact"
import { useState } from "preact/hooks"
import type { Command } from "theseus-missions"
import type { Application, Mission } from "theseus-missions/api"
import { counted } from "../../../cli/src/figures.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { Problem } from "../parts.js"
import { submitOnEnter } from "../shortcuts.js"

interface Props {
  readonly mission: Mission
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

const outcomeOf = ({ files }: Application, repo: string) =>
  files.length === 0
    ? `${repo} has this change already.`
    : `Applied: ${counted(files.length, "file")} changed in ${repo}. Nothing was staged or committed.`

/** The buttons that the mission's state allows. */
export const Actions = (props: Props): JSX.Element => {
  const { id, status, reason, subject, commit, endedAt, repo } = props.mission
  const { isBusy, problem, run, send } = useCommands(props)
  const [receipt, setReceipt] = useState<{ status: string; text: string }>()
  const say = (text: string) => setReceipt({ status, text })

  const apply = () =>
    run(async () => {
      say("Merging with your files, and running the checks on the result…")
      const application = await api.apply(id, status !== "done").finally(() => setReceipt(undefined))
      if (application.reason) throw new Error(`Nothing was applied. ${application.reason.message}`)
      say(outcomeOf(application, repo))
    })
  const pause = () => send({ type: "pause" }, () => say("It pauses before the agent's next step."))
  const canResume = status === "interrupted" || (status === "waiting" && !subject && reason?.kind !== "host")

  return (
    <>
      <div class="buttons" aria-busy={isBusy}>
        {subject && reason?.kind === "approval" && (
          <>
            <Action label="Approve" isPrimary act={() => send({ type: "approve", subject })} />
            <Action label="Deny" act={() => send({ type: "deny", subject })} />
          </>
        )}
        {canResume && <Action label="Resume" isPrimary act={() => send({ type: "resume" })} />}
        {(status === "running" || status === "queued") && <Action label="Pause" act={pause} />}
        {endedAt === null && status !== "cancelled" && (
          <Confirmed label="Cancel" question="Cancel for good?" act={() => send({ type: "cancel" })} />
        )}
        {commit && status === "done" && <Action label="Apply" isPrimary act={apply} />}
        {commit && status !== "done" && <Confirmed label="Apply anyway" question="Apply unproven work?" act={apply} />}
      </div>
      {receipt?.status === status && (
        <p class={isBusy ? "notice active" : "notice good"} role="status">
          {receipt.text}
        </p>
      )}
      <Problem text={problem} />
    </>
  )
}

const prompts = {
  answer: { label: "Your answer", hint: "Your answer", button: "Answer" },
  steer: { label: "Steer the agent", hint: "Tell the agent something before its next step", button: "Steer" },
  continue: { label: "Ask for more", hint: "Ask for more: it goes on with a fresh budget", button: "Continue" },
}

/** A box for words to the agent. They stay in it until the daemon has them. */
export const Composer = ({ type, ...props }: Props & { type: keyof typeof prompts }): JSX.Element => {
  const { isBusy, problem, send } = useCommands(props)
  const [text, setText] = useState("")
  const { subject } = props.mission
  const { label, hint, button } = prompts[type]
  const submit = (event: Event) => {
    event.preventDefault()
    void send(type === "answer" && subject ? { type, text, subject } : { type, text }, () => setText(""))
  }
  return (
    <form class="composer" onSubmit={submit} onKeyDown={submitOnEnter}>
      <textarea
        aria-label={label}
        placeholder={hint}
        rows={1}
        required
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class={type === "answer" ? "button primary" : "button"} aria-disabled={isBusy}>
        {button}
      </button>
      <Problem text={problem} />
    </form>
  )
}
