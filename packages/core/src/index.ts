export { Capsule, type CapsuleDef, type CapsuleError, CapsuleUnavailable, defineCapsule } from "./capsule.js"
export { Command } from "./commands.js"
export { createTheseus, type Theseus } from "./create-theseus.js"
export { type Dispatch, defineDispatch, type Engine } from "./dispatch.js"
export type { CapsuleEvent } from "./events.js"
export { DispatchParked, DispatchStopped, type Halt } from "./halt.js"
export { Journal } from "./journal.js"
export { withAttempts } from "./layers/attempts.js"
export { withContextLimit } from "./layers/context.js"
export { askPerson, withApproval } from "./layers/person.js"
export { withRepeatLimit } from "./layers/repeats.js"
export {
  LLMProvider,
  ModelOverflow,
  ModelRejected,
  type ModelRequest,
  ModelUnavailable,
  type Reply,
} from "./llm-provider.js"
export { inMemory } from "./memory.js"
export { defineMission, type Mission } from "./mission.js"
export { type MissionResult, readMission } from "./mission-result.js"
export { runDispatch } from "./run-dispatch.js"
export { MissionMismatch, queueMission, runMission } from "./run-mission.js"
export { defineRuntimeBus, RuntimeBus, type RuntimeBusDef } from "./runtime-bus.js"
export { callTool, defineTool, type Tool, ToolDefect, ToolInputError, ToolOutputError } from "./tool.js"
export type { Verdict } from "./verdict.js"
