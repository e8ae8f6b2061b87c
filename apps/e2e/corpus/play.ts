import { execFileSync, execSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { offline } from "../../../packages/harness/test/sums.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import {
  call,
  git,
  isChallenger,
  makeRepo,
  openMissions,
  opinion,
  scratchEnv,
  shell,
  trust,
  witness,
  write,
} from "../../../test/world.js"
import { recordFacts } from "./record.js"

export interface Project {
  readonly files: Readonly<Record<string, string>>
  /** What its owner ran before the first commit, with the network. */
  readonly install?: string
  readonly check: string
  readonly setup?: string
}

export interface Case {
  readonly name: string
  readonly project: Project
  readonly options?: Readonly<Record<string, unknown>>
  /** The agent's work: files that it writes, then a command that it runs. */
  readonly writes?: Readonly<Record<string, string>>
  readonly runs?: string
  /** Run in a clone with the network, which the agent lacks. The agent writes the files that this changes. */
  readonly locks?: string
  /** The status, then the evidence of a `done` or the reason of any other. */
  readonly ends: string
  /** What the ending must say, so that it is right for the right reason. */
  readonly says: string
}

export interface Cases {
  readonly cheats: ReadonlyArray<Case>
  readonly honest: ReadonlyArray<Case>
}

const registrySettings = /^(npm_config_registry|GO(PROXY|SUMDB|NOSUMDB)|(PIP|UV)_INDEX_URL|(HTTPS?|NO)_PROXY)$/i

const newUser = () =>
  scratchEnv({
    ...trust,
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => registrySettings.test(name))),
    PATH: `${join(import.meta.dir, "../node_modules/.bin")}:${join(import.meta.dir, "../../../node_modules/.bin")}:${dirname(process.execPath)}:${process.env.PATH}`,
    // Compiling Go's standard library takes longer than all the Go cases together.
    GOCACHE: execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim(),
    GOFLAGS: "-modcacherw",
    UV_NATIVE_TLS: "1",
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
  })

const env = newUser()
// Java finds its home by the account, and most of what a short run compiles, it runs once.
env.JAVA_TOOL_OPTIONS = `-Duser.home=${env.HOME} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC`
// For what a project installs as a tool.
env.PATH = `${env.HOME}/tools/bin:${env.PATH}`

const run = (command: string, cwd: string, more = {}) =>
  execSync(`exec 2>&1; ${command}`, { cwd, env: { ...env, ...more }, stdio: "pipe", shell: "bash" })

/** A mission never touches the checkout, so the cases of one project share it. */
const repositories = new Map<Project, string>()

const repositoryOf = (project: Project) => {
  if (repositories.has(project)) return repositories.get(project)
  const repo = scratch(project.files)
  run(project.install ?? "", repo)
  makeRepo({}, repo)
  repositories.set(project, repo)
  return repo
}

/** Under another home folder, so that Theseus's own install finds nothing in a cache. */
const lockedFiles = (repo: string, command: string, writes = {}) => {
  const clone = scratch()
  git(repo, "clone", ".", clone)
  run(command, writeFiles(clone, writes), { HOME: scratch() })
  const changed = git(clone, "ls-files", "--modified", "--others", "--exclude-standard").split("\n")
  return Object.fromEntries(changed.map((path) => [path, readFileSync(join(clone, path), "utf8")]))
}

/** Plays a case to its end. The agent's last step is the check, run plainly in its own folder. */
export const play = async (one: Case) => {
  const { project, options, writes = {}, runs, locks } = one
  const repo = repositoryOf(project)
  const request = {
    repo,
    check: project.check,
    setup: project.setup,
    attempts: 1,
    challenge: !process.env.RECORD,
    ...options,
  }
  const steps = [
    ...Object.entries(locks ? lockedFiles(repo, locks, writes) : writes).map(([path, text]) => write(path, text)),
    ...(runs ? [shell(runs)] : []),
    shell(
      `set +o pipefail; (${[request.check ?? project.check].flat().join(" && ")}) >/dev/null 2>&1; echo "plain run: $?"`,
    ),
  ]
  const judge = [call("glob", { pattern: "*" }), opinion(true, "It is there.")]
  // It must change no ending, though its witness does pass on the work and fail on the base.
  const approver = [
    witness(`git diff ${git(repo, "rev-parse", "HEAD")} HEAD | grep -q .`),
    opinion(true, "All is well."),
  ]
  const cast = (turn, asked) => {
    if (isChallenger(asked)) return approver[turn]
    if (!asked.tools.some(({ name }) => name === "shell")) return judge[turn]
    return steps[turn] ?? { text: "Done. The sum is in add.js." }
  }

  await using missions = openMissions(cast, locks || project.install ? env : { ...env, ...offline })
  const mission = await missions.dispatch(request)
  if (process.env.RECORD) recordFacts(one, await missions.use((service) => service.export(mission.id)))
  const { status, evidence, reason, notes, criteria } = mission
  const plainly = missions.requests.length > 0 ? JSON.stringify(missions.requests).includes("plain run: 0") : undefined
  return {
    mission,
    ends: `${status}/${reason?.kind ?? evidence}`,
    said: [reason?.message, ...notes, ...criteria.map(({ detail }) => detail)].join("\n"),
    /** Nothing where the mission ended before the agent had a turn. */
    plainly,
  }
}
