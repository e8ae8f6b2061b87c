import { execFileSync } from "node:child_process"
import { git, hasSandbox, openMissions, scratchEnv } from "../../../test/world.js"

/** With the sandbox where there is one, and without. */
export const sandboxes = hasSandbox ? ["required", "off"] : ["off"]

/** Each sandbox that can run here, with the variables that choose it. */
export const adapters = [
  ...(hasSandbox && process.platform === "linux" ? [["bubblewrap", {}]] : []),
  ...(hasSandbox ? [["sandbox-runtime", { THESEUS_SANDBOX: "runtime" }]] : []),
]

/** Those, and none. */
export const everyWay = [...adapters, ["off", {}]].map(([name, env]) => [
  name,
  { sandbox: name === "off" ? "off" : "required" },
  env,
])

/**
 * Runs a mission whose agent makes these calls in one reply. Gives what it was told of each, with "ERROR " before a
 * failure, and the bytes and modes of the delivered files.
 */
export const play = async (request, replies, env = scratchEnv()) => {
  await using missions = openMissions([{ calls: replies.flatMap(({ calls }) => calls) }], env)
  const mission = await missions.dispatch({ attempts: 1, ...request })
  const tree = mission.commit ?? mission.base
  const events = await missions.use((service) => service.log(mission.id))
  const results = new Map(events.filter(({ type }) => type === "tool.result").map(({ data }) => [data.id, data]))
  const { calls } = events.find(({ type }) => type === "model.reply").data
  return {
    mission,
    told: calls.map(({ id }) => results.get(id)).map((result) => `${result?.isError ? "ERROR " : ""}${result?.text}`),
    bytes: (path) => execFileSync("git", ["cat-file", "blob", `${tree}:${path}`], { cwd: request.repo }),
    mode: (path) => git(request.repo, "ls-tree", "--format=%(objectmode)", tree, path),
  }
}
