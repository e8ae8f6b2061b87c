// Everything that a program can be written against, as one fact a line. `bun run surface` adds the new ones to the record.
import { readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import manifest from "../../../package.json" with { type: "json" }
import { writeFiles } from "../../../test/scratch.js"
import { call, cli, write } from "../../../test/world.js"
import { schemas } from "../../daemon/scripts/schemas.js"
import { userWithout } from "../package/machine.js"
import { freePort } from "../port.js"
import { station } from "../reliability/station.js"

const root = join(import.meta.dir, "../../..")

/** The members of an interface, with those that it inherits whole. Biome keeps the form regular. */
const membersOf = (file, name) => {
  const source = readFileSync(file, "utf8")
  const [, heading, body] = new RegExp(`^(?:export )?interface ${name}\\b(.*?)\\{$(.*?)^\\}`, "ms").exec(source) ?? []
  if (body === undefined) {
    const [, from] = new RegExp(`^import [^"]*\\b${name}\\b[^"]*"(\\.[^"]*)\\.js"`, "m").exec(source) ?? []
    return from ? membersOf(join(dirname(file), `${from}.ts`), name) : []
  }
  const parents = /extends (.*)/s.exec(heading.replace(/<.*>(?=\s+extends)|<[^<>]*>/gs, ""))?.[1].match(/\w+/g) ?? []
  const own = [...body.matchAll(/^ {2}(?:readonly )?((?:"[\w.]+"|\w+)\??)[(:<]/gm)].map(([, key]) => key)
  return [...own, ...parents.flatMap((parent) => membersOf(file, parent))]
}

/** Each name that a module exports, with the members of those that are interfaces. */
const exportsOf = (file) => {
  const source = readFileSync(file, "utf8")
  const declared = [...source.matchAll(/^export (?:const|function|class|type|interface) (\w+)/gm)].map(
    ([, name]) => name,
  )
  const members = declared.flatMap((name) => membersOf(file, name).map((key) => `${name}.${key}`))
  const passedOn = [...source.matchAll(/^export (?:type )?(\*|\{[^}]*\}) from "(.*)\.js"/gm)].flatMap(
    ([, list, from]) => {
      const theirs = exportsOf(join(dirname(file), `${from}.ts`))
      const names = list.match(/\w+(?=\s*[,}])/g)
      return names ? [...names, ...theirs.filter((fact) => names.includes(fact.split(".")[0]))] : theirs
    },
  )
  return [...declared, ...members, ...passedOn]
}

export const library = () =>
  Object.entries(manifest.exports).flatMap(([subpath, { bun }]) =>
    bun ? exportsOf(join(root, bun)).map((name) => `export ${join(manifest.name, subpath)} ${name}`) : [],
  )

/** The variables that the source reads and the manual names. */
const variables = () => {
  const namedIn = (pattern) =>
    new Set(
      [...new Bun.Glob(pattern).scanSync(root)]
        .filter((file) => !file.includes(".test."))
        .flatMap(
          (file) => readFileSync(join(root, file), "utf8").match(/\b(THESEUS|ANTHROPIC|OPENAI|OTEL)_\w+/g) ?? [],
        ),
    )
  return [...namedIn("{packages,apps}/*/src/**/*.ts").intersection(namedIn("docs/*.md"))].map(
    (name) => `variable ${name}`,
  )
}

/** Every place in a JSON Schema, with its type or value. */
const placesIn = (schema, document, at, seen = []) => {
  if (schema.$ref) {
    const target = schema.$ref
      .split("/")
      .slice(1)
      .reduce((node, key) => node[key], document)
    return seen.includes(target) ? [] : placesIn(target, document, at, [...seen, target])
  }
  const within = (inner, suffix) => placesIn(inner, document, at + suffix, seen)
  const required = (key) => (schema.required?.includes(key) ? "" : "?")
  return [
    ...(schema.enum?.map((value) => JSON.stringify(value)) ?? [schema.type ?? []].flat()).map(
      (kind) => `${at}: ${kind}`,
    ),
    ...[schema.anyOf, schema.oneOf].flatMap((options) => options?.flatMap((option) => within(option, "")) ?? []),
    ...(schema.items ? within(schema.items, "[]") : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) => within(field, `.${key}${required(key)}`)),
  ]
}

const published = () => {
  const { "openapi.json": api, "mcp-tools.json": mcp, ...documents } = JSON.parse(JSON.stringify(schemas))
  // A mission is spelled out once, under `json`.
  api.components.schemas.Mission = { type: "Mission" }
  const content = ({ content = {} } = {}, at) =>
    Object.values(content).flatMap(({ schema = {} }) => placesIn(schema, api, at))
  return [
    ...Object.entries(documents).flatMap(([name, schema]) =>
      placesIn(schema, schema, `json ${name.replace(".json", "")}`),
    ),
    ...mcp.tools.flatMap(({ name, inputSchema, outputSchema }) => [
      ...placesIn(inputSchema, inputSchema, `mcp ${name} in`),
      ...Object.keys(outputSchema.properties).map((key) => `mcp ${name} out.${key}`),
    ]),
    ...Object.entries(api.paths).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, { parameters = [], requestBody, responses }]) => {
        const at = `http ${method.toUpperCase()} ${path}`
        return [
          ...parameters.map((parameter) => `${at} ${parameter.in} ${parameter.name}${parameter.required ? "" : "?"}`),
          ...content(requestBody, `${at} body`),
          ...Object.entries(responses).flatMap(([status, reply]) =>
            status < 300 ? [`${at} ${status}`, ...content(reply, `${at} ${status}`)] : [],
          ),
        ]
      }),
    ),
  ]
}

const flags = async (env) => {
  const { stdout } = await cli(["--completions", "fish"], env)
  return [
    ...stdout.matchAll(/ -n '([^']*)'(?: -f)? (?:-l (?!no-|help|json|version|completions)([\w-]+)|-a '(\w+)')/g),
  ].map(([, when, flag, command]) => {
    const path = [...when.matchAll(/(?<!not )__fish_seen_subcommand_from ([\w-]+)/g)].map(([, name]) => name)
    return ["command theseus", ...path, command ?? `--${flag}`].join(" ")
  })
}

const keysOf = (value, at) => {
  if (Array.isArray(value)) return value.flatMap((item) => keysOf(item, `${at}[]`))
  if (value?.criteria && value.usage) return [`${at}: Mission`]
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : []
  return entries.flatMap(([key, field]) => [`${at}.${key}`, ...(key === "data" ? [] : keysOf(field, `${at}.${key}`))])
}

/** What each command prints under --json, from running it. */
const outputs = async () => {
  const draft = { name: "kind", description: "Be kind.", body: "Always." }
  const script = [
    call("propose_rule", draft),
    call("propose_rule", { ...draft, name: "brief", description: "Say little.", body: "Mostly." }),
    write("a.txt", "fixed\n"),
  ]
  using s = station(script, {
    env: { PATH: userWithout("claude", "codex", "systemctl").PATH, THESEUS_PORT: `${freePort()}` },
  })
  writeFiles(s.repo, { ".theseus/rules/tidy.md": "---\ndescription: Tidy.\ncheck: exit 0\n---\nBe tidy.\n" })
  const facts = await flags(s.env)
  const record = async (name, ...args) => {
    const { stdout } = await cli([...name.split(" "), ...args, "--json"], s.env, s.repo)
    if (stdout.includes('"error"') !== (name === "steer")) throw new Error(`${name} printed ${stdout}`)
    const documents = /^(log|export)$/.test(name) ? stdout.trim().split("\n") : [stdout]
    facts.push(...documents.flatMap((text) => keysOf(JSON.parse(text), `prints ${name} `)))
  }
  await record("dispatch --dry-run", ...s.dispatchArgs().slice(1))
  await record("dispatch", ...s.dispatchArgs().slice(1))
  for (const { name, input_schema: input } of s.server.requests[0].body.tools)
    facts.push(...placesIn(input, input, `tool ${name}`))
  for (const name of [
    "show",
    "wait",
    "resume",
    "log",
    "export",
    "diff",
    "report",
    "verify",
    "apply",
    "discard",
    "steer",
  ])
    await record(name, s.id())
  for (const name of ["version", "list", "watch", "gc", "rules list", "rules drafts", "rules stats", "setup --dry-run"])
    await record(name)
  await record("rules accept", "kind")
  await record("rules reject", "brief")
  await record("compat", join(root, "apps/plugin/compatibility.yaml"))
  for (const name of [
    "daemon start",
    "daemon status",
    "doctor",
    "dashboard",
    "token header",
    "token rotate",
    "daemon stop",
  ])
    await record(name)
  return facts
}

export const surface = async () =>
  [...new Set([...library(), ...variables(), ...published(), ...(await outputs())])].sort()

const record = join(import.meta.dir, "surface.txt")

export const recorded = () => readFileSync(record, "utf8").split("\n").filter(Boolean)

if (import.meta.main)
  writeFileSync(record, `${[...new Set([...recorded(), ...(await surface())])].sort().join("\n")}\n`)
