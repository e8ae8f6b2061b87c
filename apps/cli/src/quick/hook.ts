// What the plugin's SessionStart hook has to say: one line, empty when all is well.
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import type { MissionView } from "#schemas"
import { compare } from "../install/compatibility.js"
import { home, reachDaemon } from "./daemon.js"

const command = join(home, "bin/theseus")

const repositoryOf = (folder: string): string | undefined =>
  existsSync(join(folder, ".git")) ? folder : folder === dirname(folder) ? undefined : repositoryOf(dirname(folder))

const missionsIn = async (repo: string | undefined): Promise<ReadonlyArray<MissionView>> => {
  const { get } = await reachDaemon()
  const page = repo && (await get(`/api/missions?repo=${encodeURIComponent(repo)}`).catch(() => undefined))
  return (page as { missions?: ReadonlyArray<MissionView> } | undefined)?.missions ?? []
}

const startDaemon = (error: Error): ReadonlyArray<MissionView> => {
  // One that hangs is running already. To end with no line is what makes the hook say that it did not answer.
  if (error.name === "TimeoutError") process.exit(1)
  Bun.spawn([command, "daemon", "start"], { detached: true, stdio: ["ignore", "ignore", "ignore"] }).unref()
  return []
}

const greeting = async (compatibility: string): Promise<string> => {
  const { compatible, message } = compare(compatibility)
  if (!compatible) return message
  if (!existsSync(command))
    return "Theseus is not set up. Use the Theseus plugin's setup skill, or run `theseus setup`."

  const missions = await missionsIn(repositoryOf(process.cwd())).catch(startDaemon)
  const waiting = missions.filter(({ status }) => status === "waiting" || status === "interrupted")
  const ended = missions.filter(({ endedAt }) => endedAt && Date.now() - Date.parse(endedAt) < 24 * 3600e3)
  // Ids and statuses only: this goes to a model, and a goal or a reason is somebody else's text.
  const named = [...waiting, ...ended].map(({ id, status }) => `${id} ${status}`)
  const more = named.length > 3 ? ` and ${named.length - 3} more` : ""
  return named.length === 0
    ? ""
    : `Theseus missions here: ${named.slice(0, 3).join(", ")}${more}. The status skill has the details.`
}

console.log(await greeting(process.argv[3] ?? ""))
