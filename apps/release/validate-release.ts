import { existsSync, lstatSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import manifest from "../../package.json" with { type: "json" }
import { compare } from "../cli/src/install/compatibility.js"

const { name, version } = manifest

/** Why a plugin's folder is not fit to release with this pin. */
export const faultsOf = (plugin: string, pin: string): ReadonlyArray<string> => {
  const faults: Array<string> = []
  const isTarball = /^\/[\w@+./-]+$/.test(pin) && basename(pin) === `${name}-${version}.tgz` && existsSync(pin)
  if (pin !== `${name}@${version}` && !isTarball)
    faults.push(
      `the pin ${pin} is not exactly version ${version}, nor the absolute path, with no spaces, of its tarball`,
    )
  if (!compare(join(plugin, "compatibility.yaml")).compatible) faults.push(`compatibility.yaml leaves out ${version}`)

  for (const path of new Bun.Glob("**").scanSync({ cwd: plugin, dot: true, onlyFiles: false })) {
    const entry = lstatSync(join(plugin, path))
    if (basename(path) === "node_modules") faults.push(`${path} must not be shipped`)
    if (entry.isSymbolicLink()) faults.push(`${path} is a link, which may lead out of the plugin`)
    if (!entry.isFile()) continue

    const text = readFileSync(join(plugin, path), "utf8")
    if (basename(path) === "plugin.json" && JSON.parse(text).version !== version)
      faults.push(`${path} is not version ${version}`)
    if (/(^|[^.])\.\.\//.test(text)) faults.push(`${path} names a path out of the plugin`)
    const isSetup = path === "skills/setup/SKILL.md"
    const runs = text.match(/\b(npx|bunx) [-@\w][^`)\n]*/g)?.filter((run) => /theseus|@/.test(run)) ?? []
    if (isSetup && runs.length === 0) faults.push(`${path} does not run the pinned runtime`)
    for (const run of runs) {
      if (!isSetup) faults.push(`${path} runs npx, which only the setup skill may`)
      else if (!run.startsWith(`npx -y --package ${pin} theseus setup`))
        faults.push(`${path} runs "${run}", not the pin`)
    }
  }
  return faults
}
