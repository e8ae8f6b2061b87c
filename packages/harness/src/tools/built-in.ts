import { Schema } from "effect"
import type { Tool } from "theseus-missions"
import type { System } from "../machine.js"
import type { Workspace } from "../workspace/workspace.js"

export type BuiltIn = Tool<unknown, unknown, unknown, System | Workspace>

/** In bytes, for what any one call shows the model. */
export const outputLimit = 30_000

/** Text that the system can take as a path or an argument. */
export const argument = (annotations: { readonly description?: string } = {}): Schema.String =>
  Schema.String.annotate(annotations).check(
    Schema.makeFilter((text) => !text.includes("\0") || "Leave out the NUL character"),
  )

export const PathInput: Schema.String = argument({ description: "Relative to the working folder" })
