// A host waits for these entries at the start of every session, so nothing in this folder loads a library.
import { readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

export const home: string = process.env.THESEUS_HOME || join(homedir(), ".theseus")

const read = (name: string) => readFileSync(join(home, name), "utf8").trim()

export interface Daemon {
  readonly headers: Readonly<Record<string, string>>
  readonly get: (path: string) => Promise<unknown>
}

/** Rejects unless the daemon runs. After a crash its port may be a stranger's, who must not be sent the token. */
export const reachDaemon = async (): Promise<Daemon> => {
  const { pid, port } = JSON.parse(read("daemon.json"))
  const get = async (path: string, headers = {}) =>
    (
      await fetch(`http://127.0.0.1:${port}${path}`, { headers, proxy: false, signal: AbortSignal.timeout(2000) })
    ).json()
  if (((await get("/health")) as { pid?: number }).pid !== pid) throw new Error("That is not the daemon.")
  const headers = { Authorization: `Bearer ${read("token")}` }
  return { headers, get: (path) => get(path, headers) }
}
