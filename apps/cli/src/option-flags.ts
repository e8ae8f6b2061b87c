import { Option } from "effect"
import { Flag } from "effect/cli"
import type { MissionOption } from "#schemas"

/** Values are passed on as typed. The harness checks them, as it does those in files. */
export const flagFor = ({ form, placeholder, description }: MissionOption, name: string): Flag.Flag<unknown> => {
  if (form === "switch")
    return Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.optional, Flag.map(Option.getOrUndefined))
  // A repeated flag that takes one value arrives as a list, and is refused as one.
  const given = (values: ReadonlyArray<string>) => (values.length > 1 ? values : values[0])
  return Flag.String(name).pipe(
    Flag.withDescription(description),
    Flag.withMetavar(placeholder),
    Flag.atLeast(0),
    Flag.map(given),
  )
}
