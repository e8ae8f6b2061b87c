import { posix } from "node:path"
import { isSource, quoted, type Recipe } from "#toolchains"
import { listed } from "#wording"
import { type Criteria, commandsOf } from "./criteria.js"
import { type Baseline, type CheckRun, type Deciding, type Facts, type Terms, trialOf } from "./facts.js"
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

/** A project that can do without its compiled module skips that module's tests, and its checks show nothing amiss. */
export const isCompiledModule = (path: string): boolean => /\.(so|pyd|node|bundle)$/.test(path)

const missing =
  /([^\s:]+): (?:command not found|not found|No such file|cannot execute|bad interpreter)|Cannot find (?:module|package) '((?:@[^/']+\/)?[^./'][^/']*)|No module named '?(\w+)|(?:Failed to spawn|Command not found): `?([\w-]+)|Command "([\w-]+)" not found|find the (node_modules) state file/gi

/** Nothing where the user's own checkout does no better, since the breakage may then be the goal. */
export function* mendOf(
  facts: Facts,
  { runs }: Pick<Baseline, "runs">,
  { leftBehind, recipes, broken }: Prospects,
  isShort: IsShort,
): Deciding<Mend | undefined> {
  const { criteria, base: tree } = facts
  const commands = commandsOf(criteria).filter(({ kind }) => kind === "check")
  const short = runs.filter((run) => run.kind === "check" && isShort(run))
  const said = short.map(({ output }) => output).join("\n")
  const names = [...said.matchAll(missing)].map((match) => match.slice(1).join("").replace(/^\.\//, ""))

  // With other dependencies than the user's, the base gets an install of its own.
  for (const recipe of criteria.setup === null && !criteria.installed ? recipes : []) {
    const lacking = broken.find((path) => recipe.brings.some((name) => path.endsWith(name)))
    const name = names.find((one) => recipe.brings.includes(one) || recipe.brings.includes(one.toLowerCase()))
    if (lacking) return installing(criteria, recipe, `${lacking} leads to a program that is gone`)
    if (name) return installing(criteria, recipe, `${name} is not installed`)
  }

  // A setup is the user's own word on what is to be built.
  const maySkip = criteria.setup === null && leftBehind.some(({ path }) => isCompiledModule(path))
  const doubted = maySkip ? runs : short
  if (doubted.length === 0) return undefined

  const runsWith = function* (terms: Terms): Deciding<ReadonlyArray<CheckRun>> {
    return (yield* trialOf(facts, { stage: "as-yours", tree, commands, terms })).runs
  }
  const isNamed = ({ path }: { readonly path: string }) => said.includes(posix.parse(path).name)
  const all = [...leftBehind.filter(isNamed), ...leftBehind.filter((one) => !isNamed(one))].map(({ path }) => path)
  const yours = all.length > 0 ? yield* runsWith({ copy: all }) : []
  const gains = (index: number) => !isAsGood(runs[index], yours[index]) && doubted.includes(runs[index] as CheckRun)
  const mended = [...yours.keys()].filter(gains)
  if (mended.length === 0) {
    const copy = leftBehind.flatMap(({ path, isBuilt }) =>
      !isBuilt && short.some((run) => missesSource(run, path)) ? [path] : [],
    )
    return copy.length > 0 ? { cause: `they need ${listed(copy)}, which git ignores`, copy } : undefined
  }
  const works = function* (terms: Terms): Deciding<boolean> {
    const tried = yield* runsWith(terms)
    return mended.every((index) => isAsGood(tried[index], yours[index]))
  }

  const copy = yield* fewest(all, (some) => works({ copy: some }))
  const found = { cause: `they need ${listed(copy)}, which git ignores`, skips: short.length === 0 }
  // A copy of what a build made would not change with the work.
  const built = leftBehind.flatMap(({ path, isBuilt }) => (isBuilt && copy.includes(path) ? [path] : []))
  const rest = copy.filter((path) => leftBehind.some((one) => one.path === path && one.isOwn))
  for (const { build } of rest.length < copy.length ? recipes : []) {
    const setup = [criteria.setup, build].filter(Boolean).join(" && ")
    if (build && (yield* works({ setup, copy: rest })))
      return { ...found, setup, ...(rest.length > 0 && { copy: rest }) }
  }
  return { ...found, copy, built }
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
