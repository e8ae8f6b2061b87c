import { existsSync } from "node:fs"
import { writeFile } from "node:fs/promises"
import { Effect, Record } from "effect"
import { Flag } from "effect/cli"
import { Missions, refuse } from "#harness"
import { type MissionRequest, type PlanRequest, planOptions } from "#schemas"
import { quoted } from "#toolchains"
import { counted, plain } from "#wording"
import { orUnconfined } from "../ask.js"
import { flagFor } from "../option-flags.js"
import { showProgress } from "../progress.js"
import { argument, print, type Subcommand, subcommand, valued } from "../root.js"
import { program } from "../terminal.js"

const { goal, ...flagged } = planOptions

export const plan: Subcommand = subcommand(
  "plan",
  "Have a model split a goal into missions, in a file for you to edit and dispatch",
  {
    goal: argument("goal", "What the whole campaign should achieve"),
    out: valued(Flag.String("out"), "FILE", "Where to write it (default: campaign.yaml)"),
    options: Record.map(flagged, flagFor),
  },
  function* ({ goal, out: file = "campaign.yaml", options }) {
    if (!/\.ya?ml$/i.test(file)) return yield* refuse("usage", "--out must end in .yaml.")
    if (existsSync(file))
      return yield* refuse("usage", `${file} exists, and plan overwrites nothing. Name another with --out.`)
    const missions = yield* Missions
    const ask = (request: MissionRequest) =>
      Effect.scoped(Effect.flatMap(showProgress(), (onEvent) => missions.plan(request, { onEvent })))
    const made = yield* orUnconfined({ ...options, goal } as PlanRequest, ask)
    yield* Effect.tryPromise({
      try: () => writeFile(file, made.text, { flag: "wx" }),
      catch: (cause) => refuse("system", `The plan could not be written (${cause}). Here it is:\n${made.text}`),
    })
    const next = quoted(["dispatch", "--file", file, ...(options.repo ? ["--repo", String(options.repo)] : [])])
    yield* print({ file, ...made }, () =>
      plain(
        [
          made.text,
          ...made.notes,
          `Wrote ${counted(made.missions.length, "mission")} to ${file}. Read and edit it, then run: ${program} ${next}`,
        ].join("\n"),
      ),
    )
  },
)
