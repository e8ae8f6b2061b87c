import { dirname, join, relative, resolve } from "node:path"
import { Effect, FileSystem, Struct } from "effect"
import { defineBudget } from "#core"
import {
  dispatchOptions,
  encodeOptions,
  keysOf,
  missionOptions,
  type Options,
  type ProveRequest,
  proveOptions,
  type RetryRequest,
  retryOptions,
} from "#schemas"
import { type Files, Toolchains } from "#toolchains"
import {
  type Commit,
  ensureSupported,
  findRepository,
  findSandbox,
  findSurroundings,
  line,
  Machine,
  type Repository,
  type System,
  sortIgnored,
  unconfined,
  userGit,
} from "#workspace"
import { decodeMembers, type Listed } from "../campaign/order.js"
import { readRoles } from "../crew/roles.js"
import { decodeOptions } from "../decode-options.js"
import { refuse, type Task, type TaskGen } from "../errors.js"
import { Forge } from "../forge/forge.js"
import { github } from "../forge/github.js"
import { findIssue, goalOf } from "../forge/issue.js"
import { optionsInYaml, readConfig, readMissionFile, resolvePath, userDefaults } from "../option-files.js"
import { readRules, standingRules } from "../rules/rulebook.js"
import type { Member, Plan } from "../spec.js"
import { findStart, type LookUp } from "../start.js"
import { committedFiles, type TextFiles, workingFiles } from "../text-files.js"
import { termsFollowing, withAllCriteria } from "./earlier-terms.js"
import { findGivenWork, type GivenWork } from "./given-work.js"
import { filesOutside, refuseOutsideHoldouts } from "./holdout-files.js"
import { type Caller, defaultLimits, narrow } from "./narrow.js"
import { openingsOf } from "./openings.js"
import { vouchedText } from "./vouched.js"

export interface GatheredRequest extends Options {
  readonly repository: Repository
  /** Those of the options that no configuration gave. */
  readonly asked: Options
  readonly missionFile?: string
  /** For a campaign. */
  readonly members?: ReadonlyArray<Listed>
  /** For `prove`. */
  readonly given?: GivenWork
  /** What `--base` names. */
  readonly start?: { readonly commit: Commit; readonly files: TextFiles | undefined }
}

export interface Gathering {
  readonly caller?: Caller | undefined
  readonly proves?: boolean | undefined
  /** The mission that this is a retry of. */
  readonly follows?: string | undefined
  readonly lookUp?: LookUp
}

/** Flags beat the mission file, which beats a retried mission's flags, the repository, and the user's defaults, in turn. */
export const gatherRequest = Effect.fnUntraced(function* (
  { file, ...flags }: RetryRequest & ProveRequest,
  { caller = "person", proves = false, follows, lookUp = () => refuse("not-found", "") }: Gathering = {},
): TaskGen<GatheredRequest> {
  const table = proves ? proveOptions : follows === undefined ? dispatchOptions : retryOptions
  const now = {
    ...(file === undefined ? {} : yield* readMissionFile(resolve(file))),
    ...(yield* decodeOptions(flags, undefined, keysOf(table))),
  }
  const { goal = "" } = now
  const fs = yield* FileSystem.FileSystem
  const isFile = Effect.orElseSucceed(fs.exists(goal), () => false)
  if (!proves && /^\S+\.(md|markdown|ya?ml|json)$/i.test(goal) && (yield* isFile))
    return yield* refuse("usage", `The goal is only the name of a file. To run that mission file, pass --file ${goal}.`)

  const old = follows === undefined ? undefined : yield* lookUp(follows)
  if (old?.spec.campaign)
    return yield* refuse(
      "state",
      `${old.id} is a campaign. Retry any of its missions that has not landed, and then run \`theseus continue ${old.id}\`.`,
    )
  if (now.missions && old) return yield* refuse("usage", "A retry cannot become a campaign.")
  const members = now.missions && (yield* decodeMembers(now.missions))
  const earlier = old && (yield* termsFollowing(old))
  const asked = { ...earlier?.asked, ...now }
  const defaults = yield* userDefaults
  const repository = yield* findRepository(yield* resolvePath(".", asked.repo ?? defaults.repo ?? "."))
  const given = proves ? yield* findGivenWork(repository.root, asked, caller) : undefined
  const commit = !proves && asked.base !== undefined && (yield* findStart(repository.root, asked.base, lookUp))
  // A model could otherwise name a base from before the repository had its rules.
  const start = commit && {
    commit,
    files: caller === "model" ? undefined : yield* committedFiles(userGit(repository.root), commit),
  }
  const issue =
    asked.issue !== undefined &&
    caller === "person" &&
    (yield* onGitHub(findIssue(repository.root, String(asked.issue))))
  const forIssue = issue && { issue: issue.url, goal: asked.goal ?? (yield* onGitHub(goalOf(issue))) }
  const found = {
    ...forIssue,
    ...(yield* untrackedFile(
      repository.root,
      file === undefined ? old?.spec.missionFile : relative(repository.root, yield* fs.realPath(resolve(file))),
    )),
    repository,
    ...(members && { members }),
    ...(start && { start }),
    ...(given && { given, goal: asked.goal ?? given.goal }),
  }
  const configured = {
    ...defaults,
    ...(yield* fromVariables),
    ...(yield* repositoryConfig(repository, given?.baseFiles)),
  }
  const standing = { ...earlier?.criteria, ...configured, ...earlier?.asked }
  if (caller === "person") return { ...standing, ...now, ...found, asked }

  yield* refuseOutsideHoldouts(repository, now)
  const narrowed = yield* narrow(old ? withAllCriteria(standing, old) : standing, now, table)
  return { ...narrowed, ...found, asked: Struct.pick(narrowed, Struct.keys(asked)) }
})

const untrackedFile = Effect.fnUntraced(function* (root: string, path: string | undefined) {
  if (path === undefined || path.startsWith("../")) return {}
  const others = userGit(root)(["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", path])
  return (yield* line(others)) === "" ? {} : { missionFile: path }
})

const onGitHub = Effect.provideService(Forge, github)

const fromVariables: Task<Options> = Effect.gen(function* () {
  const { env } = yield* Machine
  const [model, challenge] = [env.THESEUS_MODEL?.trim(), env.THESEUS_CHALLENGE?.trim()]
  if (challenge && challenge !== "on" && challenge !== "off")
    return yield* refuse("usage", `THESEUS_CHALLENGE must be on or off, not "${challenge}".`)
  return { ...(model && { model }), ...(challenge && { challenge: challenge === "on" }) }
})

/** The mission's folder has the say, or else the root. A repository of dotfiles may hold the user's own defaults. */
const repositoryConfig = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  files?: TextFiles,
): TaskGen<Options> {
  const [{ home }, keys] = [yield* Machine, keysOf(missionOptions, "repository")]
  for (const path of new Set([join(folder, ".theseus/config.yaml"), ".theseus/config.yaml"])) {
    if (dirname(join(root, path)) === home) continue
    const text = files && ((yield* files.read(path)) ?? (yield* vouchedText(join(root, path))))
    const options = files ? text && (yield* optionsInYaml(path, text, keys)) : yield* readConfig(join(root, path), keys)
    if (options) return options
  }
  return {}
})

export const sandboxFor = ({ sandbox }: Options): Task<string> =>
  sandbox === "off" ? Effect.succeed(unconfined.name) : findSandbox

export const makePlan = Effect.fnUntraced(function* (request: GatheredRequest, model: string): TaskGen<Plan> {
  const { repository } = request
  const baseFiles = request.given?.baseFiles ?? request.start?.files
  yield* ensureSupported(repository)
  const ignored = yield* sortIgnored(repository, request.copy ?? [])
  const files = yield* filesOf(repository.root, baseFiles)
  const rules = yield* baseFiles ? readRules(baseFiles, repository.folder) : standingRules(repository)
  const openings = yield* openingsOf(request, repository.root)
  const asked = { ...request.asked, ...(request.asked.mount && { mount: openings.mounts ?? [] }) }
  const usual = hasCriteria(request) ? [] : yield* usualTests(repository.folder, files, ignored.carried)
  return {
    ...repository,
    ...ignored,
    ...(yield* findSurroundings(repository, files, ignored.carried)),
    ...openings,
    ...(yield* termsIn({ ...request, asked }, model, usual)),
    ...(request.start && { start: request.start.commit }),
    ...(request.issue !== undefined && { issue: String(request.issue) }),
    ...Struct.pick(request, ["missionFile"]),
    hosted: false,
    roles: request.given ? [] : yield* readRoles(repository),
    offers: [],
    challenge: request.challenge ?? true,
    rules: rules.map(({ name, folder, paths, check }) => ({ name, folder, paths, check })),
    testReports: request["test-report"] ?? [],
    setup: request.setup ?? null,
    sandbox: yield* sandboxFor(request),
    network: request.network ?? false,
    askBefore: request["ask-before"] ?? [],
    contextTokens: request["context-tokens"] ?? null,
    checkTimeoutMillis: request["check-timeout"] ?? defaultLimits["check-timeout"],
  }
})

const hasCriteria = ({ check, holdout, judge }: Options) => [check, holdout, judge].some((list) => list?.length)

/** The part of a plan that does not depend on the repository's files. `usual` is the check where there are no criteria. */
export const termsIn = Effect.fnUntraced(function* (
  request: GatheredRequest,
  model: string,
  usual: ReadonlyArray<string> = [],
): TaskGen<Member["terms"]> {
  const [inferred, holdout] = [hasCriteria(request) ? [] : usual, [...new Set(request.holdout)]]
  return {
    goal: request.goal ?? "",
    model,
    asked: encodeOptions(Struct.omit(request.asked, ["goal", "repo", "missions", "parallel"])),
    check: [...new Set([...(request.check ?? []), ...inferred])],
    inferred: inferred.length > 0,
    holdout,
    holdoutFiles: yield* Effect.forEach(holdout, (command) => filesOutside(request.repository, command)),
    judge: [...new Set(request.judge)],
    measure: [...new Set(request.measure)],
    require: request.require ?? "judged",
    protect: request.protect ?? [],
    allowEdit: request["allow-edit"] ?? [],
    knownFailing: request["known-failing"] ?? [],
    attempts: request.attempts ?? defaultLimits.attempts,
    budget: defineBudget({
      steps: request["max-steps"],
      tokens: request["max-tokens"],
      time: request.timeout,
      costUsd: request["max-cost"],
    }),
  }
})

const filesOf = Effect.fnUntraced(function* (root: string, base: TextFiles | undefined): TaskGen<Files> {
  const [{ paths, read }, system] = [base ?? (yield* workingFiles(root)), yield* Effect.context<System>()]
  return {
    paths: new Set(paths),
    read: (path) =>
      read(path).pipe(
        Effect.orElseSucceed(() => undefined),
        Effect.provide(system),
      ),
  }
})

const usualTests = Effect.fnUntraced(function* (folder: string, files: Files, carried: ReadonlyArray<string>) {
  for (const { testCommand } of (yield* Toolchains).languages) {
    const command = testCommand && (yield* testCommand(folder, files, carried))
    if (command) return [command]
  }
  return []
})
