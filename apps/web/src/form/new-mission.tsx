import type { JSX } from "preact"
import { useLayoutEffect, useState } from "preact/hooks"
import type { MissionRequest } from "../../../../packages/schemas/src/unlisted.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { dropDraft, keepDraft, readDraft } from "../drafts.js"
import { Loading, Problem, Prose } from "../parts.js"
import { usePolled } from "../polled.js"
import { goToMission, linkTo, route } from "../route.js"
import { submitOnEnter } from "../shortcuts.js"
import {
  type Draft,
  draftFrom,
  type Field,
  fields,
  type Key,
  keys,
  type Problems,
  problemsFrom,
  problemsIn,
  requestFrom,
} from "./fields.js"
import { Members } from "./members.js"

/** Sent again after a lost answer, even from a reloaded page, the same request makes no second mission. */
const idempotencyKey = async (name: string, request: MissionRequest) => {
  const nonce = readDraft(`${name}.nonce`) || crypto.randomUUID()
  keepDraft(`${name}.nonce`, nonce)
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(request)))
  return `${nonce}:${new Uint32Array(digest)}`
}

interface InputProps extends Field {
  readonly name: Key
  readonly value: string
  readonly problem: string | undefined
  readonly onChange: (value: string) => void
}

const Input = ({ name, label, form, hint, placeholder = "", choices = [], value, problem, onChange }: InputProps) => {
  const id = `field-${name}`
  const shared = {
    id,
    value,
    "aria-invalid": problem !== undefined,
    "aria-describedby": `${id}-note`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  }
  const typed = { ...shared, placeholder, class: form === "text" ? "" : "mono", spellcheck: form === "text" }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {form === "choice" ? (
        <select {...shared}>
          <option value="">Default</option>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : form === "text" || form === "lines" ? (
        <textarea {...typed} rows={Math.min(12, Math.max(form === "text" ? 4 : 2, value.split("\n").length))} />
      ) : (
        <input {...typed} list={name === "repo" ? "repos" : undefined} />
      )}
      <small id={`${id}-note`} class={problem ? "bad" : ""}>
        <Prose text={problem ?? hint ?? ""} />
      </small>
    </div>
  )
}

const approvals = { "shell.exec": "runs a command", "fs.write": "writes a file" }

const folded = keys.filter((key) => !["goal", "repo", "check"].includes(key))

const Form = ({ repos, name, start }: { repos: ReadonlyArray<string>; name: string; start: Draft }) => {
  const [draft, setDraft] = useState<Draft>(() => JSON.parse(readDraft(name) || "null") ?? start)
  const [problems, setProblems] = useState<Problems>({})
  const { isBusy, problem, run } = useAttempt()
  const model = usePolled(api.defaultModel, "").value?.model
  const asked = draft["ask-before"] ?? []
  // Nothing may be sent unseen.
  const [isOpen, setOpen] = useState(asked.length > 0 || folded.some((key) => draft[key]))
  const [faulty, setFaulty] = useState({ key: "goal" })

  useLayoutEffect(() => {
    const field = document.getElementById(`field-${faulty.key}`)
    field?.focus()
    field?.parentElement?.scrollIntoView({ block: "nearest" })
  }, [faulty])

  const change = (more: Draft) => {
    setDraft({ ...draft, ...more })
    keepDraft(name, JSON.stringify({ ...draft, ...more }))
    setProblems(Object.fromEntries(Object.entries(problems).filter(([key]) => key !== "" && !(key in more))))
  }
  const show = (found: Problems) => {
    const [key = ""] = Object.keys(found)
    setProblems(found)
    setOpen(isOpen || folded.some((key) => key in found))
    setFaulty({ key })
  }
  const submit = async () => {
    const found = problemsIn(draft)
    if (Object.keys(found).length > 0) return show(found)
    const request = requestFrom(draft)
    try {
      goToMission(await api.dispatch(request, await idempotencyKey(name, request)))
      for (const one of [name, `${name}.nonce`]) dropDraft(one)
    } catch (error) {
      if (!(error instanceof api.Refusal)) throw error
      show(problemsFrom(draft, error.message, error.kind))
    }
  }
  const input = (key: Key) => (
    <Input
      key={key}
      name={key}
      {...fields[key]}
      {...(key === "model" && { placeholder: model ?? "provider/model" })}
      value={draft[key] ?? ""}
      problem={problems[key]}
      onChange={(value) => change({ [key]: value })}
    />
  )

  return (
    <form
      class="new-mission"
      onKeyDown={submitOnEnter}
      onSubmit={(event) => {
        event.preventDefault()
        void run(submit)
      }}
    >
      <h1>{draft.missions?.length ? "New campaign" : "New mission"}</h1>
      <p class="lede">The agent works on a private copy. Your files change only when you apply the result.</p>
      <div class="card">{(["goal", "repo", "check"] as const).map(input)}</div>
      <datalist id="repos">
        {repos.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      <Members
        members={draft.missions ?? []}
        problem={problems.missions}
        onChange={(missions) => change({ missions })}
      />
      <details class="card options" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>More criteria, model and budget</summary>
        {(["holdout", "judge", "protect"] as const).map(input)}
        <div class="fields">{(["model", "require"] as const).map(input)}</div>
        <div class="fields">{(["max-steps", "max-cost", "timeout"] as const).map(input)}</div>
        <fieldset>
          <legend>Ask me before the agent</legend>
          {Object.entries(approvals).map(([capability, words]) => (
            <label key={capability}>
              <input
                type="checkbox"
                checked={asked.includes(capability)}
                onChange={({ currentTarget }) =>
                  change({
                    "ask-before": currentTarget.checked
                      ? [...asked, capability]
                      : asked.filter((one) => one !== capability),
                  })
                }
              />{" "}
              {words}
            </label>
          ))}
        </fieldset>
        {input("others")}
      </details>
      <div id="field-" tabIndex={-1}>
        <Problem text={problem ?? problems[""]} />
      </div>
      <div class="buttons">
        <button type="submit" class="button primary" aria-disabled={isBusy}>
          {isBusy ? "Dispatching…" : "Dispatch"}
        </button>
        <a class="button" href={linkTo({ page: "" })}>
          Back to the list
        </a>
      </div>
    </form>
  )
}

/** `from` is a mission whose request the form starts with. */
export const NewMission = ({
  repos,
  from,
}: {
  repos: ReadonlyArray<string>
  from: string | undefined
}): JSX.Element => {
  const earlier = usePolled(async () => from && draftFrom(await api.requestOf(from)), from ?? "")
  const start = from ? earlier.value : { repo: route.value.repo }
  if (earlier.refusal) return <Problem text={earlier.refusal} />
  return start ? <Form repos={repos} name={`new.${from ?? ""}`} start={start} /> : <Loading what="the request" />
}
