import { Schema } from "effect"
import type { Tool } from "#core"
import type { System, WorkingCopy, Workspace } from "#workspace"

export type ToolServices = System | Workspace | WorkingCopy

export type BuiltIn = Tool<unknown, unknown, unknown, ToolServices>

/** In bytes, for what any one call shows the model. */
export const outputLimit = 30_000

/** Text that the system can take as a path or an argument. */
export const argument = (annotations: { readonly description?: string } = {}): Schema.String =>
  Schema.String.annotate(annotations).check(
    Schema.makeFilter((text) => !text.includes("\0") || "Leave out the NUL character"),
  )

export const PathInput: Schema.String = argument({ description: "Relative to the working folder" })
