import { Effect, Schema, type Scope } from "effect"
import { type Dispatch, defineTool, LLMProvider, runDispatch, type Tool } from "#core"
import type { Task } from "../errors.js"
import type { InMission, Role } from "../spec.js"
import { failure, ToolFailure } from "../tools/tool-failure.js"
import { chooseModel } from "./choose-model.js"

export type CrewTool = Tool<unknown, unknown, unknown, InMission>

export interface Crew {
  readonly roles: ReadonlyArray<Role>
  /** Makes a dispatch on the mission's terms, so that a delegate is held to all that its parent is. */
  readonly equip: (prompt: string, tools: ReadonlyArray<CrewTool>) => Dispatch<string, InMission>
}

/** A delegate's own delegates have none. */
const deepest = 2

/** A tool for each of the `wanted` roles. A delegate gets the tools that its role names and its parent has. */
export const delegates = (
  crew: Crew,
  parentTools: ReadonlyArray<CrewTool>,
  wanted: ReadonlyArray<Role> = crew.roles,
  depth = 1,
): ReadonlyArray<CrewTool> =>
  wanted.map((role) => {
    const named = ({ name }: { readonly name: string }) => role.tools.includes(name)
    const own = parentTools.filter(named)
    const tools = [...own, ...(depth < deepest ? delegates(crew, own, crew.roles.filter(named), depth + 1) : [])]
    const model: Task<LLMProvider, LLMProvider | Scope.Scope> =
      role.model === null ? LLMProvider : chooseModel(role.model)
    const child = crew.equip(`${role.prompt}\n\n${standing}`, tools)

    return defineTool({
      name: role.name,
      description: `Hand a subtask to a separate agent, and get its answer. ${role.description}`,
      input: Schema.Struct({
        task: Schema.NonEmptyString.annotate({
          description: "All that it needs: it sees nothing of your conversation",
        }),
      }),
      failure: ToolFailure,
      meta: { mutation: tools.every(({ meta }) => meta.mutation === "readonly") ? "readonly" : "write" },
      execute: ({ task }) =>
        runDispatch(child, task).pipe(
          Effect.provideServiceEffect(LLMProvider, model),
          Effect.scoped,
          // What stops only the delegate is for its parent to deal with. A budget, a cancel or a wait is the mission's.
          Effect.mapError((error) =>
            error._tag === "DispatchParked" || (error._tag === "DispatchStopped" && !isOwnFault(error.kind))
              ? error
              : failure(`${role.name} did not finish: ${error.message}`),
          ),
        ),
    })
  })

const isOwnFault = (kind: string): boolean => kind === "model" || kind === "blocked"

const standing =
  "You work for another agent, on its copy of a git repository. When you have finished, answer with no tool call. It sees only that answer."
