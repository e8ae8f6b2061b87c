import { Effect } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import type { Missions, MissionsError } from "theseus-missions/harness"
import { type Paint, painter, toJson, write } from "./terminal.js"

type Shared = { readonly json: boolean }

export const root: Command.Command<"theseus", Shared, Shared> = Command.make("theseus").pipe(
  Command.withSharedFlags({ json: toggle("json", "Print one JSON document on stdout") }),
  Command.withDescription("Give an agent a goal and done criteria. Get back a proven commit, or why not."),
  Command.withExamples([
    { command: "theseus demo", description: "See a whole mission; it needs no key" },
    { command: 'theseus dispatch "Fix the date parser" --check "npm test"', description: "In your own repository" },
  ]),
)

export type Root = Command.CommandContext<"theseus">

export type Subcommand<Name extends string> = Command.Command<Name, never, object, MissionsError, Missions | Root>

export function toggle(name: string, description: string): Flag.Flag<boolean> {
  return Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))
}

export const id: Argument.Argument<string> = Argument.String("id").pipe(
  Argument.withDescription("A mission's id, or a unique prefix of it"),
)

/** A command's result: `value` under --json, and otherwise the text for people. */
export const print = Effect.fnUntraced(function* (
  value: unknown,
  text: (paint: Paint) => string,
  exitCode = 0,
): Effect.fn.Return<void, never, Root> {
  const { json } = yield* root
  process.exitCode = exitCode
  yield* write(process.stdout, `${json ? toJson(value, 2) : text(painter(process.stdout))}\n`)
})
