import { Database } from "bun:sqlite"
import { join } from "node:path"
import { git, makeRepo, openMissions, shell } from "../../../test/world.js"
import { preserved } from "./user-repository.js"

/** A mission whose agent ran `command`, with the operations of `Missions` bound to it. Use it with `await using`. */
export const endedMission = async (command, { repo = makeRepo({ a: "0" }), says = "Done.", ...request } = {}) => {
  const missions = openMissions([shell(command), { text: says }])
  const mission = await missions.dispatch({ repo, attempts: 1, ...preserved, ...request })
  const bound = (name) => (options?) => missions.use((m) => m[name](mission.id, options))
  return {
    ...missions,
    ...mission,
    ...Object.fromEntries(["apply", "verify", "discard", "report", "export", "log"].map((name) => [name, bound(name)])),
    diff: async () => Buffer.from(await bound("diff")()).toString(),
    gc: () => missions.use((m) => m.gc),
    folder: join(missions.env.THESEUS_HOME, "missions", mission.id),
  }
}

/** Deletes the mission's branch, and its objects with it. */
export const loseBranch = ({ repo, branch }) => {
  git(repo, "branch", "--delete", "--force", branch)
  git(repo, "gc", "--prune=now")
}

/** Replaces text in the events of one type. With `rehash` the chain is made whole again, as a forger would. */
export const alterLog = ({ env, id }, altered, from, to, { rehash = false } = {}) => {
  using db = new Database(join(env.THESEUS_HOME, "theseus.db"))
  db.run("UPDATE events SET data = replace(data, ?, ?) WHERE type = ?", [from, to, altered])
  let hash = ""
  for (const { seq, at, thread, type, data } of rehash ? db.query("SELECT * FROM events ORDER BY seq").all() : []) {
    const event = JSON.stringify({ missionId: id, seq, at, thread, type, data: JSON.parse(data) })
    hash = Bun.SHA256.hash(hash + event, "hex")
    db.run("UPDATE events SET hash = ? WHERE seq = ?", [hash, seq])
  }
}
