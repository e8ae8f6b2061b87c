import type { JSX } from "preact"
import { Icon, Problem } from "../parts.js"
import type { MemberDraft } from "./fields.js"

interface Props {
  readonly members: ReadonlyArray<MemberDraft>
  readonly problem: string | undefined
  readonly onChange: (members: ReadonlyArray<MemberDraft>) => void
}

const columns = [
  ["name", "Name", "export"],
  ["goal", "Its goal", "Export invoices as CSV"],
  ["check", "Its own check", "As above"],
  ["after", "After", "Other names"],
] as const

const focusWhenNew = (input: HTMLInputElement | null) => {
  if (input?.value === "" && document.activeElement?.id === "add-member") input.focus()
}

/** The missions of a campaign. */
export const Members = ({ members, problem, onChange }: Props): JSX.Element => (
  <div class="card members" id="field-missions" tabIndex={-1}>
    <p>
      <strong>A backlog?</strong> List its missions, and they land on one branch, each proven with all before it.
    </p>
    {members.map((member, index) => (
      <fieldset>
        <legend>Mission {index + 1}</legend>
        {columns.map(([key, label, placeholder]) => (
          <label class={`field ${key}`}>
            <small>{label}</small>
            <input
              ref={key === "name" && index === members.length - 1 ? focusWhenNew : null}
              placeholder={placeholder}
              value={member[key]}
              onInput={({ currentTarget }) => onChange(members.with(index, { ...member, [key]: currentTarget.value }))}
            />
          </label>
        ))}
        <button
          type="button"
          class="button"
          aria-label={`Remove mission ${index + 1}`}
          onClick={() => onChange(members.toSpliced(index, 1))}
        >
          Remove
        </button>
      </fieldset>
    ))}
    <Problem text={problem} />
    <button
      id="add-member"
      type="button"
      class="button"
      onClick={() => onChange([...members, { name: "", goal: "", check: "", after: "" }])}
    >
      <Icon name="plus" />
      Add a mission
    </button>
  </div>
)
