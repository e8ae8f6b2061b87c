import { Config, Effect, Redacted, Schema } from "effect"

/** The model cannot be used as configured. The message names the cause and the remedy. */
export class ModelConfigError extends Schema.TaggedError<ModelConfigError>()("ModelConfigError", {
  message: Schema.String,
}) {}

export interface EndpointOptions {
  readonly apiKey?: string | Redacted.Redacted<string> | undefined
  readonly baseUrl?: string | undefined
}

/** Where a service's address and key come from when the options leave them out. */
export interface EndpointDefaults {
  readonly keyVariable: string
  readonly keyRequired: boolean
  readonly urlVariable: string
  readonly url?: string
}

export interface Endpoint {
  readonly url: URL
  readonly key: Redacted.Redacted<string> | undefined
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
) => Effect.Effect<Endpoint, ModelConfigError> = Effect.fnUntraced(function* (model, { apiKey, baseUrl }, defaults) {
  const givenKey = (Redacted.isRedacted(apiKey) ? Redacted.value(apiKey) : apiKey)?.trim()
  const keySource = givenKey ? "the apiKey option" : defaults.keyVariable
  const key = givenKey || (yield* readVariable(defaults.keyVariable))
  if (key === undefined && defaults.keyRequired) return yield* refuse(`${model} needs an API key. Set ${keySource}.`)
  if (key !== undefined && /[^ -~]/.test(key)) {
    return yield* refuse(`The key in ${keySource} holds a line break or a character outside ASCII. Copy it again.`)
  }

  const urlSource = baseUrl ? "the baseUrl option" : defaults.urlVariable
  const address = baseUrl || ((yield* readVariable(defaults.urlVariable)) ?? defaults.url)
  const remedy = `Set ${urlSource} to a URL such as ${defaults.url ?? "http://127.0.0.1:8080/v1"}.`
  if (address === undefined) return yield* refuse(`${model} needs the address of its server. ${remedy}`)
  // A bad value is never quoted, since it may be a key in the wrong variable.
  const url = URL.canParse(address) ? new URL(address) : undefined
  if (url === undefined || !["http:", "https:"].includes(url.protocol)) {
    return yield* refuse(`The address for ${model} is not an http or https URL. ${remedy}`)
  }
  if (url.username !== "" || url.password !== "") {
    return yield* refuse(`The URL in ${urlSource} holds a login. Remove it, and put the key in ${keySource}.`)
  }

  return { url, urlSource, key: key === undefined ? undefined : Redacted.make(key), keySource }
})

const refuse = (message: string): ModelConfigError => new ModelConfigError({ message })
