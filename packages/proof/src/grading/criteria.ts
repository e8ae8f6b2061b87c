import { Schema } from "effect"
import { type Criterion, type CriterionResult, Evidence } from "#core"
import { type Measure, parseMeasure } from "#schemas"
import { isWithin, matcher, userGlobs } from "#toolchains"
import { Tree } from "#workspace"

const Texts = Schema.Array(Schema.String)

/** A criterion that holds only for work on certain paths. */
export class RuleCheck extends Schema.Opaque<RuleCheck>()(
  Schema.Struct({
    /** Its file's name without `.md`, after its folder if that is not the root. */
    name: Schema.String,
    /** Its paths start there, and its check runs there. */
    folder: Schema.String,
    /** None stands for the whole folder. One that starts with `!` is an exception. */
    paths: Texts,
    check: Schema.NullOr(Schema.String),
  }),
) {}

/** What a tree must prove, and on what terms. It is frozen before any work. */
export class Criteria extends Schema.Opaque<Criteria>()(
  Schema.Struct({
    check: Texts,
    holdout: Texts,
    /** The files outside the repository that each holdout names. */
    holdoutFiles: Schema.Array(Texts),
    /** Criteria in words. The proof is given the opinions on them. */
    judge: Texts,
    /** Each as `parseMeasure` takes it. */
    measure: Schema.optionalKey(Texts),
    /** Whether work that passes is challenged. */
    challenge: Schema.optionalKey(Schema.Boolean),
    rules: Schema.Array(RuleCheck),
    require: Evidence,
    protect: Texts,
    allowEdit: Texts,
    knownFailing: Texts,
    testReports: Schema.optionalKey(Texts),
    setup: Schema.NullOr(Schema.String),
    /** The user's tree, where it asks for other dependencies than the base. What they have installed is then unknown. */
    installed: Schema.optionalKey(Tree),
    /** Whether the checks run all the same where new dependencies cannot be installed. A person has accepted that. */
    makesDo: Schema.optionalKey(Schema.Boolean),
  }),
) {}

/** Anything that a trial runs. Its name is its command. */
export interface CheckCommand extends Criterion {
  readonly kind: "check" | "holdout" | "rule" | "measure" | "probe"
  readonly reveal: ReadonlyArray<string>
  /** Where it runs, if not in the origin's folder. */
  readonly folder?: string
  /** Whether it is run part by part, so that it goes on past a failing test. */
  readonly goesOn?: boolean
  /** The only tests that its runner is asked for. */
  readonly only?: ReadonlyArray<string>
}

/** Holdouts come last, so that nothing they leave in the checkout can show in a check's output. */
export const commandsOf = ({ check, holdout, holdoutFiles, knownFailing }: Criteria): ReadonlyArray<CheckCommand> =>
  [
    ...check.map((name) => ({ name, kind: "check" as const, reveal: [] })),
    ...holdout.map((name, index) => ({ name, kind: "holdout" as const, reveal: holdoutFiles[index] ?? [] })),
  ].map((command) => (knownFailing.length > 0 ? { ...command, goesOn: true } : command))

export const ruleCommandsOf = (
  rules: ReadonlyArray<RuleCheck>,
): ReadonlyArray<CheckCommand & { readonly rule: string }> =>
  rules.flatMap(({ name: rule, folder, check }) =>
    check === null ? [] : [{ name: check, kind: "rule", reveal: [], folder, rule }],
  )

export const measuresOf = ({ measure = [] }: Criteria): ReadonlyArray<Measure & { readonly name: string }> =>
  measure.flatMap((name) => {
    const parsed = parseMeasure(name)
    return parsed ? [{ ...parsed, name }] : []
  })

export const notRun = (kind: string, name: string): CriterionResult => ({
  name,
  kind,
  before: null,
  after: null,
  detail: "",
})

export const unjudged = ({ judge }: Criteria): ReadonlyArray<CriterionResult> =>
  judge.map((name) => notRun("judge", name))

export const unchallenged = ({ challenge }: Criteria): ReadonlyArray<CriterionResult> =>
  challenge ? [notRun("challenge", "A second agent tries to break the work")] : []

/** Whether a rule is about a path, which is from the root. */
export const covers = ({ folder, paths }: Pick<RuleCheck, "folder" | "paths">): ((path: string) => boolean) => {
  const anyOf = (globs: ReadonlyArray<string>) => matcher(userGlobs(globs, ""))
  const wanted = paths.filter((glob) => !glob.startsWith("!"))
  const isWanted = anyOf(wanted.length > 0 ? wanted.map((glob) => (/^\.?\/?$/.test(glob) ? "**" : glob)) : ["**"])
  const isExcepted = anyOf(paths.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)))
  return (path) => {
    const local = folder === "" ? path : path.slice(folder.length + 1)
    return isWithin(folder, path) && isWanted(local) && !isExcepted(local)
  }
}
