import { Effect } from "effect"
import { Command } from "effect/cli"
import { Missions, type MissionView, type Watched } from "theseus-missions/harness"
import { indented } from "../describe-mission.js"
import { counted } from "../figures.js"
import { showProgress } from "../progress.js"
import { id, print, type Subcommand, toggle } from "../root.js"
import { oneLine, plain, toJson, write } from "../terminal.js"

const watched = <A, E>(work: (missions: Missions, options: Watched) => Effect.Effect<A, E>) =>
  Effect.scoped(
    Effect.flatMap(Effect.all([Missions, showProgress()]), ([missions, onEvent]) => work(missions, { onEvent })),
  )

/** What holds is the record, which need not say that the work is done. */
const allHolds = ({ status, reason }: MissionView): string =>
  plain(reason ? `All of it holds, and the mission is still ${status}. ${reason.message}` : "All of it holds.")

export const verify: Subcommand<"verify"> = Command.make(
  "verify",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    const result = yield* watched((missions, options) => missions.verify(id, options))
    const conclusion = result.holds ? allHolds(yield* (yield* Missions).show(id)) : "Not all of it holds."
    yield* print(
      result,
      (paint) =>
        [
          ...result.claims.map(
            ({ name, holds, detail }) =>
              `${holds ? paint("green", "✓") : paint("red", "✗")} ${oneLine(name, 100)}\n${paint("dim", indented(detail, "    "))}`,
          ),
          conclusion,
        ].join("\n"),
      result.holds ? 0 : 1,
    )
  }),
).pipe(Command.withDescription("Check a mission's log and commit, and run its checks again"))

export const apply: Subcommand<"apply"> = Command.make(
  "apply",
  { id, force: toggle("force", "Apply a mission that is not done") },
  Effect.fnUntraced(function* ({ id, force }) {
    const result = yield* watched((missions, options) => missions.apply(id, { ...options, force }))
    const { files, reason } = result
    const text = reason
      ? `Nothing was changed. ${reason.message}`
      : files.length === 0
        ? "Your working tree already has this work."
        : `Changed ${counted(files.length, "file")} in your working tree. Nothing is staged or committed.\n${indented(files.join("\n"))}`
    yield* print(result, () => plain(text), result.applied ? 0 : 1)
  }),
).pipe(Command.withDescription("Merge a mission's work into your working tree, if the checks pass on the result"))

export const report: Subcommand<"report"> = Command.make(
  "report",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    const markdown = yield* (yield* Missions).report(id)
    yield* print({ markdown }, () => plain(markdown.trimEnd()))
  }),
).pipe(Command.withDescription("Write a mission up in Markdown, for a pull request"))

export const exportCapsule: Subcommand<"export"> = Command.make(
  "export",
  { id },
  Effect.fnUntraced(function* ({ id }) {
    for (const line of yield* (yield* Missions).export(id)) yield* write(process.stdout, `${toJson(line)}\n`)
  }),
).pipe(Command.withDescription("Write a mission's whole Capsule as JSON Lines"))

export const discard: Subcommand<"discard"> = Command.make(
  "discard",
  { id, force: toggle("force", "Delete it even if no other copy of the work exists") },
  Effect.fnUntraced(function* ({ id, force }) {
    const message = yield* (yield* Missions).discard(id, { force })
    yield* print({ message }, () => plain(message))
  }),
).pipe(Command.withDescription("Delete an ended mission's clone and branch"))

export const gc: Subcommand<"gc"> = Command.make(
  "gc",
  {},
  Effect.fnUntraced(function* () {
    const result = yield* (yield* Missions).gc
    const kept = result.kept.map(({ id, why }) => `Kept ${id}. ${why}`)
    yield* print(result, () =>
      plain(
        [
          `Removed the clones of ${counted(result.removed.length, "ended mission")}. Branches and logs stay.`,
          ...kept,
        ].join("\n"),
      ),
    )
  }),
).pipe(Command.withDescription("Free the disk of ended missions whose work is safe on a branch"))
