import { Effect } from "effect"
import { Command, Flag } from "effect/cli"
import type { BusEvent, CapsuleEvent } from "theseus-missions"
import { Missions } from "theseus-missions/harness"
import { awaitMission } from "../../../daemon/src/roster.js"
import { describeEvent } from "../describe-event.js"
import { describeList } from "../describe-mission.js"
import { following } from "../follow.js"
import { printMission } from "../foreground.js"
import { withQueue } from "../queued.js"
import { id, print, root, type Subcommand, toggle } from "../root.js"
import { oneLine, painter, plain, program, say, toJson, write } from "../terminal.js"

export const list: Subcommand<"list"> = Command.make(
  "list",
  {
    limit: Flag.Int("limit").pipe(
      Flag.withDescription("At most this many (default: 100)"),
      Flag.withMetavar("N"),
      Flag.filter(
        (limit) => limit > 0,
        () => "1 or more",
      ),
      Flag.withDefault(100),
    ),
    before: Flag.String("before").pipe(
      Flag.withDescription("Only those older than this one"),
      Flag.withMetavar("ID"),
      Flag.withDefault(undefined),
    ),
  },
  Effect.fnUntraced(function* ({ limit, before }) {
    const found = yield* (yield* Missions).list({ limit: limit + 1, before })
    const missions = yield* Effect.forEach(found.slice(0, limit), withQueue)
    const next = (found.length > limit && missions.at(-1)?.id) || null
    const more = next ? `\nThere are older ones: ${program} list --before ${next}` : ""
    yield* print({ missions, next }, (paint) => describeList(missions, paint) + more)
  }),
).pipe(Command.withDescription("List missions, newest first"))

export const show: Subcommand<"show"> = Command.make("show", { id }, ({ id }) =>
  Missions.use((missions) => Effect.flatMap(missions.show(id), (mission) => printMission(mission, 0))),
).pipe(Command.withDescription("Show where a mission stands"))

export const wait: Subcommand<"wait"> = Command.make("wait", { id }, ({ id }) =>
  Effect.flatMap(awaitMission(id), (mission) => printMission(mission)),
).pipe(Command.withDescription("Wait until a mission ends or needs a person, and exit by its status"))

const logLine = (event: CapsuleEvent): string => {
  const paint = painter(process.stdout)
  const head = paint("dim", `${String(event.seq).padStart(4)} ${new Date(event.at).toLocaleTimeString("sv")}`)
  const data = event.data as { readonly text?: unknown } | null
  const gist = typeof data?.text === "string" && data.text !== "" ? data.text : JSON.stringify(event.data)
  return `${head}${describeEvent(event, paint) ?? `  ${paint("dim", `${plain(event.type)} ${oneLine(gist, 110)}`)}`}`
}

const readerGone = Effect.callback<void>((resume) => void process.stdout.once("error", () => resume(Effect.void)))

export const log: Subcommand<"log"> = Command.make(
  "log",
  {
    id,
    follow: toggle("follow", "Go on until the mission ends or needs a person"),
    after: Flag.Int("after").pipe(
      Flag.withDescription("Only the events after this one"),
      Flag.withMetavar("SEQ"),
      Flag.filter(
        (seq) => seq >= 0,
        () => "0 or more",
      ),
      Flag.withDefault(0),
    ),
  },
  Effect.fnUntraced(function* ({ id, follow, after }) {
    const { json } = yield* root
    const emit = (event: BusEvent) =>
      "seq" in event ? write(process.stdout, `${json ? toJson(event) : logLine(event)}\n`) : Effect.void
    if (follow) yield* following(id, after, emit, Effect.raceFirst(Effect.asVoid(awaitMission(id)), readerGone))
    else yield* Effect.forEach(yield* (yield* Missions).log(id, after), emit)
  }),
).pipe(Command.withDescription("Print a mission's events; with --json, whole and one a line"))

export const diff: Subcommand<"diff"> = Command.make(
  "diff",
  { id },
  Effect.fnUntraced(function* ({ id }) {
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
  }),
).pipe(Command.withDescription("Print a mission's change as a patch"))
