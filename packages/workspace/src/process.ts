import { isAbsolute } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { Effect, FileSystem, Option, type Scope, Stream } from "effect"
import { ChildProcess } from "effect/process"
import { clipper } from "#wording"
import { type Environment, fault, Machine, type Task, type TaskGen, type WorkspaceError } from "./system.js"

export interface ExecOptions {
  readonly cwd?: string
  readonly env?: Environment
  readonly input?: string | Uint8Array
  /** The exit codes that are no error. */
  readonly accept?: ReadonlyArray<number> | "any"
  /** The command is ended, with this error, once it has written more. */
  readonly limit?: { readonly bytes: number; readonly error: WorkspaceError }
}

export interface Executed {
  readonly code: number
  readonly stdout: string
  readonly stderr: string
  /** stdout, for when it need not be UTF-8. */
  readonly bytes: Uint8Array
}

/** Runs one of Theseus's own commands, such as git, to its end. */
export const exec: (program: string, args: ReadonlyArray<string>, options?: ExecOptions) => Task<Executed> =
  Effect.fnUntraced(function* (program, args, options = {}) {
    const { cwd, env = (yield* Machine).env, input, accept = [0], limit } = options
    const stdin = input === undefined || input.length === 0 ? "ignore" : Stream.make(Buffer.from(input))
    // A relative folder on PATH would be looked for in the work, where the agent can put a `git` of its own.
    const PATH = env.PATH?.split(":").filter(isAbsolute).join(":")
    const child = yield* Effect.catchReason(
      ChildProcess.make(program, args, { cwd, env: { ...env, PATH }, stdin }),
      "PlatformError",
      "NotFound",
      ({ method }) =>
        method === "spawn"
          ? fault("missing", `Cannot run ${program}: it is not on PATH.`)
          : fault("system", `${cwd} no longer exists.`),
    )
    let written = 0
    const meter = ({ length }: Uint8Array) =>
      Effect.suspend(() => {
        written += length
        return limit && written > limit.bytes ? limit.error : Effect.void
      })
    const outputs = [
      Stream.mkUint8Array(Stream.tap(child.stdout, meter)),
      Stream.mkString(Stream.decodeText(child.stderr)),
      child.exitCode,
    ] as const
    const [bytes, stderr, code] = yield* Effect.all(outputs, { concurrency: 3 })
    if (accept === "any" || accept.includes(code))
      return {
        code,
        stderr,
        bytes,
        get stdout() {
          return Buffer.from(bytes).toString()
        },
      }
    return yield* fault(
      program === "git" ? "git" : "system",
      `${program} failed: ${stderr.trim() || `exit code ${code}`}`,
    )
  }, Effect.scoped)

/** Also takes folders that their owner made unwritable, as Go and overlayfs do. */
export const removeTree = Effect.fnUntraced(function* (path: string): TaskGen<void> {
  const remove = (yield* FileSystem.FileSystem).remove(path, { recursive: true, force: true })
  yield* Effect.catch(remove, () => Effect.andThen(exec("chmod", ["-R", "u+rwX", path], { accept: "any" }), remove))
})

/** Copies with modes and times, and links as links. A Mac clones the files. */
export const copyInto = (folder: string, ...sources: Array<string>): Task<unknown> =>
  exec("cp", [process.platform === "darwin" ? "-cpRP" : "-pRP", ...sources, folder])

/** Kills a process, or a group by its negated id. One that has already gone is no error. */
export const kill = (pid: number): Effect.Effect<void> => Effect.ignore(Effect.try(() => process.kill(pid, "SIGKILL")))

export interface Launch {
  /** What goes before `bash`, such as a sandbox and its arguments. */
  readonly prefix: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Environment
}

export interface ShellResult {
  /** `null` when it ran out of time. */
  readonly code: number | null
  /** stdout and stderr in the order written, without colour. */
  readonly output: string
}

/** What bash calls itself in its own error messages. */
export const shellName = "theseus-shell"

// The command writes to a real pipe, since /dev/stdout cannot be opened on the socket that a child process is given.
// A job left in the background keeps that pipe open, so a mark ends the output. The exit code goes where the command
// cannot write. The traps let a script clean up with `kill 0`. Nothing is ever sent to stdin: it closes when Theseus
// dies, and the first job then ends the whole group.
const relay = `trap : TERM
{ trap '' TERM; read -r _; kill -KILL 0; } <&0 >/dev/null 2>&1 &
{ trap : TERM; bash -o pipefail -c "$1" ${shellName} </dev/null 2>&1; echo $? >&2; printf %s "$2"; } | { trap '' TERM; exec cat; }`

/** Sleeps in short steps, so that time for which this process is stopped does not count. */
const runFor = Effect.fnUntraced(function* (millis: number) {
  for (let left = millis; left > 0; left -= 250) yield* Effect.sleep(Math.min(left, 250))
})

/** Runs somebody else's command, with no input. Whatever it leaves running in its process group is killed. */
export const runShell = Effect.fnUntraced(function* (
  { prefix, cwd, env }: Launch,
  command: string,
  limits: { readonly timeoutMillis: number; readonly bytes: number; readonly until?: Effect.Effect<void> },
): TaskGen<ShellResult, Scope.Scope> {
  const mark = crypto.randomUUID()
  const [program = "bash", ...args] = [...prefix, "bash", "-c", relay, "relay", command, mark]
  const child = yield* ChildProcess.make(program, args, { cwd, env, stdin: "pipe", killSignal: "SIGKILL" })
  // The spawner would also wait for the killed to be reaped, which in a container takes a second or never happens.
  yield* Effect.addFinalizer(() => Effect.ignore(Effect.all([kill(-child.pid), child.exitStatus, child.unref])))

  const kept = clipper(limits.bytes)
  let held = Buffer.alloc(0)
  const readOutput = Stream.runForEachWhile(child.stdout, (chunk) =>
    Effect.sync(() => {
      const bytes = Buffer.concat([held, chunk])
      const end = bytes.indexOf(mark)
      const safe = end >= 0 ? end : Math.max(0, bytes.length - mark.length)
      kept.push(bytes.subarray(0, safe))
      held = bytes.subarray(end >= 0 ? bytes.length : safe)
      return end < 0
    }),
  )
  const readStatus = child.stderr.pipe(
    Stream.decodeText(),
    Stream.splitLines,
    Stream.takeUntil((line) => /^\d+$/.test(line)),
    Stream.runLast,
    Effect.map(Option.getOrElse(() => "137")),
  )
  const finished = yield* Effect.raceFirst(
    Effect.asSome(Effect.all([readStatus, readOutput], { concurrency: 2 })),
    Effect.as(Effect.raceFirst(runFor(limits.timeoutMillis), limits.until ?? Effect.never), Option.none()),
  )

  const status = Option.getOrUndefined(finished)?.[0]
  if (status !== undefined && !/^\d+$/.test(status)) return yield* fault("sandbox", `Cannot start a command: ${status}`)
  kept.push(held)
  const output = stripVTControlCharacters(kept.text("Send the output to a file to search all of it."))
  return { code: status === undefined ? null : Number(status), output }
}, Effect.scoped)
