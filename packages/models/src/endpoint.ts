import { Config, Effect, Predicate, Redacted, Schema } from "effect"

/** The model cannot be used as configured. The message names the cause and the remedy. */
export class ModelConfigError extends Schema.TaggedError<ModelConfigError>()("ModelConfigError", {
  message: Schema.String,
  /** Set when all that is wrong is that a variable is not. */
  unset: Schema.optionalKey(Schema.Boolean),
}) {}

export interface EndpointOptions {
  readonly apiKey?: string | Redacted.Redacted<string> | undefined
  readonly baseUrl?: string | undefined
  /** For a gateway. A function is given the address in use. `${NAME}` in a value stands for that variable. */
  readonly headers?: HeaderValues | ((address: URL) => HeaderValues) | undefined
}

type HeaderValues = Readonly<Record<string, string>>

/** Where a service's address and key come from when the options leave them out. */
export interface EndpointDefaults {
  readonly keyVariable: string
  readonly keyRequired: boolean
  /** Where some gateways look for the key, in place of `Authorization`. */
  readonly gatewayKeyHeader?: string
  readonly urlVariable: string
  readonly url?: string
}

export interface Endpoint {
  readonly url: URL
  readonly key: Redacted.Redacted<string> | undefined
  readonly headers: Redacted.Redacted<HeaderValues>
  /** `false` for none, whatever the process's variables say. */
  readonly proxy: Proxy | false | undefined
  /** The variable or option that a message tells the user to fix. */
  readonly urlSource: string
  readonly keySource: string
}

/** A blank variable counts as unset. */
export const readVariable = (name: string): Effect.Effect<string | undefined, ModelConfigError> =>
  Config.String(name).pipe(
    Config.withDefault(""),
    Effect.map((value) => value.trim() || undefined),
    Effect.mapError(() => new ModelConfigError({ message: `${name} could not be read. Set it to a string.` })),
  )

export const resolveEndpoint: (
  model: string,
  options: EndpointOptions,
  defaults: EndpointDefaults,
) => Effect.Effect<Endpoint, ModelConfigError> = Effect.fnUntraced(function* (
  model,
  { apiKey, baseUrl, headers = {} },
  defaults,
) {
  const givenKey = (Redacted.isRedacted(apiKey) ? Redacted.value(apiKey) : apiKey)?.trim()
  const keySource = givenKey ? "the apiKey option" : defaults.keyVariable
  const key = givenKey || (yield* readVariable(defaults.keyVariable))
  if (key === undefined && defaults.keyRequired) return yield* unset(`${model} needs an API key. Set ${keySource}.`)
  if (key !== undefined && /[^ -~]/.test(key)) {
    return yield* refuse(`The key in ${keySource} holds a line break or a character outside ASCII. Copy it again.`)
  }

  const urlSource = baseUrl ? "the baseUrl option" : defaults.urlVariable
  const address = baseUrl || ((yield* readVariable(defaults.urlVariable)) ?? defaults.url)
  const remedy = `Set ${urlSource} to a URL such as ${defaults.url ?? "http://127.0.0.1:8080/v1"}.`
  if (address === undefined) return yield* unset(`${model} needs the address of its server. ${remedy}`)
  // A bad value is never quoted, since it may be a key in the wrong variable.
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (url === undefined || !["http:", "https:"].includes(url.protocol)) {
    return yield* refuse(`The address for ${model} is not an http or https URL. ${remedy}`)
  }
  if (url.username !== "" || url.password !== "") {
    return yield* refuse(`The URL in ${urlSource} holds a login. Remove it, and put the key in ${keySource}.`)
  }

  const { gatewayKeyHeader } = defaults
  const isGateway = url.origin !== URL.parse(defaults.url ?? "")?.origin
  return {
    url,
    urlSource,
    key: key === undefined ? undefined : Redacted.make(key),
    keySource,
    headers: Redacted.make({
      ...(key && gatewayKeyHeader && isGateway && { [gatewayKeyHeader]: key }),
      ...(yield* filledIn(Predicate.isFunction(headers) ? headers(url) : headers)),
    }),
    proxy: yield* proxyFor(url),
  }
})

const filledIn = Effect.fnUntraced(function* (headers: HeaderValues) {
  const filled: Record<string, string> = {}
  for (const [name, written] of Object.entries(headers)) {
    if (!/^[\w-]+$/.test(name)) return yield* refuse("A header's name may hold only letters, digits, - and _.")
    let value = written
    for (const [slot, variable = ""] of written.matchAll(/\$\{(\w+)\}/g)) {
      const found = yield* readVariable(variable)
      if (found === undefined) return yield* unset(`The header ${name} needs ${variable}, which is not set.`)
      value = value.replace(slot, () => found)
    }
    if (/[^ -~]/.test(value))
      return yield* refuse(`The header ${name} holds a line break or a character outside ASCII.`)
    filled[name.toLowerCase()] = value
  }
  return filled
})

interface Proxy {
  readonly url: URL
  readonly variable: string
}

const proxyFor = Effect.fnUntraced(function* ({ protocol, hostname, host }: URL) {
  if (/^(localhost|.+\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(hostname)) return false
  const exempt = (yield* readVariable("no_proxy")) ?? (yield* readVariable("NO_PROXY")) ?? ""
  const isExempt = (entry: string) =>
    entry === "*" || [hostname, host].some((name) => `.${name}`.endsWith(entry.replace(/^\*?\.?/, ".")))
  if (exempt.match(/[^\s,]+/g)?.some(isExempt)) return false
  const name = `${protocol.slice(0, -1)}_proxy`
  for (const variable of [name, name.toUpperCase()]) {
    const value = yield* readVariable(variable)
    const url = value && URL.parse(value.includes("://") ? value : `http://${value}`)
    if (url) return { url, variable }
  }
  return undefined
})

const refuse = (message: string): ModelConfigError => new ModelConfigError({ message })
const unset = (message: string): ModelConfigError => new ModelConfigError({ message, unset: true })
