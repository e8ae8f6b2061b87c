import { Effect } from "effect"
import { Missions } from "#harness"
import { describeList } from "../describe-mission.js"
import { print, root, type Subcommand, subcommand } from "../root.js"
import { isTerminal } from "../terminal.js"

export const watch: Subcommand = subcommand(
  "watch",
  "The live list of missions, in the terminal; it needs no daemon",
  {},
  function* () {
    const { board, watchMissions } = yield* Effect.promise(() => import("../watch/watch.js"))
    if (!(yield* root).json && process.stdin.isTTY && isTerminal(process.stdout)) return yield* watchMissions
    const missions = yield* board
    yield* print({ missions }, (paint) => describeList(missions, paint))
  },
)

export const dashboard: Subcommand = subcommand(
  "dashboard",
  "Open the dashboard in your browser, starting the daemon if need be",
  {},
  function* () {
    const { openInBrowser, signInLink } = yield* Effect.promise(() => import("../watch/browser.js"))
    const url = yield* signInLink((yield* Missions).home)
    if (!(yield* root).json) yield* openInBrowser(url)
    yield* print({ url }, () => `If no browser opens, go to this link. It works once, within five minutes.\n${url}`)
  },
)
