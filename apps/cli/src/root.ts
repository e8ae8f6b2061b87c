import { Effect } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import type { Missions, MissionsError } from "#harness"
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

export type Subcommand = Command.Command<string, never, object, MissionsError, Missions | Root>

export const subcommand = <const Config extends Command.Command.Config>(
  name: string,
  description: string,
  config: Config,
  run: (input: Command.Command.Config.Infer<Config>) => Effect.fn.Return<unknown, MissionsError, Missions | Root>,
): Subcommand =>
  Command.withDescription(
    Command.make(name, config, (input) => Effect.gen(() => run(input))),
    description,
  )

export const group = (name: string, description: string, ...commands: Array<Subcommand>): Subcommand =>
  Command.make(name).pipe(Command.withSubcommands(commands), Command.withDescription(description)) as Subcommand

export const argument = (name: string, description: string): Argument.Argument<string> =>
  Argument.withDescription(Argument.String(name), description)

/** A flag that takes a value, which is `undefined` when it is left out. */
export const valued = <A>(flag: Flag.Flag<A>, placeholder: string, description: string): Flag.Flag<A | undefined> =>
  flag.pipe(Flag.withDescription(description), Flag.withMetavar(placeholder), Flag.withDefault(undefined))

export const whole = (name: string, least: number, most = Infinity): Flag.Flag<number> => {
  const expected = () => (most === Infinity ? `${least} or more` : `${least} to ${most}`)
  return Flag.filter(Flag.Int(name), (n) => n >= least && n <= most, expected)
}

export function toggle(name: string, description: string): Flag.Flag<boolean> {
  return Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))
}

export const id: Argument.Argument<string> = argument("id", "A mission's id, or a unique prefix of it")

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
