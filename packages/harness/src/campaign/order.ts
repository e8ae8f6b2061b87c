import { Effect, Option, Schema } from "effect"
import { keysOf, memberOptions, mostMembers, type Options } from "#schemas"
import { listed } from "#wording"
import { decodeOptions } from "../decode-options.js"
import { type MissionsError, refuse } from "../errors.js"

export interface Listed {
  readonly name: string
  readonly after: ReadonlyArray<string>
  readonly options: Options
}

const Name = Schema.Union([Schema.String, Schema.Int])
const decodeOwn = Schema.decodeUnknownOption(
  Schema.Struct({ name: Name, after: Schema.optional(Schema.NullOr(Schema.ArrayEnsure(Name))) }),
)

/** A campaign's `missions`, once each has a name and a goal of its own, and all can be put in some order. */
export const decodeMembers = Effect.fnUntraced(function* (
  raw: NonNullable<Options["missions"]>,
): Effect.fn.Return<ReadonlyArray<Listed>, MissionsError> {
  if (raw.length === 0 || raw.length > mostMembers)
    return yield* refuse("usage", `A campaign has 1 to ${mostMembers} missions, and this one has ${raw.length}.`)
  const members: Array<Listed> = []
  for (const [index, { name: given, after: before, ...rest }] of raw.entries()) {
    const own = Option.getOrUndefined(decodeOwn({ name: given, after: before }))
    const name = String(own?.name ?? "")
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,59}$/u.test(name))
      return yield* refuse(
        "usage",
        `Mission ${index + 1} of the campaign needs a name of up to 60 letters, digits, dots and dashes, and its \`after\` must be a list of such.`,
      )
    const options = yield* decodeOptions(rest, `The mission ${name}`, keysOf(memberOptions))
    members.push({ name, after: [...new Set(own?.after?.map(String))], options })
  }

  const names = members.map(({ name }) => name)
  const unknown = members.flatMap(({ name, after }) =>
    after.filter((other) => !names.includes(other)).map((other) => `${other} (in ${name})`),
  )
  const faults = [
    ["These names are used twice", [...new Set(names.filter((name, index) => names.indexOf(name) < index))]],
    ["These missions have no goal", members.filter(({ options }) => !options.goal).map(({ name }) => name)],
    ["`after` names what is no mission", unknown],
    ["These missions wait for each other in a circle", inCircles(members)],
  ] as const
  const said = faults.flatMap(([fault, which]) => (which.length > 0 ? [`${fault}: ${listed(which, 20)}.`] : []))
  return said.length > 0 ? yield* refuse("usage", said.join(" ")) : members
})

/** What is left once each that waits for none, or that none waits for, has been taken away again and again. */
const inCircles = (members: ReadonlyArray<Listed>): ReadonlyArray<string> => {
  const [names, awaited] = [new Set(members.map(({ name }) => name)), new Set(members.flatMap(({ after }) => after))]
  const left = members.filter(({ name, after }) => awaited.has(name) && after.some((other) => names.has(other)))
  return left.length === members.length ? [...names] : inCircles(left)
}
