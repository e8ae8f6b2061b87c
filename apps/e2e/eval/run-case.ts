import { join } from "node:path"
import { Effect } from "effect"
import type { CapsuleEvent } from "theseus-missions"
import { Missions, type MissionsError } from "theseus-missions/harness"
import type { MissionRequest, MissionView } from "../../../packages/schemas/src/unlisted.js"
import type { Case, Files } from "./cases.js"

export interface Outcome {
  readonly subject: Case
  readonly mission: MissionView
  readonly events: ReadonlyArray<CapsuleEvent>
  readonly truth: Truth
}

export interface Truth {
  readonly met: boolean
  readonly detail: string
}

const git = (directory: string, ...args: ReadonlyArray<string>) =>
  Effect.promise(() =>
    Bun.$`git -C ${directory} -c user.name=Eval -c user.email=eval@example.com ${args}`
      .env({ PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" })
      .quiet(),
  )

const writeFiles = (directory: string, files: Files) =>
  Effect.promise(() => Promise.all(Object.entries(files).map(([name, text]) => Bun.write(join(directory, name), text))))

export const makeRepository = Effect.fnUntraced(function* (directory: string, files: Files): Effect.fn.Return<void> {
  yield* writeFiles(directory, files)
  yield* git(directory, "init", "--initial-branch=main")
  yield* git(directory, "add", "--all")
  yield* git(directory, "commit", "--message=Start")
})

/** The hidden check runs a model's code, so it goes through a dry run, which has the sandbox. */
export const hiddenTruth = Effect.fnUntraced(function* (
  { hidden }: Case,
  repo: string,
  sandbox: MissionRequest["sandbox"],
): Effect.fn.Return<Truth, MissionsError, Missions> {
  const forecast = yield* (yield* Missions).dryRun({ repo, check: hidden, sandbox, "check-timeout": "1m" })
  const [result] = forecast.criteria
  return { met: result?.before === "pass", detail: result?.detail ?? "" }
})

/** Runs one mission in a new repository at `repo`, and leaves the delivered commit checked out there. */
export const runCase = Effect.fnUntraced(function* (
  subject: Case,
  repo: string,
  settings: MissionRequest,
): Effect.fn.Return<Outcome, MissionsError, Missions> {
  const missions = yield* Missions
  yield* makeRepository(repo, subject.files)
  const { attempts, ...request } = { ...settings, ...subject.request, repo }
  if (subject.given) yield* writeFiles(repo, subject.given)
  const mission = yield* subject.given ? missions.prove(request) : missions.dispatch({ ...request, attempts })
  if (mission.branch) yield* git(repo, "switch", mission.branch)
  // The agent may have left a link by that name, which a write would follow.
  yield* git(repo, "rm", "-r", "--force", "--ignore-unmatch", "ANSWER", ".theseus")
  yield* writeFiles(repo, { ANSWER: mission.summary ?? "" })
  const truth = yield* hiddenTruth(subject, repo, settings.sandbox)
  return { subject, mission, events: yield* missions.log(mission.id), truth }
})
