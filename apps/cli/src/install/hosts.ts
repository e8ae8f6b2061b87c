import { existsSync } from "node:fs"
import { join } from "node:path"
import { urlOf } from "../../../daemon/src/lifecycle.js"
import type { HostName } from "./choices.js"
import { ownedEntry } from "./owned-entry.js"
import type { SetupStep } from "./plan.js"
import { commandOf, quoted, type Site } from "./site.js"
import { jsonServers, type Slot, tomlServers } from "./slots.js"

/** All that is particular to one host. */
interface Host {
  readonly program: string
  readonly slot: Slot
  readonly userFile: (site: Site) => string
  readonly projectFile: string
  /** The token stays out of the file: the host runs `helper` for it. */
  readonly entry: (url: string, helper: string) => unknown
}

const hosts: Record<HostName, Host> = {
  "claude-code": {
    program: "claude",
    slot: jsonServers,
    userFile: ({ env, userHome }) => join(env.CLAUDE_CONFIG_DIR || userHome, ".claude.json"),
    projectFile: ".mcp.json",
    entry: (url, headersHelper) => ({ type: "http", url, headersHelper }),
  },
  codex: {
    program: "codex",
    slot: tomlServers,
    userFile: ({ env, userHome }) => join(env.CODEX_HOME || join(userHome, ".codex"), "config.toml"),
    projectFile: ".codex/config.toml",
    entry: (url, http_headers_helper) => ({ url, http_headers_helper }),
  },
}

/** By its program or its configuration. The program is never run. */
export const isInstalled = (site: Site, name: HostName): boolean =>
  Bun.which(hosts[name].program, { PATH: site.env.PATH ?? "" }) !== null || existsSync(hosts[name].userFile(site))

/** The host's file for the user, or for the project in `folder`. */
export const hostFile = (site: Site, name: HostName, folder?: string): string =>
  folder === undefined ? hosts[name].userFile(site) : join(folder, hosts[name].projectFile)

export const hostStep = (site: Site, name: HostName, path: string): SetupStep => {
  const { slot, entry } = hosts[name]
  const value = entry(`${urlOf(site)}/mcp`, `${quoted(commandOf(site))} token header --start`)
  return ownedEntry(site.home, { name, path, slot, value })
}
