import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { BunRuntime, BunServices } from "@effect/platform-bun"
import { Console, Effect, FileSystem, Option, Schema } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import { missionsLayer } from "theseus-missions/harness"
import { missionOptions } from "../../../packages/schemas/src/unlisted.js"
import { type Case, cases } from "./cases.js"
import { givenCases } from "./given.js"
import { runCase } from "./run-case.js"
import { rowOf, tableOf } from "./table.js"
import { transcriptOf } from "./transcript.js"

const limit = (name: string, description: string, value: string) =>
  Flag.String(name).pipe(Flag.withDescription(`${description} (default: ${value})`), Flag.withDefault(value))

const all = [...cases, ...givenCases]

const flags = {
  names: Argument.Literals(
    "mission",
    all.map(({ name }) => name),
  ).pipe(Argument.withDescription("Only these missions"), Argument.variadic()),
  out: Flag.String("out").pipe(Flag.withDescription("Where to make this run's folder"), Flag.optional),
  model: Flag.String("model").pipe(Flag.withDescription(missionOptions.model.description)),
  sandbox: Flag.Literals("sandbox", ["required", "off"]).pipe(Flag.withDefault("required")),
  parallel: Flag.Int("parallel").pipe(
    Flag.withDescription("Missions at a time (default: 1)"),
    Flag.withSchema(Schema.Int.check(Schema.isGreaterThan(0))),
    Flag.withDefault(1),
  ),
  challenger: Flag.String("challenger").pipe(
    Flag.withDescription(missionOptions.challenger.description),
    Flag.withDefault(undefined),
  ),
  challenge: Flag.Boolean("challenge").pipe(
    Flag.withDescription(missionOptions.challenge.description),
    Flag.withDefault(true),
  ),
  attempts: limit("attempts", "Verdicts a mission", "2"),
  "max-steps": limit("max-steps", "Model replies a mission", "12"),
  timeout: limit("timeout", "Running time a mission", "10m"),
}

const evaluate = Command.make(
  "eval",
  flags,
  Effect.fnUntraced(function* ({ names, out, parallel, ...settings }) {
    const fs = yield* FileSystem.FileSystem
    const directory = resolve(Option.getOrElse(out, tmpdir))
    yield* fs.makeDirectory(directory, { recursive: true })
    const folder = yield* fs.makeTempDirectory({ directory, prefix: "theseus-eval-" })
    yield* Console.error(`Transcripts go to ${folder}`)
    // Or Node would take the kind of the missions' modules from whatever project lies above.
    yield* fs.writeFileString(join(folder, "package.json"), "{}\n")

    const run = Effect.fnUntraced(function* (subject: Case) {
      const outcome = yield* runCase(subject, join(folder, "repos", subject.name), settings)
      yield* fs.writeFileString(join(folder, `${subject.name}.md`), transcriptOf(outcome))
      yield* Console.error(rowOf(outcome))
      return outcome
    })
    const chosen = all.filter(({ name }) => names.length === 0 || names.includes(name))
    const outcomes = yield* Effect.forEach(chosen, run, { concurrency: parallel }).pipe(
      // Its own home keeps the user's defaults out of the result, and these missions out of the user's list.
      Effect.provide(missionsLayer({ home: join(folder, "home") })),
    )
    yield* fs.writeFileString(join(folder, "table.md"), tableOf(outcomes))
    yield* Console.log(tableOf(outcomes).trimEnd())
  }),
).pipe(Command.withDescription("Compare a model's claims and Theseus's verdicts with hidden checks"))

Command.run(evaluate, { version: "" }).pipe(
  Effect.catchTag("MissionsError", ({ message }) => {
    process.exitCode = 2
    return Console.error(message)
  }),
  Effect.provide(BunServices.layer),
  BunRuntime.runMain,
)
