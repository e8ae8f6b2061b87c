import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join, relative } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { write } from "../../../test/world.js"
import { served } from "../daemon/served.js"
import { userWithout } from "../package/machine.js"

const { PATH } = userWithout("claude", "codex", "theseus", "systemctl", "launchctl")

/**
 * A user who has no host, service manager or `theseus` on PATH but the `programs` given, and whose model key is in
 * keys.env alone.
 */
export const newcomer = (programs = {}, script = [write("a.txt", "fixed\n")]) => {
  const s = served(script)
  const bin = scratch(programs)
  for (const name of Object.keys(programs)) chmodSync(join(bin, name), 0o755)
  const keys = Object.entries(s.server.env).map(([name, value]) => `${name}=${value}\n`)
  const home = writeFiles(s.env.THESEUS_HOME, { "keys.env": keys.join("") })
  chmodSync(join(home, "keys.env"), 0o600)
  for (const name of [...Object.keys(s.server.env), "THESEUS_MODEL"]) delete s.env[name]
  s.env.PATH = `${bin}:${PATH}`

  /** Each step's result, by its name. */
  const results = async (...args) => {
    const { json } = await s.run(...args)
    return Object.fromEntries(json.steps.map(({ step, result }) => [step, result]))
  }
  /** Every file in the user's home. */
  const files = () =>
    Object.fromEntries(
      readdirSync(s.env.HOME, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .map((path) => [relative(s.env.HOME, path), readFileSync(path, "latin1")]),
    )
  return { ...s, home, results, files, forgetHome: () => rmSync(home, { recursive: true }) }
}

/** Runs a plugin's hook as a host does. Gives the line that it says, or "". */
export const runHook = async (env, cwd, plugin = join(import.meta.dir, "../../plugin")) => {
  const hook = Bun.spawn(["bash", join(plugin, "hooks/session-start.sh")], { env, cwd, stderr: "pipe" })
  const [code, stdout, stderr] = await Promise.all([hook.exited, hook.stdout.text(), hook.stderr.text()])
  if (code !== 0 || stderr !== "") throw new Error(`The hook exited ${code}: ${stderr}`)
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext
}
