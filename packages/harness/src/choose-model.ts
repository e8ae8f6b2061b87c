import { join } from "node:path"
import { ConfigProvider, Context, Effect, FileSystem, Layer, type Scope } from "effect"
import { LLMProvider } from "theseus-missions"
import { defaultModelRef, modelFromRef } from "theseus-missions/models"
import { hostProvider, installedHosts } from "./crew/hosts/index.js"
import { Machine, refuse, type Steps } from "./machine.js"

/** Builds the provider for a reference, or for the first key that is set. It calls no model. */
export const chooseModel = Effect.fnUntraced(function* (
  asked: string | undefined,
  injected: Layer.Layer<LLMProvider, unknown> | undefined,
): Steps<LLMProvider, Scope.Scope> {
  const fromEnv = ConfigProvider.fromEnvRecord((yield* Machine).env)
  const variables = Effect.provideService(
    ConfigProvider.ConfigProvider,
    ConfigProvider.orElse(fromEnv, yield* keysFile()),
  )
  const ref = asked ?? (yield* variables(defaultModelRef))
  const host = !injected && ref !== undefined && (yield* hostProvider(ref))
  if (host) return host
  const layer = injected ?? (ref === undefined ? undefined : modelFromRef(ref))
  if (!layer) {
    const remedy = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model, such as --model ollama/qwen3."
    const logins = installedHosts((yield* Machine).env).map(
      ({ name, title }) => ` ${title} is installed: with --model ${name} it does the work, under its own login.`,
    )
    return yield* refuse("no-model", `No model is configured.${logins.join("")} ${remedy}`)
  }
  return yield* variables(Layer.build(layer)).pipe(
    Effect.map(Context.get(LLMProvider)),
    Effect.mapError((error) => refuse("model", error instanceof Error ? error.message : String(error))),
  )
})

/** For a daemon that no shell started. Read each time, and never put in any process's environment. */
const keysFile = Effect.fnUntraced(function* (): Steps<ConfigProvider.ConfigProvider> {
  const fs = yield* FileSystem.FileSystem
  const path = join((yield* Machine).home, "keys.env")
  if (!(yield* Effect.orElseSucceed(fs.exists(path), () => false))) return ConfigProvider.fromEnvRecord({})
  if (((yield* fs.stat(path)).mode & 0o077) !== 0)
    return yield* refuse("model", `Other users can read ${path}, so it is not used. Run \`chmod 600 ${path}\`.`)
  return ConfigProvider.fromDotEnvContents(yield* fs.readFileString(path))
})
