import { expect } from "bun:test"
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join, relative } from "node:path"
import { git, openMissions, scratchEnv, shell } from "../../../test/world.js"

/** Every byte and mode under `folder`, its git directory included, but for objects and Theseus's own branches. */
export const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((path) => !/\.git\/((objects|(logs\/)?refs\/heads\/theseus)\/|theseus\/apply\.lock$)/.test(path))
      .map((path) => {
        const info = lstatSync(path)
        const content = info.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, "latin1")
        return [relative(folder, path), `${info.mode.toString(8)} ${content}`]
      }),
  )

export const filesIn = (repo, commit) =>
  git(repo, "ls-tree", "-r", "-z", "--full-tree", "--name-only", commit).split("\0").slice(0, -1)

/** The least that ends `done`: a check that passes throughout. */
export const preserved = { check: ["true"], require: "preserved" }

/**
 * Runs a mission whose agent runs `command`, and expects the contents of `watched` to be as they were. `output` is
 * what the agent saw.
 */
export const runOn = async (repo, command, { watched = repo, env = scratchEnv(), ...request } = {}) => {
  const before = contentsOf(watched)
  await using missions = openMissions([shell(command)], env)
  const mission = await missions.dispatch({ repo, attempts: 1, ...preserved, ...request })
  expect(contentsOf(watched)).toEqual(before)
  return { ...mission, env, output: missions.requests.length > 1 ? missions.heard("tool")[0] : undefined }
}
