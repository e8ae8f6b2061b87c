import { Context, type Layer } from "effect"
import type { Journal, LLMProvider, Tool } from "#core"
/** What a program has added through `missionsLayer`. */
export interface Extensions {
  /** Used for every mission, whatever model it names. */
  readonly model?: Layer.Layer<LLMProvider, unknown> | undefined
  /** More tools for the worker, and for the roles that name them. */
  readonly tools?: ReadonlyArray<Tool<unknown, unknown, unknown, Journal>> | undefined
}

export const Extensions: Context.Reference<Extensions> = Context.Reference("theseus/Extensions", {
  defaultValue: () => ({}),
})
