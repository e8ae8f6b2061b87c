import { Cause, Effect, Number as Numbers, Stream } from "effect"
import type { BusEvent, CapsuleEvent } from "#core"
import { Missions, type MissionsError } from "#harness"
import type { MissionView } from "#schemas"
import { arrange, gistOf, hasCause, isEnding, unfinished } from "#wording"
import { isTended } from "../../../daemon/src/roster.js"
import { activityOf, describeEvent } from "../describe-event.js"
import { describeMembers, describeMission } from "../describe-mission.js"
import { withQueue } from "../queued.js"
import { painter } from "../terminal.js"
import { listFrame, missionFrame, roomIn } from "./frames.js"
import { openScreen, type View } from "./screen.js"

type Watching<A> = Effect.fn.Return<View<A, MissionsError, Missions>, MissionsError, Missions>

const keptLines = 2000

const moves: Partial<Record<string, number>> = {
  up: -1,
  k: -1,
  down: 1,
  j: 1,
  pageup: -10,
  pagedown: 10,
  home: -Infinity,
  end: Infinity,
}

const paint = painter(process.stdout)

const again = <E, R>(work: Effect.Effect<unknown, E, R>) =>
  Effect.forever(Effect.andThen(work, Effect.sleep("500 millis")))

/** As on the dashboard: the newest missions, and every one that is unfinished or needs a person, however old it is. */
export const board: Effect.Effect<ReadonlyArray<MissionView>, MissionsError, Missions> = Missions.use(({ list }) =>
  Effect.all([list({ limit: 100 }), list({ status: unfinished }), list({ needsYou: true })]).pipe(
    Effect.map((lists) => arrange(...lists)),
    Effect.flatMap(Effect.forEach(withQueue)),
    Effect.map(arrange),
  ),
)

/** Gives the id of the mission to follow. The cursor keeps to its mission when the order changes. */
const listView = Effect.fnUntraced(function* (startAt: string | undefined): Watching<string> {
  let missions = yield* board
  let chosen = startAt
  const place = () =>
    Math.max(
      0,
      missions.findIndex(({ id }) => id === chosen),
    )
  return {
    refresh: again(
      Effect.map(board, (latest) => {
        chosen = missions[place()]?.id
        missions = latest
      }),
    ),
    draw: (size) => listFrame(missions, missions[place()], size, paint),
    onKey: (name) => {
      chosen = missions[Numbers.clamp(place() + (moves[name] ?? 0), { minimum: 0, maximum: missions.length - 1 })]?.id
      return ["return", "enter", "right", "f"].includes(name) ? chosen : undefined
    },
  }
})

/** A host's brief and a quota's error give way to what they mean. */
const inPlainWords = (mission: MissionView): MissionView => {
  const { reason, workspace } = mission
  if (!reason || mission.missions || hasCause(mission)) return mission
  return {
    ...mission,
    reason: { ...reason, message: gistOf(mission) + (workspace ? `\nIt works in ${workspace}` : "") },
  }
}

const missionView = Effect.fnUntraced(function* (id: string): Watching<"back"> {
  const missions = yield* Missions
  const look = Effect.all({ mission: Effect.flatMap(missions.show(id), withQueue), tended: isTended(id) })
  let standing = yield* look
  const log: Array<string> = []
  let last: CapsuleEvent | undefined
  let activity = "preparing"
  // The first line shown. At the end it is infinite, so that only there does the view move as lines arrive.
  let [top, lastTop] = [Number.POSITIVE_INFINITY, 0]

  const take = (event: BusEvent) => {
    if (!("seq" in event)) return
    last = event
    activity = activityOf(event) ?? activity
    log.push(...(describeEvent(event, paint)?.split("\n") ?? []))
    if (log.length > 2 * keptLines) top = Math.max(0, top - log.splice(0, keptLines).length)
  }
  // The events end when the mission does, but it may be continued.
  const following = again(
    Effect.suspend(() =>
      isEnding(last) && (last?.at ?? "") >= (standing.mission.endedAt ?? "~")
        ? Effect.void
        : Stream.runForEach(missions.events(id, last?.seq), (event) => Effect.sync(() => take(event))),
    ),
  )
  const looking = again(
    Effect.map(look, (latest) => {
      standing = latest
    }),
  )

  return {
    refresh: Effect.raceFirst(following, looking),
    draw: (size) => {
      const { mission, tended } = standing
      const present =
        mission.status === "running"
          ? mission.missions
            ? ["", `  ${gistOf(mission)}`, ...describeMembers(mission.missions, paint, size.columns)]
            : [paint("dim", `  ${"now".padEnd(7)} ${activity}`)]
          : ["", ...describeMission(inPlainWords(mission), paint, tended).split("\n")]
      const lines = [...log, ...present]
      lastTop = Math.max(0, lines.length - roomIn(size))
      return missionFrame(mission, lines.slice(Math.min(top, lastTop)), size, paint)
    },
    onKey: (name) => {
      const moved = Math.max(0, Math.min(top, lastTop) + (moves[name] ?? 0))
      top = moved < lastTop ? moved : Number.POSITIVE_INFINITY
      return ["escape", "left", "backspace"].includes(name) ? "back" : undefined
    },
  }
})

/** The list, and whichever mission is chosen from it, until the person quits. */
export const watchMissions: Effect.Effect<void, MissionsError, Missions> = Effect.gen(function* () {
  const show = yield* openScreen
  let id: string | undefined
  while (true) {
    id = yield* show(yield* listView(id))
    yield* show(yield* missionView(id))
  }
}).pipe(
  Effect.catchIf(Cause.isDone, () => Effect.void),
  Effect.scoped,
)
