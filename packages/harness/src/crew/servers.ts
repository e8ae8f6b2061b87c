import { homedir } from "node:os"
import { join } from "node:path"
import { Effect, FileSystem, Record, Result, type Scope } from "effect"
import { listTools, mcpTools, officialSdk, type RemoteServer, type RemoteTool } from "#mcp"
import type { Options, ServerEntry } from "#schemas"
import { listed } from "#wording"
import { commandEnvironment, Machine, type Repository, tagged, Workspace, workAt } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { userDefaults } from "../option-files.js"
import { CurrentSpec, type Offer, type Role } from "../spec.js"
import { readRoles, serverNamed } from "./roles.js"

/** Asks each of the user's servers what it offers, before the user walks away. A mission goes without one that is down. */
export const gatherOffers = Effect.fnUntraced(function* ({
  "mcp-servers": entries = {},
  "ask-before": guarded = [],
  repository,
}: Options & { readonly repository: Repository }): TaskGen<ReadonlyArray<Offer>> {
  const fs = yield* FileSystem.FileSystem
  // Mistyped, it would let every call through.
  const idle = guarded.find((name) => name.startsWith("mcp.") && !Object.hasOwn(entries, name.slice(4)))
  if (idle) return yield* mistaken(`--ask-before has ${idle}, and there is no such MCP server.`)

  const ask = Effect.fnUntraced(function* ([server, entry]: [string, ServerEntry]) {
    const remote = yield* serverOf(server, entry, yield* fs.makeTempDirectoryScoped())
    const listings = yield* Effect.result(listTools(remote))
    if (Result.isFailure(listings))
      return { offer: { server, tools: [], problem: listings.failure.message }, offered: [] }
    const tools = listings.success.map(({ name, description, inputSchema }) => ({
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

/** A report may be shown to others, so what the server said is left to the log. */
export const lackingServers = (offers: ReadonlyArray<Offer>): ReadonlyArray<string> =>
  offers.flatMap(({ server, problem }) =>
    problem ? [`The agent went without the MCP server ${server}, which did not answer. The log says why.`] : [],
  )

/** For a person: the tools that roles go without, since the user has not named their servers. */
export const lackingTools = Effect.fnUntraced(function* (roles: ReadonlyArray<Role>): TaskGen<ReadonlyArray<string>> {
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
export const serverTools = Effect.fnUntraced(function* (): TaskGen<
  ReadonlyArray<RemoteTool>,
  CurrentSpec | Workspace | Scope.Scope
> {
  const [spec, { directory }] = [yield* CurrentSpec, yield* Workspace]
  const toolsOf = Effect.fnUntraced(function* ({ server, tools }: Offer) {
    const entry = (yield* userDefaults)["mcp-servers"]?.[server]
    if (!entry) return yield* refuse("config", `The MCP server ${server} is not in this machine's config.yaml.`)
    return yield* Effect.orDie(mcpTools(yield* serverOf(server, entry, workAt(directory).path, directory), tools))
  })
  return (yield* Effect.provide(
    Effect.forEach(
      spec.offers.filter(({ tools }) => tools.length > 0),
      toolsOf,
    ),
    officialSdk,
  )).flat()
})

const serverOf = Effect.fnUntraced(function* (
  name: string,
  entry: ServerEntry,
  workspace: string,
  mission = workspace,
): TaskGen<RemoteServer> {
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
