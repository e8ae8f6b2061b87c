import type { ComponentChildren, JSX } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import type { MissionRequest } from "theseus-missions/api"
import { defaultModel, dispatch } from "./api.js"
import { useAttempt } from "./attempt.js"
import { dropDraft, keepDraft, readDraft } from "./drafts.js"
import { PageTitle, Problem } from "./parts.js"
import { usePolled } from "./polled.js"
import { linkTo, route } from "./route.js"
import { submitOnEnter } from "./shortcuts.js"

const lists = ["check", "holdout", "judge", "protect", "ask-before"]
const numbers = ["max-steps", "max-cost"]

/** Fields are named as a mission file's keys. One left empty is left out, so that its default holds. */
const requestOf = (form: HTMLFormElement): MissionRequest => {
  const data = new FormData(form)
  const entries = [...new Set(data.keys())].flatMap((key) => {
    const text = data.getAll(key).join("\n").trim()
    const value = lists.includes(key) ? text.split(/\s*\n\s*/) : numbers.includes(key) ? Number(text) : text
    return text === "" ? [] : [[key, value]]
  })
  return Object.fromEntries(entries)
}

const draft = "new-mission"

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement

const keep = (form: HTMLFormElement) =>
  keepDraft(draft, `${new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]))}`)

const restore = (form: HTMLFormElement) => {
  const kept = new URLSearchParams(readDraft(draft))
  for (const control of form.querySelectorAll<Control>("[name]")) {
    const values = kept.getAll(control.name).filter((value) => value !== "")
    if (values.length === 0) continue
    if (control instanceof HTMLInputElement && control.type === "checkbox")
      control.checked = values.includes(control.value)
    else control.value = values.join()
    // Nothing may be sent unseen.
    control.closest("details")?.toggleAttribute("open", true)
  }
}

/** Sent again after a lost answer, even from a reloaded page, the same request makes no second mission. */
const idempotencyKey = async (request: MissionRequest) => {
  const nonce = readDraft(`${draft}.nonce`) || crypto.randomUUID()
  keepDraft(`${draft}.nonce`, nonce)
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(request)))
  return `${nonce}:${new Uint32Array(digest)}`
}

const Field = ({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noLabelWithoutControl: the control is its child
  <label class="field">
    <span>{label}</span>
    {children}
    {hint && <small>{hint}</small>}
  </label>
)

const Lines = (props: { name: string; placeholder: string }) => (
  <textarea class="mono" rows={2} spellcheck={false} {...props} />
)

export const NewMission = ({ repos }: { repos: ReadonlyArray<string> }): JSX.Element => {
  const { isBusy, problem, run } = useAttempt()
  const model = usePolled(defaultModel, "")
  const { repo } = route.use()
  const element = useRef<HTMLFormElement>(null)
  useLayoutEffect(() => {
    if (element.current) restore(element.current)
  }, [])

  const submit = (form: HTMLFormElement) =>
    run(async () => {
      const request = requestOf(form)
      const { id } = await dispatch(request, await idempotencyKey(request))
      for (const name of [draft, `${draft}.nonce`]) dropDraft(name)
      location.hash = linkTo({ page: `missions/${id}` })
    })

  return (
    <form
      class="new-mission"
      ref={element}
      onInput={(event) => keep(event.currentTarget)}
      onKeyDown={submitOnEnter}
      onSubmit={(event) => {
        event.preventDefault()
        void submit(event.currentTarget)
      }}
    >
      <PageTitle>New mission</PageTitle>
      <p class="lede">The agent works on a private copy. Your files change only when you apply the result.</p>
      <div class="card">
        <Field label="Goal">
          <textarea name="goal" rows={4} required placeholder="What should be true when the work is done?" />
        </Field>
        <Field label="Repository" hint="An absolute path on this machine">
          <input class="mono" name="repo" list="repos" required defaultValue={repo} placeholder="/path/to/project" />
        </Field>
        <datalist id="repos">
          {repos.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
        <Field
          label="Checks"
          hint="Commands that must pass, one a line. With no criteria, the usual test command is used"
        >
          <Lines name="check" placeholder="npm test" />
        </Field>
      </div>
      <details class="card options">
        <summary>More criteria, model and budget</summary>
        <Field label="Holdouts" hint="Checks that the agent never sees, one a line">
          <Lines name="holdout" placeholder="node /path/to/hidden.test.js" />
        </Field>
        <Field label="Judged criteria" hint="Statements that a second model must find true, one a line">
          <textarea name="judge" rows={2} placeholder="The README explains the new flag" />
        </Field>
        <Field label="Protected files" hint="Globs that the agent must leave alone, one a line">
          <Lines name="protect" placeholder="migrations/**" />
        </Field>
        <div class="fields">
          <Field label="Model">
            <input class="mono" name="model" placeholder={model.value?.model ?? "provider/model"} />
          </Field>
          <Field label="Least evidence">
            <select name="require">
              <option value="">Default</option>
              {["none", "preserved", "judged", "tested", "checked"].map((level) => (
                <option key={level}>{level}</option>
              ))}
            </select>
          </Field>
        </div>
        <div class="fields">
          <Field label="Most steps">
            <input name="max-steps" type="number" min={1} placeholder="Default" />
          </Field>
          <Field label="Most cost, in dollars">
            <input name="max-cost" type="number" min={0} step="any" placeholder="Default" />
          </Field>
          <Field label="Most time, such as 30m">
            <input name="timeout" placeholder="Default" />
          </Field>
        </div>
        <fieldset>
          <legend>Ask me before the agent</legend>
          <label>
            <input type="checkbox" name="ask-before" value="shell.exec" /> runs a command
          </label>
          <label>
            <input type="checkbox" name="ask-before" value="fs.write" /> writes a file
          </label>
        </fieldset>
      </details>
      <Problem text={problem} />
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
