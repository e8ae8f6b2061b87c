import * as BunServices from "@effect/platform-bun/BunServices"
import { Cause, Console, Effect, Layer, Logger } from "effect"
import { CliConfig, CliError, Command, GlobalFlag } from "effect/cli"
import { MissionsError, missionsLayer } from "#harness"
import { plain } from "#wording"
import manifest from "../../../package.json" with { type: "json" }
import { answer, approve, cancel, deny, pause, reopen, resume, steer } from "./commands/control.js"
import { daemon, mcp, token } from "./commands/daemon.js"
import { demo } from "./commands/demo.js"
import { dispatch, retry } from "./commands/dispatch.js"
import { init } from "./commands/init.js"
import { diff, list, log, show, wait } from "./commands/inspect.js"
import { compat, doctor, setup, uninstall } from "./commands/install.js"
import { plan } from "./commands/plan.js"
import { pr } from "./commands/pr.js"
import { prove } from "./commands/prove.js"
import { accept, apply, discard, dismiss, exportCapsule, gc, report, verify } from "./commands/review.js"
import { rules } from "./commands/rules.js"
import { dashboard, watch } from "./commands/watch.js"
import { worker } from "./commands/worker.js"
import { print, root, subcommand } from "./root.js"
import { program, say, toJson, write } from "./terminal.js"

const version = subcommand("version", "Print the version", {}, function* () {
  yield* print({ version: manifest.version }, () => `theseus ${manifest.version}`)
})

const theseus = Command.withSubcommands(root, [
  { group: "Run a mission", commands: [init, dispatch, prove, plan, resume, reopen, retry, demo] },
  { group: "Look", commands: [list, show, log, wait, watch, dashboard, version] },
  { group: "Step in", commands: [steer, pause, cancel, approve, deny, answer] },
  {
    group: "Get the work back",
    commands: [diff, report, verify, accept, dismiss, apply, pr, exportCapsule, discard, gc],
  },
  { group: "House rules", commands: [rules] },
  { group: "Serve other agents", commands: [daemon, mcp, token, worker] },
  { group: "Claude Code and Codex", commands: [setup, doctor, uninstall, compat] },
])

const services = Layer.mergeAll(
  missionsLayer(),
  BunServices.layer,
  CliConfig.layer({ builtIns: [GlobalFlag.Help, GlobalFlag.Version, GlobalFlag.Completions] }),
)

const warnings = Logger.layer([
  Logger.make(({ message }) => void process.stderr.write(`theseus: ${plain([message].flat().join(" "))}\n`)),
])

/** Runs one command line. The exit code is left in `process.exitCode`. */
export const runCli = Effect.fnUntraced(function* (args: ReadonlyArray<string>): Effect.fn.Return<void> {
  const fail = (kind: string, message: string, exitCode: number) => {
    process.exitCode = exitCode
    if (args.some((arg) => /^--json(=true)?$/.test(arg)))
      return write(process.stdout, `${toJson({ error: { kind, message } }, 2)}\n`)
    return say(`theseus: ${plain(message)}`)
  }
  // The parser prints the whole help for any mistake. That is held back, and shown only when it was asked for.
  const help: Array<string> = []
  const showHelp = Effect.suspend(() => write(process.stdout, help.map((text) => `${text}\n`).join("")))

  yield* Command.runWith(theseus, { version: manifest.version, renderErrors: false })(
    args[0] === "help" ? [...args.slice(1), "--help"] : args,
  ).pipe(
    Effect.provideService(Console.Console, { ...console, log: (text: string) => void help.push(text) }),
    Effect.provide(Layer.provideMerge(services, warnings)),
    Effect.andThen(showHelp),
    Effect.catch((error) => {
      if (error instanceof MissionsError) return fail(error.kind, error.message, error.kind === "interrupted" ? 4 : 2)
      if (!(error instanceof CliError.ShowHelp)) return fail("usage", error.message, 2)
      if (error.errors.length === 0) return showHelp
      const command = [program, ...error.commandPath.slice(1)].join(" ")
      return fail("usage", `${error.errors.map(({ message }) => message).join("\n")}\nSee \`${command} --help\`.`, 2)
    }),
    Effect.catchDefect((defect) => fail("internal", Cause.pretty(Cause.die(defect)), 1)),
  )
})
