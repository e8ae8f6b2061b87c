import { Effect } from "effect"
import { Flag } from "effect/cli"
import { Missions } from "#harness"
import type { MissionView } from "#schemas"
import { plain } from "#wording"
import { following } from "../follow.js"
import { showProgress } from "../progress.js"
import { id, print, type Subcommand, subcommand, toggle, valued } from "../root.js"

export const pr: Subcommand = subcommand(
  "pr",
  "Push proven or accepted work, and open or update its pull request",
  {
    id,
    branch: valued(Flag.String("branch"), "NAME", "The branch to push to (default: its pull request's, or theseus/ID)"),
    draft: toggle("draft", "Open it as a draft"),
    address: toggle("address", "First have the agent address unresolved review threads and failed checks"),
  },
  function* ({ id, ...options }) {
    const missions = yield* Missions
    const run = (retry: MissionView) =>
      Effect.scoped(
        Effect.flatMap(showProgress(retry), (onEvent) => following(retry.id, 0, onEvent, missions.run(retry.id))),
      ).pipe(Effect.provideService(Missions, missions))
    const result = yield* missions.pr(id, { ...options, run })
    const { branch, url, title, body, notes, reason } = result
    const pushed = url ?? `Open a pull request from it, with this title and body:\n\n${title}\n\n${body.trimEnd()}`
    const text = reason ? `Nothing was pushed. ${reason.message}` : [`Pushed ${branch}.`, ...notes, pushed].join("\n")
    yield* print(result, () => plain(text), reason ? 1 : 0)
  },
)
