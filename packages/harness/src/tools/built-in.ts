import { Schema } from "effect"
import type { Tool } from "theseus-missions"
import type { System } from "../machine.js"
import type { Workspace } from "../workspace/workspace.js"

export type BuiltIn = Tool<unknown, unknown, unknown, System | Workspace>

/** In bytes, for what any one call shows the model. */
export const outputLimit = 30_000

export const PathInput: Schema.String = Schema.String.annotate({ description: "Relative to the working folder" })
