export { addUsage, type Budget, type BudgetDef, defineBudget, type Usage } from "./budget.js"
export * from "./capsule.js"
export { Command, type Decision, type Envelope } from "./commands.js"
export { createTheseus, type Theseus } from "./create-theseus.js"
export {
  type AnswerOf,
  type Dispatch,
  type DispatchDef,
  type DispatchNeeds,
  type DispatchOptions,
  defineDispatch,
  type Engine,
  type Invoke,
  runDispatch,
} from "./dispatch.js"
export { type CapsuleEvent, type CoreEvent, type EventData, type EventDraft, type EventType, known } from "./events.js"
export * from "./halt.js"
export type { Head, StoredEvent } from "./internal/chain.js"
export * from "./journal.js"
export { withAttempts } from "./layers/attempts.js"
export { type ContextLimit, withContextLimit } from "./layers/context.js"
export { askPerson, withApproval } from "./layers/person.js"
export { withRepeatLimit } from "./layers/repeats.js"
export * from "./llm-provider.js"
export * from "./memory.js"
export * from "./mission.js"
export { type MissionResult, readMission, readMissions, type Status } from "./mission-result.js"
export * from "./record-while-waiting.js"
export * from "./run-mission.js"
export {
  type BusEvent,
  defineRuntimeBus,
  RuntimeBus,
  type RuntimeBusDef,
  RuntimeBusRefused,
  type TextDelta,
} from "./runtime-bus.js"
export * from "./tool.js"
export * from "./verdict.js"
