// All that reaches a model or leaves the machine passes a gate: each request of a worker, a delegate or a judge, each
// reply to an MCP host, and the report. A holdout's output is only ever kept as the `detail` of its criterion.

import { join } from "node:path"
import { parseEnv } from "node:util"
import { Effect, FileSystem, RegExp as Patterns, Predicate, Record } from "effect"
import type { Dispatch, Message } from "#core"
import {
  credentialsIn,
  credentialsInFile,
  type Git,
  isKeyShaped,
  isNamedAsSecret,
  line,
  Machine,
  userGit,
  Workspace,
} from "#workspace"
import type { Task, TaskGen } from "./errors.js"
import { gatewayVariables, userDefaults } from "./option-files.js"
import { CurrentSpec, type Plan } from "./spec.js"

/** Gives the same JSON, with each holdout unnamed and without its output, and each secret masked. */
export type Gate = <A>(value: A) => A

/** What to put in place of each text that must not get out. */
type Masks = ReadonlyMap<string, string>

export const gateFor = Effect.fnUntraced(function* (plan?: Plan): TaskGen<Gate> {
  const mask = masking(
    new Map([...(yield* secretMasks(plan, userGit(plan?.root ?? "/"), "HEAD")), ...holdoutMasks(plan)]),
  )
  const pass = (value: unknown): unknown => {
    if (Predicate.isString(value)) return mask(value)
    if (Array.isArray(value)) return value.map(pass)
    if (!Predicate.isObject(value)) return value
    if (value.kind !== "holdout") return Record.map(value as Record<string, unknown>, pass)
    return { ...value, name: holdoutName(plan?.holdout.indexOf(String(value.name)) ?? 0), detail: "" }
  }
  return pass as Gate
})

const holdoutName = (index: number) => `holdout ${index + 1}`

/** One that the goal or a check spells out is no secret, and masking it there would say what it is. */
const holdoutMasks = (plan: Plan | undefined): Masks => {
  const isKnown = (text: string) => [plan?.goal, ...(plan?.check ?? [])].some((shown) => shown?.match(wholly([text])))
  const masks = plan?.holdout.flatMap((command, index) =>
    [command, ...(plan.holdoutFiles[index] ?? [])].map((text) => [text, holdoutName(index)] as const),
  )
  const others = [...(plan?.unseen?.holdout ?? []), ...(plan?.unseen?.files ?? [])].map(
    (text) => [text, "a holdout"] as const,
  )
  return new Map([...others, ...(masks ?? [])].filter(([text]) => !isKnown(text)))
}

/** The credentials that this machine is known to hold: in variables, in THESEUS_HOME, and beside the repository's files. */
const secretMasks = Effect.fnUntraced(function* (plan: Plan | undefined, git: Git, commit: string): TaskGen<Masks> {
  const fs = yield* FileSystem.FileSystem
  const { home, env } = yield* Machine
  const beside = plan
    ? [...plan.copied, ...(plan.withheld ?? []), ...plan.leftBehind.filter(isNamedAsSecret)].map((path) =>
        join(plan.root, path),
      )
    : []
  const inFolder = (path: string) =>
    Effect.match(fs.readDirectory(path, { recursive: true }), {
      onSuccess: (names) => names.filter(isNamedAsSecret).map((name) => join(path, name)),
      onFailure: () => [path],
    })
  const files = [join(home, "keys.env"), join(home, "token"), ...(yield* Effect.forEach(beside, inFolder)).flat()]
  const read = (path: string) =>
    fs.stat(path).pipe(
      Effect.filterOrFail(({ type, size }) => type === "File" && Number(size) <= 2 ** 16),
      Effect.andThen(fs.readFileString(path)),
      Effect.orElseSucceed(() => ""),
    )
  const config = yield* Effect.orElseSucceed(userDefaults, () => undefined)
  const servers = Object.values(config?.["mcp-servers"] ?? {})
  const gateways = Object.values(config?.["model-headers"] ?? {}).map((headers) => Record.map(headers, String))
  const variables = [
    env,
    ...gateways,
    ...servers.map((server) => ("url" in server ? server.headers : server.env) ?? {}),
  ]
  const named = yield* gatewayVariables
  const inKeysFile = parseEnv(yield* read(join(home, "keys.env")))
  const secrets = [
    ...named.flatMap((name) => (env[name] ?? inKeysFile[name])?.match(/\S{8,}/g) ?? []),
    ...credentialsIn(variables.flatMap((record) => Object.entries(record))),
    ...(yield* Effect.forEach(files, read)).flatMap(credentialsInFile),
  ]
  // What the goal, the path or a tracked file holds is no secret, and an agent would write the mask back in its place.
  const doubtful = plan ? secrets.filter((secret) => !isKeyShaped(secret)) : []
  const search = git(["grep", "-I", "-h", "-o", "-F", "-f", "-", commit], { input: doubtful.join("\n") })
  const tracked = doubtful.length > 0 ? yield* Effect.orElseSucceed(line(search), () => "") : ""
  const isKnown = (secret: string) =>
    doubtful.includes(secret) && [tracked, plan?.goal, plan?.root].some((text) => text?.includes(secret))
  return new Map(secrets.filter((secret) => !isKnown(secret)).map((secret) => [secret, "[secret]"]))
})

/** Longest first, since one may be the start of another. A short text is not found inside a word or a path. */
const wholly = (texts: ReadonlyArray<string>): RegExp => {
  const pattern = (text: string) =>
    text.length < 8 ? `(?<![\\w./-])${Patterns.escape(text)}(?![\\w/-]|\\.\\w)` : Patterns.escape(text)
  return new RegExp(
    texts
      .toSorted((a, b) => b.length - a.length)
      .map(pattern)
      .join("|") || "(?!)",
    "g",
  )
}

const masking = (masks: Masks): ((text: string) => string) => {
  const pattern = wholly([...masks.keys()])
  return (text) => text.replace(pattern, (found) => masks.get(found) ?? found)
}

type Gating = <A, R>(dispatch: Dispatch<A, R>) => Dispatch<A, R>

/** The spread that gates a dispatch's requests. What a tool found is the repository's own, so a holdout is not looked for in it. */
export const requestGate: Task<Gating, CurrentSpec | Workspace> = Effect.gen(function* () {
  const spec = yield* CurrentSpec
  const secrets = masking(yield* secretMasks(spec, (yield* Workspace).vault.git, spec.base))
  const holdouts = masking(holdoutMasks(spec))
  // A request repeats the last one's messages, so each is looked at once.
  const passed = new WeakMap<Message, Message>()
  const pass = (message: Message): Message => {
    if (message.role === "assistant") return message
    const gated = passed.get(message) ?? {
      ...message,
      text: secrets(message.role === "user" ? holdouts(message.text) : message.text),
    }
    passed.set(message, gated)
    return gated
  }
  return (dispatch) => ({
    ...dispatch,
    prepare: (history) =>
      Effect.map(dispatch.prepare(history), (request) => ({
        ...request,
        system: secrets(request.system),
        messages: request.messages.map(pass),
      })),
  })
})
