import { Effect } from "effect"
import { Command } from "effect/cli"
import { Missions } from "theseus-missions/harness"
import { describeList } from "../describe-mission.js"
import { print, root, type Subcommand } from "../root.js"
import { isTerminal } from "../terminal.js"

export const watch: Subcommand<"watch"> = Command.make(
  "watch",
  {},
  Effect.fnUntraced(function* () {
    const { board, watchMissions } = yield* Effect.promise(() => import("../watch/watch.js"))
    if (!(yield* root).json && process.stdin.isTTY && isTerminal(process.stdout)) return yield* watchMissions
    const missions = yield* board
    yield* print({ missions }, (paint) => describeList(missions, paint))
  }),
).pipe(Command.withDescription("The live list of missions, in the terminal; it needs no daemon"))

export const dashboard: Subcommand<"dashboard"> = Command.make(
  "dashboard",
  {},
  Effect.fnUntraced(function* () {
    const { openInBrowser, signInLink } = yield* Effect.promise(() => import("../watch/browser.js"))
    const url = yield* signInLink((yield* Missions).home)
    if (!(yield* root).json) yield* openInBrowser(url)
    yield* print({ url }, () => `If no browser opens, go to this link. It works once, within five minutes.\n${url}`)
  }),
).pipe(Command.withDescription("Open the dashboard in your browser, starting the daemon if need be"))
