// The form as data: its fields, the request that they come to, and what is wrong with them.

import type { MissionRequest } from "../../../../packages/schemas/src/unlisted.js"

export interface Field {
  readonly label: string
  readonly form: "text" | "lines" | "line" | "whole" | "amount" | "choice"
  readonly hint?: string
  readonly placeholder?: string
  readonly choices?: ReadonlyArray<string>
}

/** Named as a mission file's keys, but for `others`, which holds any of those. */
export const fields = {
  goal: { label: "Goal", form: "text", placeholder: "What should be true when the work is done?" },
  repo: {
    label: "Repository",
    form: "line",
    hint: "An absolute path on this machine",
    placeholder: "/path/to/project",
  },
  check: {
    label: "Checks",
    form: "lines",
    hint: "Commands that must pass, one a line. With no criteria, the usual test command is used",
    placeholder: "npm test",
  },
  holdout: { label: "Holdouts", form: "lines", hint: "Checks that the agent never sees, one a line" },
  judge: { label: "Judged criteria", form: "lines", hint: "Statements that a second model must find true, one a line" },
  protect: { label: "Protected files", form: "lines", hint: "Globs that the agent must leave alone, one a line" },
  model: { label: "Model", form: "line" },
  require: { label: "Least evidence", form: "choice", choices: ["none", "preserved", "judged", "tested", "checked"] },
  "max-steps": { label: "Most steps", form: "whole", placeholder: "Default" },
  "max-cost": { label: "Most cost", form: "amount", hint: "In dollars", placeholder: "Default" },
  timeout: { label: "Most time", form: "line", hint: "Such as 30m", placeholder: "Default" },
  others: {
    label: "Other options",
    form: "lines",
    hint: "Any keys of a mission file, as JSON",
    placeholder: '{ "setup": "npm ci" }',
  },
} satisfies Record<string, Field>

export type Key = keyof typeof fields

export interface MemberDraft {
  readonly name: string
  readonly goal: string
  readonly check: string
  readonly after: string
}

export interface Draft extends Partial<Record<Key, string>> {
  readonly "ask-before"?: ReadonlyArray<string>
  /** Any at all make it a campaign. */
  readonly missions?: ReadonlyArray<MemberDraft>
}

/** By the field at fault. `""` is for what concerns none. */
export type Problems = Partial<Record<Key | "missions" | "", string>>

export const keys = Object.keys(fields) as ReadonlyArray<Key>

const linesIn = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)

const objectIn = (json: string): object | undefined => {
  try {
    const value: unknown = JSON.parse(json)
    return value instanceof Object && !Array.isArray(value) ? value : undefined
  } catch {
    return undefined
  }
}

const problemWith = (key: Key, text: string): string | undefined => {
  const { form } = fields[key]
  if (text === "") return key === "goal" ? "Say what should be done." : key === "repo" ? "Say where it is." : undefined
  if (key === "repo" && !text.startsWith("/"))
    return "Write the whole path, starting with /. No shell is here to fill in ~ or ./"
  if (key === "others" && !objectIn(text)) return "This must be a JSON object."
  if (form === "whole" && !/^0*[1-9]\d*$/.test(text)) return "This must be a whole number above 0."
  return form === "amount" && !(Number(text) > 0 && Number.isFinite(Number(text)))
    ? "This must be a number above 0."
    : undefined
}

export const problemsIn = (draft: Draft): Problems => {
  const lacking = draft.missions?.findIndex(({ name, goal }) => name.trim() === "" || goal.trim() === "") ?? -1
  return Object.fromEntries([
    ...keys.map((key) => [key, problemWith(key, draft[key]?.trim() ?? "")]).filter(([, problem]) => problem),
    ...(lacking >= 0 ? [["missions", `Mission ${lacking + 1} needs a name and a goal.`]] : []),
  ])
}

/** A field that is left empty is left out, so that its default holds. */
export const requestFrom = (draft: Draft): MissionRequest => {
  const own = keys.flatMap((key) => {
    const [text, { form }] = [draft[key]?.trim() ?? "", fields[key]]
    if (text === "" || key === "others") return []
    return [[key, form === "lines" ? linesIn(text) : form === "whole" || form === "amount" ? Number(text) : text]]
  })
  const missions = draft.missions?.map(({ name, goal, check, after }) => ({
    name: name.trim(),
    goal,
    ...(check.trim() && { check: [check] }),
    ...(after.trim() && { after: after.match(/[^\s,]+/g) }),
  }))
  return {
    ...objectIn(draft.others ?? ""),
    ...Object.fromEntries(own),
    ...(draft["ask-before"]?.length && { "ask-before": draft["ask-before"] }),
    ...(missions?.length && { missions }),
  }
}

/** What no field can hold as it is, such as a check of several lines, goes under `others`. */
export const draftFrom = (request: Record<string, unknown>): Draft => {
  const fits = ([key, value]: [string, unknown]) =>
    key in fields && !(Array.isArray(value) && value.some((item) => `${item}`.includes("\n")))
  const entries = Object.entries(request)
  const others = entries.filter((entry) => !fits(entry))
  return {
    ...Object.fromEntries(entries.filter(fits).map(([key, value]) => [key, [value].flat().join("\n")])),
    ...(others.length > 0 && { others: JSON.stringify(Object.fromEntries(others), null, 2) }),
  }
}

const fieldsByKind: Partial<Record<string, Key>> = { repository: "repo", model: "model", "no-model": "model" }

/** The daemon speaks of flags, and of places in the request. */
export const problemsFrom = (draft: Draft, message: string, kind = ""): Problems => {
  const isField = (key: string): key is Key => key in fields
  const place = /^--([\w-]+)|\["([\w-]+)"\]/.exec(message)
  const named = place?.[1] ?? place?.[2]
  const key = named === undefined ? fieldsByKind[kind] : isField(named) || named === "missions" ? named : "others"
  const worded = message.replace(/--([a-z][\w-]*)/g, (flag, name: string) =>
    isField(name) ? `“${fields[name].label}”` : flag === `--${named}` ? `"${name}"` : flag,
  )
  return { [key ?? (draft.missions?.length && kind === "usage" ? "missions" : "")]: worded }
}
