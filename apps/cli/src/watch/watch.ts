import { Cause, Effect, Number as Numbers, Stream } from "effect"
import type { BusEvent, CapsuleEvent } from "theseus-missions"
import { Missions, type MissionsError, type MissionView } from "theseus-missions/harness"
import { isTended } from "../../../daemon/src/roster.js"
import { arrange, unfinished } from "../../../web/src/standing.js"
import { activityOf, describeEvent } from "../describe-event.js"
import { describeMission } from "../describe-mission.js"
import { painter } from "../terminal.js"
import { listFrame, missionFrame, roomIn } from "./frames.js"
import { openScreen, type View } from "./screen.js"

type Watching<A> = Effect.fn.Return<View<A, MissionsError, Missions>, MissionsError, Missions>

const keptLines = 2000

const moves: Partial<Record<string, number>> = { up: -1, k: -1, down: 1, j: 1, pageup: -10, pagedown: 10 }

const paint = painter(process.stdout)

const again = <E, R>(work: Effect.Effect<unknown, E, R>) =>
  Effect.forever(Effect.andThen(work, Effect.sleep("500 millis")))

/** As on the dashboard: the newest missions, and every unfinished one however old it is. */
export const board: Effect.Effect<ReadonlyArray<MissionView>, MissionsError, Missions> = Missions.use(({ list }) =>
  Effect.zipWith(list({ limit: 100 }), list({ status: unfinished }), (newest, open) => arrange(newest, open)),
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

const missionView = Effect.fnUntraced(function* (id: string): Watching<"back"> {
  const missions = yield* Missions
  const look = Effect.all({ mission: missions.show(id), tended: isTended(id) })
  let standing = yield* look
  const log: Array<string> = []
  let last: CapsuleEvent | undefined
  let [activity, scrolled] = ["preparing", 0]

  const take = (event: BusEvent) => {
    if (!("seq" in event)) return
    last = event
    activity = activityOf(event) ?? activity
    log.push(...(describeEvent(event, paint)?.split("\n") ?? []))
    if (log.length > 2 * keptLines) log.splice(0, keptLines)
  }
  // The events end when the mission does, but it may be continued.
  const following = again(
    Effect.suspend(() =>
      last?.at === standing.mission.endedAt && last.type === "mission.close"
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
          ? [paint("dim", `  ${"now".padEnd(7)} ${activity}`)]
          : ["", ...describeMission(mission, paint, tended).split("\n")]
      const lines = [...log, ...present]
      const lastTop = Math.max(0, lines.length - roomIn(size))
      scrolled = Numbers.clamp(scrolled, { minimum: 0, maximum: lastTop })
      return missionFrame(mission, lines.slice(lastTop - scrolled), size, paint)
    },
    onKey: (name) => {
      scrolled -= moves[name] ?? 0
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
