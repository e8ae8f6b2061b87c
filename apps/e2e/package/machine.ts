import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { git, makeRepo, scratchEnv, trust } from "../../../test/world.js"

export const checkout = join(import.meta.dir, "../../..")

/** What a clone of this checkout would hold if everything were committed: no node_modules and no dist. */
export const freshClone = () => {
  const clone = scratch()
  for (const file of git(checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")) {
    if (file !== "" && existsSync(join(checkout, file))) cpSync(join(checkout, file), join(clone, file))
  }
  return makeRepo({}, clone)
}

/** A user's environment, with the programs on this machine's PATH but for Bun, the project's own and those named. */
export const userWithout = (...programs) => {
  const PATH = scratch()
  const seen = new Set(["bun", "bunx", ...programs])
  const folders = process.env.PATH.split(":").filter((folder) => !/node_modules|bun-node/.test(folder))
  for (const folder of folders.filter(existsSync)) {
    for (const name of readdirSync(folder).filter((name) => !seen.has(name))) {
      seen.add(name)
      symlinkSync(join(folder, name), join(PATH, name))
    }
  }
  return scratchEnv({
    ...trust,
    PATH,
    TMPDIR: scratch(),
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
    npm_config_fund: "false",
  })
}

/** Gives a command's output, or throws it if the command fails. */
export const run = async (command, cwd, env) => {
  const child = Bun.spawn(command, { cwd, env, stdin: "ignore", stderr: "pipe" })
  const [code, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()])
  if (code !== 0) throw new Error(`${command.join(" ")} exited ${code}\n${stdout}${stderr}`)
  return { stdout, stderr }
}

/** Installs hold too many files to leave them all for the end of the run. */
export const remove = (...folders) => run(["rm", "-rf", ...folders], checkout, process.env)
