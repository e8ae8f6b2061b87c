import { Predicate, Result, Struct } from "effect"
import { Toml } from "effect/encoding"
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser"

/** Theseus's place in a file. Its entry only ever goes in as one inserted piece of text, so no other byte changes. */
export interface Slot {
  /** The entry, and all else that the file says. It fails for a file that cannot be understood. */
  read(text: string): Result.Result<{ readonly entry: unknown; readonly rest: unknown }, string>
  insertion(text: string, value: unknown): { readonly at: number; readonly inserted: string }
  /** For a file that has been formatted anew since `inserted` went in. */
  remove(text: string, inserted: string): string
}

export const wholeFile: Slot = {
  read: (text) => Result.succeed({ entry: text || undefined, rest: undefined }),
  insertion: (_, value) => ({ at: 0, inserted: String(value) }),
  remove: () => "",
}

const name = "theseus"

const split = (document: unknown, key: string): ReturnType<Slot["read"]> => {
  if (!Predicate.isObject(document)) return Result.fail("it is not an object")
  const servers = document[key] ?? {}
  if (!Predicate.isObject(servers)) return Result.fail(`its ${key} is not an object`)
  return Result.succeed({ entry: servers[name], rest: { ...document, [key]: Struct.omit(servers, [name]) } })
}

const withEndingsOf = (text: string, lines: string) => (text.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines)

/** A space stands in for a BOM, so that offsets hold. */
const treeOf = (text: string, errors: Array<ParseError> = []) =>
  parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true, allowEmptyContent: true })

/** `{ "mcpServers": { "theseus": … } }`, in JSON that may have comments. */
export const jsonServers: Slot = {
  read: (text) => {
    const errors: Array<ParseError> = []
    const tree = treeOf(text, errors)
    if (errors[0])
      return Result.fail(`it is not valid JSON (${printParseErrorCode(errors[0].error)} at offset ${errors[0].offset})`)
    return split(tree ? JSON.parse(JSON.stringify(getNodeValue(tree))) : {}, "mcpServers")
  },
  insertion: (text, value) => {
    const root = treeOf(text)
    const document = { mcpServers: { [name]: value } }
    if (!root) return { at: text.length, inserted: `${JSON.stringify(document, null, 2)}\n` }
    const servers = findNodeAtLocation(root, ["mcpServers"])
    const [parent, indent] = servers ? [servers, "  "] : [root, ""]
    const member = JSON.stringify(servers ? document.mcpServers : document, null, 2).slice(1, -2)
    const lines = `${member}${parent.children?.length ? "," : "\n"}`.replaceAll("\n", `\n${indent}`)
    return { at: parent.offset + 1, inserted: withEndingsOf(text, lines) }
  },
  remove: (text, inserted) => {
    const root = treeOf(text)
    const alone = root && findNodeAtLocation(root, ["mcpServers"])?.children?.length === 1
    const path = alone && inserted.includes('"mcpServers"') ? ["mcpServers"] : ["mcpServers", name]
    return applyEdits(text, modify(text.replace(/^\uFEFF/, " "), path, undefined, {}))
  },
}

/** `[mcp_servers.theseus]`, in TOML. Its values are strings, which TOML writes as JSON does. */
export const tomlServers: Slot = {
  read: (text) =>
    Result.flatMap(
      Result.mapError(Toml.parse(text.replace(/^\uFEFF/, "")), ({ message }) => `it is not valid TOML (${message})`),
      (document) => split(structuredClone(document), "mcp_servers"),
    ),
  insertion: (text, value) => {
    const keys = Object.entries(value as object).map(([key, field]) => `${key} = ${JSON.stringify(field)}\n`)
    return { at: text.length, inserted: withEndingsOf(text, `${text && "\n"}[mcp_servers.${name}]\n${keys.join("")}`) }
  },
  remove: (text) => text.replace(/^\[mcp_servers\.theseus\].*\r?\n(?:\w+ *=.*(?:\r?\n|$))*/m, ""),
}
