import { execFileSync, spawnSync } from "node:child_process"
import { homedir } from "node:os"
import { join } from "node:path"
import { Effect, ManagedRuntime } from "effect"
import { Missions, missionsLayer } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"
import { scratch, scratchRoot } from "./scratch.js"

export const hasSandbox =
  process.platform === "darwin" ||
  spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0

/** The sandbox where there is one, so that the tests pass on any machine. */
export const sandbox = hasSandbox ? "required" : "off"

/** What trusts this machine's package registries. Only for tests that install, since it slows every start of Node. */
export const trust = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /(CA_CERTS|CERT_FILE|CERT_DIR|CA_BUNDLE|PIP_CERT)$/.test(name)),
)

/** A scratch home and nothing of the caller's, but for what finds its toolchains. */
export const scratchEnv = (more = {}) => {
  const HOME = scratch()
  return {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    BUN_RUNTIME_TRANSPILER_CACHE_PATH: join(scratchRoot, "transpiled"),
    HOME,
    THESEUS_HOME: join(HOME, ".theseus"),
    // Most scripts play only the worker. The challenger's tests, the corpus and the demo's turn it on.
    THESEUS_CHALLENGE: "off",
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), ".pyenv"),
    ...more,
  }
}

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
    cwd,
    env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
    encoding: "utf8",
    stdio: "pipe",
  }).trimEnd()

/** A repository with these files in one commit. */
export const makeRepo = (files, directory = scratch(files)) => {
  git(directory, "init", "--initial-branch=main")
  git(directory, "add", "--all")
  git(directory, "commit", "--allow-empty", "--message=Start")
  return directory
}

export const call = (name, input = {}) => ({ calls: [{ name, input }] })
export const write = (path, content) => call("write_file", { path, content })
export const shell = (command) => call("shell", { command })
/** A judge's last reply. */
export const opinion = (met, reason = `Looked, and it is ${met}.`) => ({ text: JSON.stringify({ reason, met }) })

/**
 * `Missions` with Promises, for a model that plays `script`: a list of replies, after which it says that it is done,
 * or a function as for `scriptedModel`. `requests` collects what the model was sent. Use it with `await using`.
 */
export const openMissions = (script = [], env = scratchEnv()) => {
  const requests = []
  const model = scriptedModel((turn, request) => {
    requests.push(request)
    return Array.isArray(script) ? (script[turn] ?? { text: "Done." }) : script(turn, request)
  })
  const runtime = ManagedRuntime.make(missionsLayer({ env, model }))
  const use = (operation) => runtime.runPromise(Effect.flatMap(Missions, operation))
  return {
    env,
    requests,
    use,
    dispatch: (request) => use((missions) => missions.dispatch({ goal: "Fix it", sandbox, ...request })),
    /** The texts of one role in the model's last request. */
    heard: (role) =>
      requests
        .at(-1)
        .messages.filter((message) => message.role === role)
        .map(({ text }) => text),
    [Symbol.asyncDispose]: () => runtime.dispose(),
  }
}

/** `bun run test` bundles the CLI afresh and names it here, since the source takes several times as long to start. */
export const bin = process.env.TEST_BIN ?? join(import.meta.dir, "../apps/cli/bin/theseus")

/** Starts the CLI. `ended` gives its exit code and output, and `json` if stdout was one document. */
export const startCli = (args, env, cwd = env.HOME) => {
  const child = Bun.spawn([bin, ...args], { env, cwd, stdin: "ignore", stderr: "pipe" })
  const ended = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(
    ([code, stdout, stderr]) => ({
      code,
      stdout,
      stderr,
      get json() {
        return JSON.parse(stdout)
      },
    }),
  )
  return { child, ended }
}

export const cli = (args, env, cwd?) => startCli(args, env, cwd).ended

export const isChallenger = ({ tools }) => tools.some(({ name }) => name === "counter_test")
export const counterTest = (command, claim = "It should hold.") => call("counter_test", { command, claim })
export const witness = (command, claim = "It holds now.") => call("witness", { command, claim })
