import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { sandbox, write } from "../../../test/world.js"
import { control } from "./browser.js"

const limit = { error: { status: 429, message: "Limit reached", headers: { "retry-after": "3600" } } }

const script = (turn, { messages }) => {
  if (JSON.stringify(messages[0]).includes("Outrun the quota")) return limit
  return turn === 0 ? write("a.txt", "fixed\n") : { text: "Next", midway: "stall" }
}

const config = `sandbox: "${sandbox}"\nparallel: 1\nchallenge: false\n`

const files = Bun.resolveSync("@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.dir)

/** A daemon with one slot, and `ids` of missions that have really come to stand still, each for another reason. */
export const holdups = async () => {
  const s = await control(script, config)
  const configure = (more) => writeFiles(s.env.THESEUS_HOME, { "config.yaml": config + more })
  const isMidway = async (id) => (await s.api(`/${id}`)).usage.steps > 0
  await using host = await s.client(2, "http")
  const open = (goal) => host.call("open", { goal, repo: s.repo, check: ["grep -q fixed a.txt"] })

  const handedIn = await open("Mend the word, and hand it in")
  writeFiles(handedIn.workspace, { "a.txt": "fixed\n" })
  await host.call("submit", { id: handedIn.id, summary: "It says fixed." })
  const hosted = await open("Mend the word in the host's own session")
  const quota = await s.queue({ goal: "Outrun the quota" })
  await Promise.all([handedIn.id, hosted.id, quota].map(s.settled))

  const { child, ended } = s.dispatch()
  const newest = async () => (await s.api("")).missions[0].id
  await until(async () => isMidway(await newest()))
  const interrupted = await newest()
  child.kill("SIGKILL")
  await ended

  const running = await s.queue({ goal: "Hold the only slot" })
  await until(() => isMidway(running))
  const paused = await s.queue({ goal: "Stop for a while" })
  await s.api(`/${paused}/commands`, { type: "pause" })
  const queued = await s.queue({ goal: "Wait in line" })

  configure(`mcp-servers:\n  files: ${JSON.stringify({ command: process.execPath, args: [files, s.repo] })}`)
  const misconfigured = await s.queue({ goal: "Use a server that has gone" })
  configure("")
  await s.run("resume", misconfigured)

  return { ...s, ids: { handedIn: handedIn.id, hosted: hosted.id, quota, interrupted, paused, queued, misconfigured } }
}
