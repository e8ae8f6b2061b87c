import { execFileSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect, Result } from "effect"
import { Missions, missionsLayer, refuse } from "#harness"
import type { MissionRequest } from "#schemas"
import { orUnconfined } from "../ask.js"
import { sampleFiles, sampleGoal } from "../demo/sample.js"
import { demoModel } from "../demo/script.js"
import { runInForeground } from "../foreground.js"
import { type Subcommand, subcommand } from "../root.js"
import { say } from "../terminal.js"

const makeSample = Effect.try({
  try: () => {
    const repo = mkdtempSync(join(tmpdir(), "theseus-demo-"))
    for (const [name, content] of Object.entries(sampleFiles)) writeFileSync(join(repo, name), content)
    const identity = ["-c", "user.name=Theseus", "-c", "user.email=theseus@localhost"]
    for (const args of [["init"], ["add", "."], [...identity, "commit", "--message", "Parse durations"]]) {
      const env = { PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" }
      execFileSync("git", args, { cwd: repo, env, stdio: "pipe" })
    }
    return repo
  },
  catch: (cause) => refuse("system", `Cannot make the sample repository: ${cause}`),
})

const playScripted = Effect.fnUntraced(
  function* (request: MissionRequest, why: string) {
    yield* say(`${why}, so this demo plays a scripted one. Its first two claims of success are false.`)
    yield* say("The tools, git, checks and store are real.\n")
    const missions = yield* Missions
    // The script is Theseus's own, so it needs nobody's leave to run unconfined.
    const unconfined = () => missions.create({ ...request, sandbox: "off" })
    yield* runInForeground(
      yield* Effect.catchIf(missions.create(request), ({ kind }) => kind === "sandbox", unconfined),
    )
  },
  Effect.provide(missionsLayer({ model: demoModel })),
)

export const demo: Subcommand = subcommand(
  "demo",
  "Run a whole mission on a small sample repository",
  {},
  function* () {
    const request = { goal: sampleGoal, repo: yield* makeSample, check: "npm test", attempts: 3, challenge: true }
    const created = yield* Effect.result(orUnconfined(request, (yield* Missions).create))
    if (Result.isSuccess(created)) return yield* runInForeground(created.success)
    const { kind } = created.failure
    if (kind === "no-model") return yield* playScripted(request, "No model is configured")
    if (kind === "sandbox") return yield* playScripted(request, "There is no sandbox here to hold a real model")
    rmSync(request.repo, { recursive: true })
    return yield* created.failure
  },
)
