import { homedir } from "node:os"
import { join } from "node:path"
import { Effect, FileSystem, Record, type Scope } from "effect"
import {
  listTools,
  mcpTools,
  officialSdk,
  type RemoteServer,
  type RemoteTool,
  type ToolListing,
} from "theseus-missions/mcp"
import { Machine, refuse, type Steps } from "../machine.js"
import type { Options, ServerEntry } from "../options.js"
import { userDefaults } from "../plan.js"
import { commandEnvironment } from "../workspace/environment.js"
import { tagged } from "../workspace/tag.js"
import { workAt } from "../workspace/work.js"
import { Workspace } from "../workspace/workspace.js"

/** A server's tools as they were when the mission opened. How to reach it may be secret, so that is not stored. */
export interface Offer {
  readonly server: string
  readonly tools: ReadonlyArray<ToolListing>
}

/** Asks each of the user's servers what it offers, so that one that is broken is found before the user walks away. */
export const gatherOffers = Effect.fnUntraced(function* ({
  "mcp-servers": entries = {},
}: Options): Steps<ReadonlyArray<Offer>> {
  const fs = yield* FileSystem.FileSystem
  const offer = Effect.fnUntraced(function* ([server, entry]: [string, ServerEntry]) {
    const tools = yield* listTools(yield* serverOf(server, entry, yield* fs.makeTempDirectoryScoped()))
    return { server, tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })) }
  }, Effect.scoped)
  return yield* Effect.forEach(Object.entries(entries), offer, { concurrency: 4 }).pipe(
    Effect.catchTag("McpUnavailable", ({ message }) => refuse("config", `${message} See mcp-servers in config.yaml.`)),
    Effect.provide(officialSdk),
  )
})

/** No server is started until one of its tools is called. */
export const serverTools = Effect.fnUntraced(function* (): Steps<ReadonlyArray<RemoteTool>, Workspace | Scope.Scope> {
  const { spec, directory } = yield* Workspace
  const toolsOf = Effect.fnUntraced(function* ({ server, tools }: Offer) {
    const entry = (yield* userDefaults)["mcp-servers"]?.[server]
    if (!entry) return yield* refuse("config", `The MCP server ${server} is not in this machine's config.yaml.`)
    return yield* Effect.orDie(mcpTools(yield* serverOf(server, entry, workAt(directory).path, directory), tools))
  })
  return (yield* Effect.provide(Effect.forEach(spec.offers, toolsOf), officialSdk)).flat()
})

const serverOf = Effect.fnUntraced(function* (
  name: string,
  entry: ServerEntry,
  workspace: string,
  mission = workspace,
): Steps<RemoteServer> {
  const { env } = yield* Machine
  const values: Record<string, string> = { ...env, workspace }
  const variable = /\$\{(\w+)\}/g
  const unset = [...JSON.stringify(entry).matchAll(variable)].find(([, key = ""]) => !Object.hasOwn(values, key))
  if (unset) return yield* refuse("config", `The MCP server ${name} needs ${unset[1]}, which is not set.`)
  const filled = (text: string) => text.replace(variable, (_, key: string) => values[key] ?? "")

  const terms = { name, readonly: entry.readonly, timeout: entry.timeout }
  if ("url" in entry) return { ...terms, url: filled(entry.url), headers: Record.map(entry.headers ?? {}, filled) }
  return {
    ...terms,
    command: filled(entry.command),
    args: (entry.args ?? []).map(filled),
    env: tagged({ ...commandEnvironment(env), ...Record.map(entry.env ?? {}, filled) }, join(mission, name)),
    // Not the clone, where `npx` would run what the agent had put there, outside the sandbox.
    cwd: env.HOME ?? homedir(),
  }
})
