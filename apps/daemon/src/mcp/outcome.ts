import { Predicate, Schema, Struct } from "effect"
import { isOver, MissionView } from "#schemas"

/** Hosts cut a result at about 40,000 characters, and each goes out twice: as text and as structure. */
export const pageSize = 15_000

/** With structured content a host's model sees nothing else, so the next step is part of it. */
export class Outcome extends Schema.Opaque<Outcome>()(
  Schema.Struct({ next: Schema.String, ...Struct.omit(MissionView.fields, ["subject"]) }),
) {}

export const outcomeOf = (view: MissionView): Outcome => {
  const { subject: _, ...mission } = view
  return fitted({ next: nextStep(view), ...mission })
}

const nextStep = (mission: MissionView): string => {
  const { id, status, evidence, reason, commit } = mission
  if (status === "queued" || status === "running")
    return "It is not over. Call `wait` with this id, again and again, until it is."
  if (mission.given && isOver(mission))
    return status === "done"
      ? `It is proven, with evidence "${evidence}". Tell the user, with what \`notes\` say that does not prove.`
      : "It is NOT proven. Tell the user `reason`. Once the work is changed, call `prove` again."
  if (status === "done") {
    const take = commit ? " The work is on `branch`: `diff` shows it, and `apply` takes it if the user agrees." : ""
    return `It is done, with evidence "${evidence}". Tell the user, with what \`notes\` say that does not prove.${take}`
  }
  if (reason?.kind === "missions")
    return `It is NOT done. Tell the user each of \`missions\` that has a \`detail\`. Call \`wait\` with such a one's id for what to do about it. After a \`retry\` of one, or the user's accept, call \`control\` on the campaign with action ${isOver(mission) ? "continue" : "resume"}.`
  if (mission.review === "superseded") return "A retry has taken its place. Call `wait` with the id in `successor`."
  if (mission.review === "accepted")
    return "It is not proven, but the user has accepted it. `apply` takes it if they agree."
  if (reason?.kind === "challenged")
    return `It is NOT proven: a second agent disputes it. Show the user \`challenge\`, and the worker's answer in \`summary\`. Only they can take it, with \`theseus accept ${id}\`.`
  if (status === "unverified")
    return `It is NOT proven. Tell the user \`reason\`. Only they can take it, with \`theseus accept ${id}\`.`
  switch (reason?.kind) {
    case "criteria":
      return "It is NOT done, whatever `summary` claims. Tell the user. If you see what the agent missed, call `control` with action continue and that as text."
    case "host":
      return "It is NOT done yet, and `reason.message` says what is needed. Call `rules` with this id for the house rules. Work in `workspace`, never in `repo`, with your own tools, and leave the existing tests as strong as they are. Then call `submit`."
    case "question":
      return "The agent asks `reason.message`. Call `control` with action answer. Ask the user if the decision is theirs."
    case "approval":
      return `Only the user can decide on the call in \`reason.message\`. Ask them to run \`theseus approve ${id}\` or \`theseus deny ${id}\`, then call \`wait\`.`
    case "quota":
      return "The model's quota is used up until `resumesAt`. Tell the user."
    default:
      if (mission.resumesAt)
        return "It is NOT over: `reason` holds it up, and it is tried again at `resumesAt`. Tell the user, and call `wait`."
      return `It is NOT done. Tell the user its status and \`reason\`. Only if they ask, call \`control\` with action ${isOver(mission) ? "continue" : "resume"}.`
  }
}

/** The same value, with its longest texts and lists cut until its JSON fits. */
export const fitted = <A>(value: A, size = pageSize): A => {
  let cut = value
  for (let longest = size; JSON.stringify(cut).length > size && longest > 100; longest /= 2)
    cut = shortened(value, longest) as A
  return cut
}

const shortened = (value: unknown, longest: number): unknown => {
  if (Predicate.isString(value)) {
    const end = Math.floor(longest / 2)
    return value.length <= Math.max(longest, 200)
      ? value
      : `${value.slice(0, end)} […] ${value.slice(-end)}`.toWellFormed()
  }
  if (Array.isArray(value)) {
    const kept = value.slice(0, Math.ceil(longest / 20)).map((item) => shortened(item, longest))
    return kept.length < value.length && Predicate.isString(value[0])
      ? [...kept, `[${value.length - kept.length} more]`]
      : kept
  }
  if (!Predicate.isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, shortened(field, longest)]))
}

/** As many of the first items as fit a page, and at least one. */
export const pageOf = <A>(items: ReadonlyArray<A>): ReadonlyArray<A> => {
  let size = 0
  const end = items.findIndex((item, index) => {
    size += JSON.stringify(item).length + 1
    return index > 0 && size > pageSize
  })
  return end < 0 ? items : items.slice(0, end)
}
