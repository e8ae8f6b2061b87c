import { posix } from "node:path"
import { isCompiledModule, isSource, quoted, type Recipe } from "#toolchains"
import { listed } from "#wording"
import { type Criteria, commandsOf } from "./criteria.js"
import { type CheckRun, type Deciding, type Facts, type Terms, trialOf } from "./facts.js"
import { grade, ran } from "./grade.js"

/** What the user's checkout has that a clean one lacks, and how the project is usually set up. */
export interface Prospects {
  /** One `isOwn` where no work could change it, as with a secret or a version stamp. */
  readonly leftBehind: ReadonlyArray<{ readonly path: string; readonly isBuilt: boolean; readonly isOwn: boolean }>
  readonly recipes: ReadonlyArray<Recipe>
  /** Carried folders that cannot work, each with what it lacks. */
  readonly broken: ReadonlyArray<string>
}

/** The least that would get a check's tests to run. */
export interface Mend {
  readonly cause: string
  /** Whether the checks do get to their tests, and pass some of them over. */
  readonly skips?: boolean
  readonly setup?: string
  readonly check?: ReadonlyArray<string>
  readonly copy?: ReadonlyArray<string>
  /** Those of `copy` that a build may have made, though no usual one does. */
  readonly built?: ReadonlyArray<string>
}

/** Whether a run is short of what a working set-up would give. */
export type IsShort = (run: CheckRun) => boolean

export const failsBeforeTests: IsShort = (run) =>
  !grade(run, []).pass && (ran(run.report) === 0 || (run.report?.broken.length ?? 0) > 0)

/** Whether a failing run says that it could not load this source file, as a test may from inside itself. */
export const missesSource = ({ code, output }: CheckRun, path: string): boolean =>
  code !== 0 &&
  isSource(path) &&
  [...output.matchAll(/(?:Cannot find module|No module named|cannot load such file --) '?([^\s']+)/g)].some(
    ([, name = ""]) =>
      [posix.basename(path), posix.parse(path).name].some(
        (own) => /[./]/.test(name.at(-own.length - 1) ?? "") && name.endsWith(own),
      ),
  )

const missing =
  /([^\s:]+): (?:command not found|not found|No such file|cannot execute|bad interpreter)|Cannot find (?:module|package) '((?:@[^/']+\/)?[^./'][^/']*)|No module named '?(\w+)|(?:Failed to spawn|Command not found): `?([\w-]+)|Command "([\w-]+)" not found|find the (node_modules) state file/gi

/** Nothing where the user's own checkout does no better, since the breakage may then be the goal. */
export function* mendOf(
  facts: Facts,
  runs: ReadonlyArray<CheckRun>,
  short: ReadonlyArray<CheckRun>,
  prospects: Prospects,
): Deciding<Mend | undefined> {
  return (yield* mendOfShort(facts, runs, short, prospects)) ?? (yield* mendOfSkips(facts, runs, prospects))
}

function* mendOfShort(
  facts: Facts,
  runs: ReadonlyArray<CheckRun>,
  short: ReadonlyArray<CheckRun>,
  prospects: Prospects,
): Deciding<Mend | undefined> {
  if (short.length === 0) return undefined
  const [{ criteria }, { leftBehind, recipes, broken }] = [facts, prospects]
  const said = short.map(({ output }) => output).join("\n")
  const names = [...said.matchAll(missing)].map((match) => match.slice(1).join("").replace(/^\.\//, ""))

  // With other dependencies than the user's, the base gets an install of its own.
  for (const recipe of criteria.setup === null && !criteria.installed ? recipes : []) {
    const lacking = broken.find((path) => recipe.brings.some((name) => path.endsWith(name)))
    const name = names.find((one) => recipe.brings.includes(one) || recipe.brings.includes(one.toLowerCase()))
    if (lacking) return installing(criteria, recipe, `${lacking} leads to a program that is gone`)
    if (name) return installing(criteria, recipe, `${name} is not installed`)
  }

  const isNamed = ({ path }: { readonly path: string }) => said.includes(posix.parse(path).name)
  const all = [...leftBehind.filter(isNamed), ...leftBehind.filter((one) => !isNamed(one))].map(({ path }) => path)
  const yours = all.length > 0 ? yield* runsWith(facts, { copy: all }) : []
  const gains = (index: number) => !isAsGood(runs[index], yours[index]) && short.includes(runs[index] as CheckRun)
  const mended = [...yours.keys()].filter(gains)
  if (mended.length === 0) {
    const copy = leftBehind.flatMap(({ path, isBuilt }) =>
      !isBuilt && short.some((run) => missesSource(run, path)) ? [path] : [],
    )
    return copy.length > 0 ? { cause: `they need ${listed(copy)}, which git ignores`, copy } : undefined
  }
  return yield* leastOf(facts, prospects, all, (tried) => mended.every((index) => isAsGood(tried[index], yours[index])))
}

/** A project that can do without its compiled module skips that module's tests, and its checks show nothing amiss. */
function* mendOfSkips(facts: Facts, runs: ReadonlyArray<CheckRun>, prospects: Prospects): Deciding<Mend | undefined> {
  const modules = prospects.leftBehind.map(({ path }) => path).filter(isCompiledModule)
  // A setup is the user's own word on what is to be built.
  if (modules.length === 0 || facts.criteria.setup !== null) return undefined
  const yours = yield* runsWith(facts, { copy: modules })
  const woken = [...yours.keys()].filter((index) => wakesTests(yours[index], runs[index]))
  if (woken.length === 0) return undefined
  const runsAsMany = (tried: ReadonlyArray<CheckRun>) =>
    woken.every((index) => ran(tried[index]?.report) >= ran(yours[index]?.report))
  return { ...(yield* leastOf(facts, prospects, modules, runsAsMany)), skips: true }
}

/** A failing run may have stopped early, so there more tests count only with fewer skips. */
const wakesTests = (yours: CheckRun | undefined, base: CheckRun | undefined): boolean => {
  const skipsOf = (run: CheckRun | undefined) => run?.report?.skippedNames?.length ?? 0
  return ran(yours?.report) > ran(base?.report) && (base?.code === 0 || skipsOf(yours) < skipsOf(base))
}

function* runsWith(facts: Facts, terms: Terms): Deciding<ReadonlyArray<CheckRun>> {
  const commands = commandsOf(facts.criteria).filter(({ kind }) => kind === "check")
  return (yield* trialOf(facts, { stage: "as-yours", tree: facts.base, commands, terms })).runs
}

/** The fewest of `all` that will do, or better, the build that makes them. */
function* leastOf(
  facts: Facts,
  { leftBehind, recipes }: Prospects,
  all: ReadonlyArray<string>,
  willDo: (tried: ReadonlyArray<CheckRun>) => boolean,
): Deciding<Mend> {
  const works = function* (terms: Terms): Deciding<boolean> {
    return willDo(yield* runsWith(facts, terms))
  }
  const copy = yield* fewest(all, (some) => works({ copy: some }))
  const cause = `they need ${listed(copy)}, which git ignores`
  // A copy of what a build made would not change with the work.
  const built = leftBehind.flatMap(({ path, isBuilt }) => (isBuilt && copy.includes(path) ? [path] : []))
  const rest = copy.filter((path) => leftBehind.some((one) => one.path === path && one.isOwn))
  for (const { build } of rest.length < copy.length ? recipes : []) {
    const setup = [facts.criteria.setup, build].filter(Boolean).join(" && ")
    if (build && (yield* works({ setup, copy: rest }))) return { cause, setup, ...(rest.length > 0 && { copy: rest }) }
  }
  return { cause, copy, built }
}

export const installing = ({ check }: Criteria, { install, activate }: Recipe, cause: string): Mend => {
  const isActive = (command: string) => !activate || /venv|\b(uv|poetry) run\b/.test(command)
  const activated = check.map((command) => (isActive(command) ? command : `${activate} && ${command}`))
  return { cause, setup: install, ...(!check.every(isActive) && { check: activated }) }
}

/** Whether a run got as far as another. */
export const isAsGood = (run: CheckRun | undefined, other: CheckRun | undefined): boolean => {
  if (!run || !other) return !other
  if (grade(run, []).pass !== grade(other, []).pass) return grade(run, []).pass
  return ran(run.report) >= ran(other.report) && (run.report?.passed ?? 0) >= (other.report?.passed ?? 0)
}

/** As few of `all` as still work, given that all do. The likeliest come first. */
function* fewest(
  all: ReadonlyArray<string>,
  works: (some: ReadonlyArray<string>) => Deciding<boolean>,
): Deciding<ReadonlyArray<string>> {
  let [needed, rest]: [ReadonlyArray<string>, ReadonlyArray<string>] = [[], all]
  while (rest.length > 0 && !(needed.length > 0 && (yield* works(needed)))) {
    // The shortest start of the rest that will do ends in one that is needed.
    let [low, high] = [1, rest.length]
    while (low < high) {
      const middle = low === 1 ? 1 : (low + high) >> 1
      if (yield* works([...rest.slice(0, middle), ...needed])) high = middle
      else low = middle + 1
    }
    needed = [...rest.slice(low - 1, low), ...needed]
    rest = rest.slice(0, low - 1)
  }
  return needed
}

/** `copied` is what `--copy` gives already. */
export const flagsOf = (
  { setup, check = [], copy = [] }: Mend,
  copied: ReadonlyArray<string>,
): ReadonlyArray<string> => [
  ...(setup ? ["--setup", setup] : []),
  ...check.flatMap((command) => ["--check", command]),
  ...(copy.length > 0 ? [...copied, ...copy] : []).flatMap((path) => ["--copy", path]),
]

/** With flags that are ready to paste. */
export const adviceOn = (mend: Mend, copied: ReadonlyArray<string>): string => {
  const { cause, built = [] } = mend
  const pass =
    built.length > 0 ? `Pass a --setup that builds ${listed(built)}. If the work cannot change that, pass` : "Pass"
  return `${cause}. ${pass} ${quoted(flagsOf(mend, copied))}`
}
