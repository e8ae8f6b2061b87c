import { ConfigProvider, Context, Effect, Layer, Predicate, Record, type Scope } from "effect"
import { defaultModelRef, modelFromRef } from "theseus-missions/models"
import { LLMProvider, messageOf } from "#core"
import type { Options } from "#schemas"
import { Machine } from "#workspace"
import { MissionsError, type TaskGen } from "../errors.js"
import { Extensions } from "../extensions.js"
import { keysFile, userDefaults } from "../option-files.js"
import { hostProvider, installedHosts } from "./hosts/index.js"

/** Builds the provider for a reference, or for the first key that is set. It calls no model. */
export const chooseModel = Effect.fnUntraced(function* (asked: string | undefined): TaskGen<LLMProvider, Scope.Scope> {
  const injected = (yield* Extensions).model
  const fromEnv = ConfigProvider.fromEnvRecord((yield* Machine).env)
  const variables = Effect.provideService(
    ConfigProvider.ConfigProvider,
    ConfigProvider.orElse(fromEnv, yield* keysFile("model")),
  )
  const ref = asked ?? (yield* variables(defaultModelRef))
  const host = !injected && ref !== undefined && (yield* hostProvider(ref))
  if (host) return host
  const layer =
    injected ?? (ref === undefined ? undefined : modelFromRef(ref, { headers: headersFor(yield* userDefaults) }))
  if (!layer) {
    const remedy = "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model, such as --model ollama/qwen3."
    const logins = installedHosts((yield* Machine).env).map(
      ({ name, title }) => ` ${title} is installed: with --model ${name} it does the work, under its own login.`,
    )
    return yield* new MissionsError({
      kind: "no-model",
      message: `No model is configured.${logins.join("")} ${remedy}`,
      lacks: "variable",
    })
  }
  return yield* variables(Layer.build(layer)).pipe(
    Effect.map(Context.get(LLMProvider)),
    Effect.mapError((error) => {
      const lacks = Predicate.hasProperty(error, "unset") && error.unset ? "variable" : undefined
      return new MissionsError({ kind: "model", message: messageOf(error), lacks })
    }),
  )
})

/** A mission may use several services, so each gets only what is written under its own address. */
const headersFor =
  ({ "model-headers": entries = {} }: Options) =>
  ({ origin, pathname }: URL): Record<string, string> => {
    const own = Object.entries(entries).filter(([address]) =>
      `${origin}${pathname}/`.startsWith(new URL(address).href.replace(/\/?$/, "/")),
    )
    return Object.assign({}, ...own.map(([, headers]) => Record.map(headers, String)))
  }
