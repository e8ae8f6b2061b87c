import { Record } from "effect"
import { Argument, Command } from "effect/cli"
import { Missions } from "#harness"
import { type ProveRequest, proveOptions } from "#schemas"
import { orUnconfined } from "../ask.js"
import { runInForeground } from "../foreground.js"
import { flagFor } from "../option-flags.js"
import { argument, type Subcommand, subcommand } from "../root.js"

const { ref, ...flagged } = proveOptions

export const prove: Subcommand = subcommand(
  "prove",
  "Give the verdict on work that exists. It changes nothing, and uses a model only to challenge the work",
  {
    ref: Argument.withDefault(argument("ref", ref.description), undefined),
    options: Record.map(flagged, flagFor),
  },
  function* ({ ref, options }) {
    const missions = yield* Missions
    const request = { ...options, ref } as ProveRequest
    yield* runInForeground(yield* orUnconfined(request, (asked) => missions.create(asked, { proves: true })))
  },
).pipe(
  Command.withExamples([
    { command: "theseus prove", description: "Prove your branch, with what is not yet committed" },
    { command: "theseus prove HEAD --base HEAD^", description: "Prove the last commit" },
  ]),
)
