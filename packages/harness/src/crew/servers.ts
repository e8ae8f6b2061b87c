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
import type { ServerEntry } from "../options.js"
import { type Request, userDefaults } from "../plan.js"
import { listed } from "../text.js"
import { commandEnvironment } from "../workspace/environment.js"
import { tagged } from "../workspace/tag.js"
import { workAt } from "../workspace/work.js"
import { Workspace } from "../workspace/workspace.js"
import { type Role, readRoles, serverNamed } from "./roles.js"

/** A server's tools as they were when the mission opened. How to reach it may be secret, so that is not stored. */
export interface Offer {
  readonly server: string
  readonly tools: ReadonlyArray<ToolListing>
}

/** Asks each of the user's servers what it offers, so that one that is broken is found before the user walks away. */
export const gatherOffers = Effect.fnUntraced(function* ({
  "mcp-servers": entries = {},
  "ask-before": guarded = [],
  repository,
}: Request): Steps<ReadonlyArray<Offer>> {
  const fs = yield* FileSystem.FileSystem
  // Mistyped, it would let every call through.
  const idle = guarded.find((name) => name.startsWith("mcp.") && !Object.hasOwn(entries, name.slice(4)))
  if (idle) return yield* mistaken(`--ask-before has ${idle}, and there is no such MCP server.`)

  const ask = Effect.fnUntraced(function* ([server, entry]: [string, ServerEntry]) {
    const remote = yield* serverOf(server, entry, yield* fs.makeTempDirectoryScoped())
    const tools = (yield* listTools(remote)).map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema,
    }))
    const names = tools.map(({ name }) => name)
    const unknown =
      typeof entry.readonly === "object" ? entry.readonly.find((name) => !names.includes(name)) : undefined
    if (unknown !== undefined)
      return yield* mistaken(
        `The MCP server ${server} has no "${unknown}", which readonly names. It has ${listed(names, 50)}.`,
      )
    return { offer: { server, tools }, offered: (yield* mcpTools(remote, tools)).map(({ name }) => name) }
  }, Effect.scoped)
  const answers = yield* Effect.forEach(Object.entries(entries), ask, { concurrency: 4 }).pipe(
    Effect.catchTag("McpUnavailable", ({ message }) => mistaken(message)),
    Effect.provide(officialSdk),
  )
  // Only now can the tools that roles name of them be checked.
  if (answers.length > 0)
    yield* readRoles(
      repository,
      answers.flatMap(({ offered }) => offered),
    )
  return answers.map(({ offer }) => offer)
})

const mistaken = (problem: string) => refuse("config", `${problem} See mcp-servers in config.yaml.`)

/** For a person: the tools that roles go without, since the user has not named their servers. */
export const lackingTools = Effect.fnUntraced(function* (roles: ReadonlyArray<Role>): Steps<ReadonlyArray<string>> {
  if (!roles.some(({ tools }) => tools.some(serverNamed))) return []
  const provided = [undefined, ...Object.keys((yield* userDefaults)["mcp-servers"] ?? {})]
  return roles.flatMap(({ name, tools }) => {
    const lacking = tools.filter((tool) => !provided.includes(serverNamed(tool)))
    return lacking.length > 0
      ? [`The role ${name} goes without ${listed(lacking)}: mcp-servers has no such server.`]
      : []
  })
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
