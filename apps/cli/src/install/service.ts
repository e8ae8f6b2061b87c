import { join } from "node:path"
import { Effect, Schedule } from "effect"
import { type Answer, type MissionsError, refuse } from "#harness"
import { hasDaemon } from "../../../daemon/src/instance.js"
import { stopDaemon } from "../../../daemon/src/lifecycle.js"
import { readClaims } from "./manifest.js"
import { ownedEntry } from "./owned-entry.js"
import type { Finding, SetupStep } from "./plan.js"
import { commandOf, type Site } from "./site.js"
import { wholeFile } from "./slots.js"

type CommandLine = ReadonlyArray<string>

interface Manager {
  readonly path: string
  readonly definition: (searchPath: string) => string
  readonly probe: CommandLine
  readonly isEnabled: CommandLine
  readonly enable: ReadonlyArray<CommandLine>
  readonly disable: CommandLine
}

const systemd = (site: Site): Manager => {
  const systemctl = (...args: CommandLine) => ["systemctl", "--user", ...args]
  const word = (text: string) => JSON.stringify(text.replaceAll("%", "%%"))
  return {
    path: join(site.env.XDG_CONFIG_HOME || join(site.userHome, ".config"), "systemd/user/theseus.service"),
    // Exit 2 is another daemon or a held port, which trying again would not mend. 143 is `theseus daemon stop`.
    definition: (searchPath) => `[Unit]
Description=Theseus

[Service]
ExecStart=${word(commandOf(site).replaceAll("$", "$$$$"))} daemon run
Environment=${word(`PATH=${searchPath}`)}
Restart=on-failure
RestartPreventExitStatus=2
SuccessExitStatus=143

[Install]
WantedBy=default.target
`,
    probe: systemctl("show-environment"),
    isEnabled: systemctl("is-enabled", "theseus.service"),
    enable: [systemctl("daemon-reload"), systemctl("enable", "--now", "theseus.service")],
    disable: systemctl("disable", "--now", "theseus.service"),
  }
}

const launchd = (site: Site): Manager => {
  const path = join(site.userHome, "Library/LaunchAgents/theseus.daemon.plist")
  const domain = `gui/${process.getuid?.()}`
  const strings = (...texts: CommandLine) => texts.map((text) => `<string>${Bun.escapeHTML(text)}</string>`).join("")
  return {
    path,
    definition: (searchPath) => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>${strings("theseus.daemon")}
<key>ProgramArguments</key><array>${strings(commandOf(site), "daemon", "run")}</array>
<key>EnvironmentVariables</key><dict><key>PATH</key>${strings(searchPath)}</dict>
<key>RunAtLoad</key><true/>
<key>KeepAlive</key><dict><key>Crashed</key><true/></dict>
</dict></plist>
`,
    probe: ["launchctl", "print", domain],
    isEnabled: ["launchctl", "print", `${domain}/theseus.daemon`],
    enable: [["launchctl", "bootstrap", domain, path]],
    disable: ["launchctl", "bootout", `${domain}/theseus.daemon`],
  }
}

/** Starts the daemon at login, where the machine has something to do that. */
export const serviceStep = Effect.fnUntraced(function* (site: Site): Effect.fn.Return<SetupStep, MissionsError> {
  const manager = site.platform === "darwin" ? launchd(site) : systemd(site)
  const { path } = manager
  const run = (command: CommandLine) => runProgram(site, command)
  const isEnabled = Effect.isSuccess(run(manager.isEnabled))

  // The definition holds the PATH of the first setup, and a later shell's other PATH does not make it out of date.
  const written = (yield* readClaims(site.home))[path]?.versions[0]?.inserted
  const [head = "", tail = ""] = manager.definition("SEARCH_PATH").split("SEARCH_PATH")
  const value = written?.startsWith(head) && written.endsWith(tail) ? written : manager.definition(site.env.PATH ?? "")
  const file = ownedEntry(site.home, { name: "service", path, slot: wholeFile, value, mode: 0o644 })

  const look = Effect.gen(function* (): Effect.fn.Return<Finding, MissionsError> {
    const found = yield* file.look
    if (found.state === "absent" && !(yield* Effect.isSuccess(run(manager.probe))))
      return {
        state: "unavailable",
        detail: "There is no systemd or launchd for this user, so hosts start the daemon on demand.",
      }
    return found.state === "present" && !(yield* isEnabled) ? { ...found, state: "stale" } : found
  })
  const disable = Effect.asVoid(Effect.when(run(manager.disable), isEnabled))
  // The next step would otherwise start a daemon of its own, ahead of the service's.
  const started = Effect.repeat(hasDaemon(site.home), {
    until: Boolean,
    schedule: Schedule.spaced("100 millis"),
    times: 100,
  })

  return {
    name: "service",
    look,
    apply: Effect.all([disable, stopDaemon(site.home), file.apply, Effect.forEach(manager.enable, run), started], {
      discard: true,
    }),
    undo: Effect.andThen(disable, file.undo),
  }
})

/** Gives its output, and fails with it if it does. */
export const runProgram = ({ env }: Site, command: CommandLine): Answer<string> =>
  Effect.tryPromise({
    try: async () => {
      const child = Bun.spawn([...command], { env, stdin: "ignore", stderr: "pipe", timeout: 60_000 })
      const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
      if (code !== 0) throw new Error(stderr.trim() || `exit code ${code}`)
      return stdout.trim()
    },
    catch: (cause) =>
      refuse("system", `\`${command.join(" ")}\` failed: ${cause instanceof Error ? cause.message : cause}`),
  })
