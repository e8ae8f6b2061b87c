import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { Effect, FileSystem } from "effect"
import { defineBudget } from "theseus-missions"
import { readRoles } from "./crew/roles.js"
import { languages } from "./languages/index.js"
import type { Files } from "./languages/language.js"
import { shellSteps } from "./languages/shell.js"
import { Machine, refuse, type Steps, type Task } from "./machine.js"
import { type Caller, defaultLimits, narrow } from "./narrow.js"
import { readConfig, readMissionFile, resolvePath } from "./option-files.js"
import { decodeOptions, type MissionRequest, type Options, userKeys } from "./options.js"
import { isWithin } from "./paths.js"
import { standingRules } from "./rules/rulebook.js"
import { findSandbox } from "./sandbox/sandboxes.js"
import { unconfined } from "./sandbox/unconfined.js"
import type { Plan } from "./spec.js"
import { findRepository, type Repository, sortIgnored, surveyRepository } from "./workspace/repository.js"

/** A repository is somebody else's text, so it may describe itself and decide nothing about money or safety. */
const repositoryKeys = ["check", "setup", "copy", "protect", "known-failing"] as const

export const userDefaults: Task<Options> = Effect.gen(function* () {
  return (yield* readConfig(join((yield* Machine).home, "config.yaml"), userKeys)) ?? {}
})

export interface Request extends Options {
  readonly repository: Repository
}

/** Flags beat the mission file, which beats the repository, which beats the user's defaults. */
export const gatherRequest = Effect.fnUntraced(function* (
  { file, ...flags }: MissionRequest,
  caller: Caller = "person",
): Steps<Request> {
  const { env } = yield* Machine
  const asked = {
    ...(file === undefined ? {} : yield* readMissionFile(resolve(file))),
    ...(yield* decodeOptions(flags)),
  }
  const { goal = "" } = asked
  const isFile = Effect.orElseSucceed((yield* FileSystem.FileSystem).exists(goal), () => false)
  if (/^\S+\.(md|markdown|ya?ml|json)$/i.test(goal) && (yield* isFile))
    return yield* refuse("usage", `The goal is only the name of a file. To run that mission file, pass --file ${goal}.`)
  const defaults = yield* userDefaults

  const repository = yield* findRepository(yield* resolvePath(".", asked.repo ?? defaults.repo ?? "."))
  const model = env.THESEUS_MODEL?.trim()
  const standing = { ...defaults, ...(model && { model }), ...(yield* repositoryConfig(repository)) }
  if (caller === "person") return { ...standing, ...asked, repository }

  // A holdout's run is shown the files that it names, and its output goes back to the caller.
  const outside = yield* Effect.forEach(asked.holdout ?? [], (command) => filesOutside(repository, command))
  if (outside.flat().length > 0)
    return yield* refuse("forbidden", "Only the user can give a holdout that names files outside the repository.")
  return { ...(yield* narrow(standing, asked)), repository }
})

/** The mission's folder has the say, or else the root. A repository of dotfiles may hold the user's own defaults. */
const repositoryConfig = Effect.fnUntraced(function* ({ root, folder }: Repository): Steps<Options> {
  const { home } = yield* Machine
  for (const directory of new Set([join(root, folder, ".theseus"), join(root, ".theseus")])) {
    const options = directory !== home && (yield* readConfig(join(directory, "config.yaml"), repositoryKeys))
    if (options) return options
  }
  return {}
})

export const sandboxFor = ({ sandbox }: Options): Task<string> =>
  sandbox === "off" ? Effect.succeed(unconfined.name) : findSandbox

export const makePlan = Effect.fnUntraced(function* (request: Request, model: string): Steps<Plan> {
  const { repository, goal = "", holdout = [], judge = [] } = request
  const files = yield* surveyRepository(repository)
  const ignored = yield* sortIgnored(repository, request.copy ?? [])
  const given = request.check ?? []
  const inferred =
    given.length + holdout.length + judge.length === 0 ? yield* usualTests(repository, files, ignored.carried) : []
  const holdouts = [...new Set(holdout)]
  return {
    ...repository,
    ...ignored,
    goal,
    model,
    hosted: false,
    roles: yield* readRoles(repository),
    offers: [],
    check: [...new Set([...given, ...inferred])],
    inferred: inferred.length > 0,
    holdout: holdouts,
    holdoutFiles: yield* Effect.forEach(holdouts, (command) => filesOutside(repository, command)),
    judge: [...new Set(judge)],
    rules: (yield* standingRules(repository)).map(({ name, folder, paths, check }) => ({ name, folder, paths, check })),
    require: request.require ?? "judged",
    protect: request.protect ?? [],
    allowEdit: request["allow-edit"] ?? [],
    knownFailing: request["known-failing"] ?? [],
    setup: request.setup ?? null,
    sandbox: yield* sandboxFor(request),
    network: request.network ?? false,
    askBefore: request["ask-before"] ?? [],
    contextTokens: request["context-tokens"] ?? null,
    attempts: request.attempts ?? defaultLimits.attempts,
    budget: defineBudget({
      steps: request["max-steps"],
      tokens: request["max-tokens"],
      time: request.timeout,
      costUsd: request["max-cost"],
    }),
    checkTimeoutMillis: request["check-timeout"] ?? defaultLimits["check-timeout"],
  }
})

const usualTests = Effect.fnUntraced(function* ({ folder }: Repository, files: Files, carried: ReadonlyArray<string>) {
  for (const { testCommand } of languages) {
    const command = testCommand && (yield* testCommand(folder, files, carried))
    if (command) return [command]
  }
  return []
})

/** The files and folders that a command names outside the repository, other than the system's and its programs. */
const filesOutside = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  command: string,
): Steps<ReadonlyArray<string>> {
  const fs = yield* FileSystem.FileSystem
  const { home, env } = yield* Machine
  const userHome = env.HOME ?? homedir()
  const shared = ["/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr/bin", "/usr/lib", root]
  const onPath = (path: string) => env.PATH?.split(":").some((bin) => isWithin(path, bin) || dirname(path) === bin)

  // Whole words find paths with spaces. Pieces find those in redirections, options and inline scripts.
  const expanded = command.replace(/\$HOME\b|\$\{HOME\}/g, () => userHome)
  const words = [...shellSteps(expanded).flat(), ...expanded.split(/[\s"'=:,;<>|&()]+/)].filter((word) =>
    word.includes("/"),
  )
  const found = new Set<string>()
  for (const word of words) {
    const path = yield* resolvePath(join(root, folder), word.replace(/[^/]*[*?[{].*/s, ""))
    const tooWide = [root, userHome, home, "/tmp"].some((other) => isWithin(path, other))
    if (tooWide || onPath(path) || shared.some((other) => isWithin(other, path))) continue
    if (yield* Effect.orElseSucceed(fs.exists(path), () => false)) found.add(path)
  }
  return [...found]
})
