import { Effect, Result, type Scope } from "effect"
import type { Capsule } from "#core"
import { isOver, type MissionView, type Publication, type RetryRequest } from "#schemas"
import { isCleared } from "#wording"
import { userGit } from "#workspace"
import { findEnded, findMission } from "../archive.js"
import type { Answer, TaskGen } from "../errors.js"
import { declined } from "../forge/destination.js"
import { Forge } from "../forge/forge.js"
import { github } from "../forge/github.js"
import { objectionsTo } from "../forge/objections.js"
import { type PublishOptions, publishMission } from "../forge/publish.js"
import { successorOf } from "../members.js"
import { workOf } from "../mission-view.js"
import type { CreateOptions } from "./create.js"

export interface PullRequestOptions extends PublishOptions {
  /** First retries the mission with what its pull request's reviewers and checks have found. */
  readonly address?: boolean | undefined
  /** Sees that retry through. By default it is run in this process. */
  readonly run?: ((retry: MissionView) => Answer<unknown>) | undefined
}

export const pullRequest = Effect.fnUntraced(
  function* (
    prefix: string,
    options: PullRequestOptions,
    {
      create,
      run,
    }: { create(request: RetryRequest, options: CreateOptions): Answer<MissionView>; run(id: string): Answer<unknown> },
  ): TaskGen<Publication, Capsule | Forge | Scope.Scope> {
    const named = yield* findEnded(prefix)
    let mission = named
    for (let next = yield* successorOf(mission); next; next = yield* successorOf(next)) mission = next
    if (!options.address && mission !== named && isCleared(mission))
      return declined(named.id, "superseded", `A retry has taken its place. Run \`theseus pr ${mission.id}\`.`)
    if (!options.address) return yield* publishMission(named.id, options)
    const found = yield* objectionsTo(mission, options.branch)
    if (Result.isFailure(found)) return found.failure

    // On the base that was reviewed, whatever the working tree holds by now. A person's own commits stay.
    const { feedback, branch } = found.success
    const retry = yield* create(
      { feedback, base: mission.spec.given?.commit ?? mission.spec.base },
      { follows: mission.id },
    )
    yield* options.run ? options.run(retry) : run(retry.id)
    const retried = yield* findMission(retry.id)
    const { id, status, reason, spec } = retried
    const commits = [workOf(mission), workOf(retried) ?? spec.base].map(String)
    if (status === "done" && (yield* Effect.isSuccess(userGit(spec.root)(["diff-tree", "--quiet", ...commits]))))
      return declined(id, "unchanged", `The agent changed nothing. \`theseus show ${id}\` has its answer.`)
    if (isOver(retried)) return yield* publishMission(id, { ...options, branch })
    return declined(
      id,
      "unproven",
      `The retry is ${status}${reason ? ` (${reason.kind})` : ""}. Once it is done, run \`theseus pr ${id}\`.`,
    )
  },
  Effect.provideService(Forge, github),
)
