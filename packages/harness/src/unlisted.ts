// What Theseus's apps use, and users are not promised.

export type { MissionQuery } from "./archive.js"
export type { ModelTrial } from "./crew/try-model.js"
export { type Answer, refuse } from "./errors.js"
export type { Gate } from "./gate.js"
export * from "./index.js"
export type { CreateOptions } from "./missions/create.js"
export type { Watched } from "./missions/service.js"
export * from "./rules/consulting.js"
export * from "./rules/drafts.js"
export type { Rule } from "./rules/rule.js"
export type { RuleStats } from "./rules/usage.js"
