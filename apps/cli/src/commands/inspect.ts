import { Effect } from "effect"
import { Flag } from "effect/cli"
import type { BusEvent, CapsuleEvent } from "#core"
import { Missions } from "#harness"
import { needsPerson, plain } from "#wording"
import { awaitMission } from "../../../daemon/src/roster.js"
import { describeEvent } from "../describe-event.js"
import { describeList } from "../describe-mission.js"
import { following } from "../follow.js"
import { printMission } from "../foreground.js"
import { withQueue } from "../queued.js"
import { id, print, root, type Subcommand, subcommand, toggle, valued, whole } from "../root.js"
import { oneLine, painter, program, say, toJson, write } from "../terminal.js"

export const list: Subcommand = subcommand(
  "list",
  "List missions, newest first",
  {
    limit: valued(whole("limit", 1), "N", "At most this many (default: 100)"),
    before: valued(Flag.String("before"), "ID", "Only those older than this one"),
    needsYou: toggle("needs-you", "Only those that wait for you, or are unverified with no review"),
  },
  function* ({ limit = 100, before, needsYou }) {
    const found = yield* (yield* Missions).list({ limit: limit + 1, before, needsYou })
    const page = yield* Effect.forEach(found.slice(0, limit), withQueue)
    const missions = needsYou ? page.filter(needsPerson) : page
    const next = (found.length > limit && page.at(-1)?.id) || null
    const more = next ? `\nThere are older ones: ${program} list --before ${next}${needsYou ? " --needs-you" : ""}` : ""
    yield* print({ missions, next }, (paint) =>
      needsYou && missions.length === 0 ? "Nothing needs you." : describeList(missions, paint) + more,
    )
  },
)

export const show: Subcommand = subcommand("show", "Show where a mission stands", { id }, function* ({ id }) {
  yield* Missions.use((missions) => Effect.flatMap(missions.show(id), (mission) => printMission(mission, 0)))
})

export const wait: Subcommand = subcommand(
  "wait",
  "Wait until a mission ends or needs a person, and exit by its status",
  { id },
  function* ({ id }) {
    yield* Effect.flatMap(awaitMission(id), (mission) => printMission(mission))
  },
)

const logLine = (event: CapsuleEvent): string => {
  const paint = painter(process.stdout)
  const head = paint("dim", `${String(event.seq).padStart(4)} ${new Date(event.at).toLocaleTimeString("sv")}`)
  const data = event.data as { readonly text?: unknown } | null
  const gist = typeof data?.text === "string" && data.text !== "" ? data.text : JSON.stringify(event.data)
  return `${head}${describeEvent(event, paint) ?? `  ${paint("dim", `${plain(event.type)} ${oneLine(gist, 110)}`)}`}`
}

const readerGone = Effect.callback<void>((resume) => void process.stdout.once("error", () => resume(Effect.void)))

export const log: Subcommand = subcommand(
  "log",
  "Print a mission's events; with --json, whole and one a line",
  {
    id,
    follow: toggle("follow", "Go on until the mission ends or needs a person"),
    after: valued(whole("after", 0), "SEQ", "Only the events after this one"),
  },
  function* ({ id, follow, after = 0 }) {
    const { json } = yield* root
    const emit = (event: BusEvent) =>
      "seq" in event ? write(process.stdout, `${json ? toJson(event) : logLine(event)}\n`) : Effect.void
    if (follow) yield* following(id, after, emit, Effect.raceFirst(Effect.asVoid(awaitMission(id)), readerGone))
    else yield* Effect.forEach(yield* (yield* Missions).log(id, after), emit)
  },
)

export const diff: Subcommand = subcommand("diff", "Print a mission's change as a patch", { id }, function* ({ id }) {
  const missions = yield* Missions
  const patch = yield* missions.diff(id)
  const text = Buffer.from(patch).toString()
  if ((yield* root).json) {
    const { base, commit, ...mission } = yield* missions.show(id)
    return yield* print({ id: mission.id, base, commit, diff: text }, () => "")
  }
  if (patch.length === 0) return yield* say("The mission has changed no file.")
  // A pipe gets the very bytes, so that `git apply` can take them.
  if (!process.stdout.isTTY) return yield* write(process.stdout, patch)
  const styles = { "+": "green", "-": "red", "@": "cyan" } as const
  yield* print(null, (paint) =>
    plain(text.trimEnd()).replace(/^[-+@].*/gm, (line) => paint(styles[line[0] as keyof typeof styles], line)),
  )
})
