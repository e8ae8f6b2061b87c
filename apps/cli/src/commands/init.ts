import { Effect, Record } from "effect"
import { Missions } from "#harness"
import { type Initialization, type InitRequest, initOptions } from "#schemas"
import { clip, plain } from "#wording"
import { ask, isInteractive, isYes, orUnconfined } from "../ask.js"
import { flagFor } from "../option-flags.js"
import { showProgress } from "../progress.js"
import { print, type Subcommand, subcommand, toggle } from "../root.js"
import type { Paint } from "../terminal.js"

export const init: Subcommand = subcommand(
  "init",
  "Find how this repository's tests run, and write .theseus/config.yaml. It needs no model",
  { dryRun: toggle("dry-run", "Show the settings, and write nothing"), options: Record.map(initOptions, flagFor) },
  function* ({ dryRun, options }) {
    const missions = yield* Missions
    const find = (request: InitRequest, confirm: (found: Initialization) => Effect.Effect<boolean>) =>
      Effect.scoped(
        Effect.flatMap(showProgress(undefined, isInteractive()), (onEvent) =>
          missions.init(request, { onEvent, confirm }),
        ),
      )
    const confirm = ({ file, text }: Initialization) =>
      dryRun || !isInteractive()
        ? Effect.succeed(!dryRun)
        : Effect.map(ask(`\n${text}\nWrite this to ${file}? [Y/n] `), (answer) => answer === "" || isYes(answer))
    const found = yield* orUnconfined(options as InitRequest, (request) => find(request, confirm))
    yield* print(found, (paint) => describe(found, paint), found.settings ? 0 : 1)
  },
)

const describe = ({ file, settings, text, written, criteria, notes }: Initialization, paint: Paint): string => {
  const results = criteria.map(
    ({ name, before, detail }) =>
      `${before === "pass" ? paint("green", "pass") : paint("red", "fail")}  ${plain(name)}\n${plain(clip(detail, 2000)).replace(/^/gm, "      ")}`,
  )
  const ending = written
    ? `Wrote ${file}. Commit it, so that missions and CI go by it:`
    : `${file} was not written. It would hold:`
  return [
    ...results,
    ...notes.map((note) => paint("yellow", plain(note))),
    settings
      ? `\n${plain(ending)}\n\n${plain(text.trimEnd())}`
      : "\nNothing that was tried got the tests to run, so nothing was written. Give --check or --setup, and run it again.",
  ].join("\n")
}
