import type { Budget, Capability, Evidence } from "theseus-missions"
import type { Role } from "./crew/roles.js"
import type { Offer } from "./crew/servers.js"
import type { RuleTerms } from "./rules/rule.js"
import type { Base } from "./workspace/base.js"
import type { Ignored, Repository } from "./workspace/repository.js"

/** A request with every default filled in and every input checked. Making one creates nothing. */
export interface Plan extends Repository, Ignored {
  readonly goal: string
  readonly model: string
  /** Whether an MCP host does the work itself. The model is then only the judge's. */
  readonly hosted: boolean
  readonly roles: ReadonlyArray<Role>
  readonly offers: ReadonlyArray<Offer>
  readonly check: ReadonlyArray<string>
  /** Whether `check` is the repository's usual test command, taken because no criteria were given. */
  readonly inferred: boolean
  readonly holdout: ReadonlyArray<string>
  /** The files outside the repository that each holdout names. */
  readonly holdoutFiles: ReadonlyArray<ReadonlyArray<string>>
  readonly judge: ReadonlyArray<string>
  /** Frozen, like the criteria. Their text stays in the base. */
  readonly rules: ReadonlyArray<RuleTerms>
  readonly require: Evidence
  readonly protect: ReadonlyArray<string>
  readonly allowEdit: ReadonlyArray<string>
  readonly knownFailing: ReadonlyArray<string>
  readonly setup: string | null
  readonly sandbox: string
  readonly network: boolean
  readonly askBefore: ReadonlyArray<Capability>
  readonly contextTokens: number | null
  readonly attempts: number
  readonly budget: Budget
  readonly checkTimeoutMillis: number
}

/** What `mission.open` stores of a mission on a repository: enough for any process to build it again. */
export interface Spec extends Plan, Base {
  readonly kind: "repository"
  /** Where a host works. */
  readonly workspace: string | null
}
