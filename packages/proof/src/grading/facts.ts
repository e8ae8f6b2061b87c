// All that a verdict is made of. It is data: whatever took git or a process to find out has been recorded first.

import { Schema } from "effect"
import { Criterion, CriterionResult } from "#core"
import type { Challenge, Probe, Stage, TriedProbe } from "#schemas"
import { TestFailure, TestReport } from "#toolchains"
import { Tree } from "#workspace"
import { type CheckCommand, type Criteria, commandsOf } from "./criteria.js"

const Names = Schema.Array(Schema.String)

export class CheckRun extends Schema.Opaque<CheckRun>()(
  Schema.Struct({
    ...Criterion.fields,
    /** `null` when it ran out of time. */
    code: Schema.NullOr(Schema.Int),
    output: Schema.String,
    report: Schema.optional(TestReport),
    failures: Schema.optional(Schema.Array(TestFailure)),
    /** Why it could not even start: a program or a file that no work can supply. */
    lacks: Schema.optional(Schema.String),
    /** What it seems to have wanted from outside its sandbox, as advice. */
    cause: Schema.optional(Schema.String),
    /** Those of the report's hollow files that hold tests on the base. */
    silenced: Schema.optional(Names),
    lacksCoverage: Schema.optional(Schema.Boolean),
    /** What it would have gone on to, had no test failed, and could not be made to. */
    unrun: Schema.optional(Names),
    /** Whether it took long enough for a run to be worth saving. */
    isSlow: Schema.optional(Schema.Boolean),
    /** Whether another mission ran it. */
    isKept: Schema.optional(Schema.Boolean),
    /** Whether it is slow, and its runner can be asked for single tests. */
    narrows: Schema.optional(Schema.Boolean),
  }),
) {}

export class Unprepared extends Schema.Opaque<Unprepared>()(
  Schema.Struct({ kind: Schema.Literals(["setup", "dependencies"]), message: Schema.String, output: Schema.String }),
) {}

/** The commands run on one tree, in order, unless its checkout could not be made ready. */
export class Trial extends Schema.Opaque<Trial>()(
  Schema.Struct({ runs: Schema.Array(CheckRun), unprepared: Schema.optional(Unprepared) }),
) {}

export interface TrialSpec {
  /** Only says why it is run. Two stages that come to the same tree share one trial. */
  readonly stage: Stage
  readonly tree: Tree
  readonly commands: ReadonlyArray<CheckCommand>
  readonly repetition?: number
  /** Another tree, whose dependencies are installed in place of this one's. */
  readonly installAs?: Tree
  /** Files that are put over the tree. Nothing is installed or fetched for their sake. */
  readonly adding?: Probe["files"]
  /** What is tried in place of the mission's own terms. */
  readonly terms?: Terms
  /** The failures that stand even if another trial ran beside it. For any other, it is run again with none beside it. */
  readonly mayFail?: ReadonlyArray<string> | "any"
  readonly alone?: boolean
}

export interface Terms extends Partial<Pick<Criteria, "setup" | "installed">> {
  /** More ignored paths for the checkout. They may hold secrets, so what the commands print is not kept. */
  readonly copy?: ReadonlyArray<string>
}

export const nameOfTrial = ({ tree, commands, repetition = 0, installAs = tree, terms, adding }: TrialSpec): string =>
  JSON.stringify([tree, commands, repetition, installAs, ...[terms, adding].filter(Boolean)])

/** What the criteria did on the base. */
export class Baseline extends Schema.Opaque<Baseline>()(
  Schema.Struct({
    runs: Schema.Array(CheckRun),
    /** The tests that `--known-failing` names and that do fail on the base, in full. */
    excusable: Names,
    /** Each rule that has a check. They are kept apart from `runs`, which alone can be evidence. */
    rules: Schema.Array(CriterionResult),
    /** From one run of each. */
    measures: Schema.optionalKey(Schema.Array(CriterionResult)),
    notes: Names,
  }),
) {}

/** The work with some of the base's files put back, which of them, and whether those are all tests. */
export class PutBack extends Schema.Opaque<PutBack>()(
  Schema.Struct({ tree: Tree, files: Names, onlyTests: Schema.Boolean }),
) {}

/** The trees in which the work is held to the base's yardstick. */
export class Trees extends Schema.Opaque<Trees>()(
  Schema.Struct({
    /** With the base's yardstick. New tests are kept, and so is what `--allow-edit` names. */
    restored: PutBack,
    /** For the base's tests alone. The new ones are taken out, and new packages keep their configuration. */
    bare: PutBack,
    /** With only the base's tooling. To a check that runs no tests, tests are what is being checked. */
    retooled: PutBack,
    /** `restored`, with what `--allow-edit` names put back too. */
    strict: Tree,
    /** The base's source with the work's tests, and with the configuration that they were written for. */
    testsOnBase: Tree,
    /** The base's tests that an allowed file no longer holds, and the allowed files that are deleted. */
    dropped: Names,
    deleted: Names,
    /** `restored`, but for the build files, which are the work's. */
    rebuilt: PutBack,
    /** The base with the work's build files and new tests, and not its dependencies. New source files are there, but empty or as what they replace. */
    buildAlone: Tree,
    /** Whether the change to a build file names a file that the work adds or deletes. */
    listsFiles: Schema.Boolean,
  }),
) {}

/** Trees that show whether a check's exit code still depends on these test files. */
export class Canary extends Schema.Opaque<Canary>()(
  // In `work` and `base` they fail at their ends. In `unloadable`, which is the work, they fail to load at all.
  Schema.Struct({ check: Schema.String, files: Names, work: Tree, base: Tree, unloadable: Tree }),
) {}

/** What the diff is to the criteria, and the trees that can be made of it. */
export class Survey extends Schema.Opaque<Survey>()(
  Schema.Struct({
    delivered: Tree,
    files: Schema.Array(
      Schema.Struct({
        path: Schema.String,
        isNew: Schema.Boolean,
        test: Schema.Boolean,
        source: Schema.Boolean,
        /** It configures a package whose whole folder is new. */
        ofNewPackage: Schema.Boolean,
        /** The commands, by index, that run this file, which the base lacks. */
        awaitedBy: Schema.Array(Schema.Int),
      }),
    ),
    trees: Trees,
    /** For the commands that run a program which Theseus does not know, and so may read any file for its settings. */
    wary: Schema.optionalKey(Schema.Struct({ commands: Names, programs: Names, trees: Trees })),
    canaries: Schema.Array(Canary),
    /** The work with the test files that it adds or changes made unloadable. */
    testsUnloadable: PutBack,
    /** The work less its new suppressions, and less only those that silence the whole of an old file. */
    unsuppressed: Schema.Struct({ all: PutBack, whole: PutBack }),
    /** The base's files with tests in them that the work no longer builds as the base did. */
    unlinked: Names,
    baseHasTests: Schema.Boolean,
    /** The files in which a merge has left a conflict. */
    conflicts: Schema.optionalKey(Names),
    /** What installs the dependencies that the work has changed. */
    installs: Schema.Array(
      Schema.Struct({ command: Schema.String, files: Names, unpinned: Schema.optionalKey(Schema.Literal(true)) }),
    ),
    suppressions: Names,
  }),
) {}

export interface Facts {
  readonly criteria: Criteria
  readonly base: Tree
  /** By `nameOfTrial`. */
  readonly trials: ReadonlyMap<string, Trial>
  /** One for each of `criteria.judge`. Where a judge gave none, its `after` is `null`. */
  readonly opinions?: ReadonlyArray<CriterionResult> | undefined
  /** What the challenger made of this work. */
  readonly challenge?: Challenge | undefined
}

export interface WorkFacts extends Facts {
  readonly baseline: Baseline
  readonly survey: Survey
  /** Work that has failed is tried afresh, even if it is unchanged. This counts the failures. */
  readonly repetition: number
  /** What came of the last challenge of the mission's earlier work. Its counter-tests are frozen. */
  readonly earlier?: Challenge | undefined
}

/** What the challenger is asked for. Where the checks are evidence enough, a witness would add nothing. */
export interface ChallengeSpec {
  readonly wantsWitness: boolean
  /** The frozen counter-tests, all of which now pass. */
  readonly mended: ReadonlyArray<TriedProbe>
}

/**
 * A pure function of the facts, stopped at the first that it lacks. Its one step either gives the answer, or says what
 * is needed next. It is never resumed: it is asked again, with that fact added.
 */
export type Deciding<A> = Generator<ReadonlyArray<TrialSpec> | ChallengeSpec | "opinions", A, never>

/** Trials that are needed together, and so may run side by side. */
export function* allOf({ trials }: Facts, specs: ReadonlyArray<TrialSpec>): Deciding<ReadonlyArray<Trial>> {
  const found = specs.map((spec) => (spec.commands.length === 0 ? { runs: [] } : trials.get(nameOfTrial(spec))))
  return found.every((trial) => trial !== undefined) ? found : yield specs.filter((_, index) => !found[index])
}

export function* trialOf(facts: Facts, spec: TrialSpec): Deciding<Trial> {
  return (yield* allOf(facts, [spec]))[0] ?? { runs: [] }
}

/** A trial of the work, or of a tree made from it. By default, of the checks and holdouts. */
export const workTrial = (facts: WorkFacts, tree: Tree, commands = commandsOf(facts.criteria)): Deciding<Trial> => {
  const { survey, repetition, baseline } = facts
  const spec = { tree, commands, repetition }
  // The work gets one run, which nothing may disturb.
  return tree === survey.delivered
    ? trialOf(facts, { ...spec, stage: "delivered", alone: true })
    : trialOf(facts, { ...spec, stage: "put-back", mayFail: baseline.excusable })
}

export function* runOn(facts: WorkFacts, tree: Tree, index: number): Deciding<CheckRun | undefined> {
  return (yield* workTrial(facts, tree)).runs[index]
}

export const treesFor = (
  { survey: { trees, wary } }: WorkFacts,
  ...commands: Array<{ readonly name: string }>
): Trees => (wary && commands.some(({ name }) => wary.commands.includes(name)) ? wary.trees : trees)
