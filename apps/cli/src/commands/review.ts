import { Effect } from "effect"
import { Missions, type Watched } from "#harness"
import type { MissionView } from "#schemas"
import { counted, plain } from "#wording"
import { describeNext, indented } from "../describe-mission.js"
import { showProgress } from "../progress.js"
import { id, print, type Subcommand, subcommand, toggle } from "../root.js"
import { oneLine, toJson, write } from "../terminal.js"

const watched = <A, E>(work: (missions: Missions, options: Watched) => Effect.Effect<A, E>) =>
  Effect.scoped(
    Effect.flatMap(Effect.all([Missions, showProgress()]), ([missions, onEvent]) => work(missions, { onEvent })),
  )

/** What holds is the record, which need not say that the work is done. */
const allHolds = ({ status, reason }: MissionView): string =>
  plain(reason ? `All of it holds, and the mission is still ${status}. ${reason.message}` : "All of it holds.")

export const verify: Subcommand = subcommand(
  "verify",
  "Check a mission's log and commit, and run its checks again",
  { id },
  function* ({ id }) {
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
  },
)

export const apply: Subcommand = subcommand(
  "apply",
  "Merge a mission's work into your working tree, if the checks pass on the result",
  {
    id,
    force: toggle("force", "Apply a mission that is not done"),
    commit: toggle("commit", "Also commit the work, as you, with nothing else of yours"),
  },
  function* ({ id, force, commit }) {
    const result = yield* watched((missions, options) => missions.apply(id, { ...options, force, commit }))
    const { files, reason, criteria = [] } = result
    const changed = `Changed ${counted(files.length, "file")} in your working tree.${result.commit ? "" : " Nothing is staged or committed."}\n${indented(files.join("\n"))}\n`
    const unchanged = reason
      ? result.applied
        ? ""
        : "Nothing was changed. "
      : "Your working tree already has this work.\n"
    const said = `${files.length > 0 ? changed : unchanged}${reason?.message ?? (result.commit ? `Committed as ${result.commit.slice(0, 12)}.` : "")}`
    const text = [said, ...criteria.flatMap(({ kind, detail }) => (kind === "holdout" ? [detail] : []))]
      .join("\n")
      .trimEnd()
    yield* print(result, () => plain(text), reason ? 1 : 0)
  },
)

export const accept: Subcommand = subcommand(
  "accept",
  "Say that you have looked at why a mission is unverified, and take its work",
  { id },
  function* ({ id }) {
    const mission = yield* (yield* Missions).accept(id)
    yield* print(
      mission,
      (paint) => `Accepted:\n${indented(mission.reason?.message ?? "")}\n\n${describeNext(mission, paint, false)}`,
    )
  },
)

export const dismiss: Subcommand = subcommand(
  "dismiss",
  "Take an ended mission off the list of those that need you",
  { id, undo: toggle("undo", "Bring it back") },
  function* ({ id, undo }) {
    const mission = yield* (yield* Missions).dismiss(id, { undo })
    yield* print(mission, () =>
      undo ? `Brought back ${mission.id}.` : `Dismissed ${mission.id}. Its branch and its log stay.`,
    )
  },
)

export const report: Subcommand = subcommand(
  "report",
  "Write a mission up in Markdown, for a pull request",
  { id },
  function* ({ id }) {
    const markdown = yield* (yield* Missions).report(id)
    yield* print({ markdown }, () => plain(markdown.trimEnd()))
  },
)

export const exportCapsule: Subcommand = subcommand(
  "export",
  "Write a mission's whole Capsule as JSON Lines",
  { id },
  function* ({ id }) {
    for (const line of yield* (yield* Missions).export(id)) yield* write(process.stdout, `${toJson(line)}\n`)
  },
)

export const discard: Subcommand = subcommand(
  "discard",
  "Delete an ended mission's clone and branch",
  { id, force: toggle("force", "Delete it even if no other copy of the work exists") },
  function* ({ id, force }) {
    const message = yield* (yield* Missions).discard(id, { force })
    yield* print({ message }, () => plain(message))
  },
)

export const gc: Subcommand = subcommand(
  "gc",
  "Free the disk of ended missions whose work is safe on a branch",
  {},
  function* () {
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
  },
)
