import { dirname, join } from "node:path"
import { Array as Arr, Effect, FileSystem, Record, Result, Struct } from "effect"
import {
  adviceOn,
  type Baseline,
  baselineOf,
  type CheckRun,
  establish,
  failsBeforeTests,
  findMend,
  grade,
  installing,
  isAsGood,
  prospectsOf,
  type Recorder,
  ran,
  resultsOnBase,
} from "#proof"
import { type Initialization, type InitRequest, initOptions, keysOf } from "#schemas"
import { listed } from "#wording"
import { isNamedAsSecret, Machine } from "#workspace"
import { decodeOptions } from "../decode-options.js"
import { refuse, type TaskGen } from "../errors.js"
import { provingIn, scratchWorkspace } from "../review/scratch-workspace.js"
import { type GatheredRequest, gatherRequest, makePlan } from "./plan.js"
import { vouchFor } from "./vouched.js"

/** More failures than this are a broken set-up, which excuses would only hide. */
const mostExcused = 30

/** Finds a repository's settings by trial, and writes them if `isWanted`. */
export const initRepository = Effect.fnUntraced(function* (
  asked: InitRequest,
  isWanted: (found: Initialization) => Effect.Effect<boolean>,
): TaskGen<Initialization, Recorder> {
  const fs = yield* FileSystem.FileSystem
  const given = yield* decodeOptions(asked, undefined, keysOf(initOptions))
  const start = yield* gatherRequest(asked)
  const file = join(start.repository.root, start.repository.folder, ".theseus/config.yaml")
  if (yield* Effect.isSuccess(fs.lstat(file)))
    return yield* refuse("state", `${file} exists, and init overwrites nothing. Edit it, or move it away first.`)
  if (dirname(file) === (yield* Machine).home) return yield* refuse("state", `${file} would be your own configuration.`)

  let best = yield* attempt({ ...start, holdout: [], judge: [], measure: [] })
  if (best.request.check?.length === 0)
    return yield* refuse(
      "usage",
      'No usual test command was found. Give one, as in `theseus init --check "make test"`.',
    )
  const notes: Array<string> = []
  for (let round = 0; round < 4 && best.mends.length > 0; round++) {
    const { request, runs, mends } = best
    best = { ...best, mends: [] }
    for (const mend of mends) {
      const { copy = [], built = [], setup = request.setup, check = request.check } = mend
      // Only the user can say that a secret may be shown, or that a copy will not go stale.
      if (built.length > 0 || copy.some(isNamedAsSecret)) {
        const secret = copy.some(isNamedAsSecret) ? " That shows the agent what looks like a secret." : ""
        const trouble = mend.skips ? "Some of the tests do not run" : "The checks fail"
        notes.push(`${trouble} here, since ${adviceOn(mend, request.copy ?? [])}.${secret}`)
        continue
      }
      const next = yield* attempt({
        ...request,
        ...(setup && { setup }),
        ...(check && { check }),
        copy: [...(request.copy ?? []), ...copy],
      })
      if (next.runs.every((run, index) => isAsGood(runs[index], run))) continue
      best = next
      break
    }
  }
  // A check may stop at its first failure, and have more behind it.
  for (let round = 0; round < 3 && notes.length === 0 && best.failing.length > 0; round++) {
    const excused = [...(best.request["known-failing"] ?? []), ...best.failing]
    const passing = best.runs.reduce((sum, { report }) => sum + (report?.passed ?? 0), 0)
    if (excused.length > mostExcused || passing === 0 || best.runs.some(({ cause }) => cause?.includes("--service")))
      notes.push(`${excused.length} of the tests fail. That looks like a fault of the set-up, so none is excused.`)
    else best = yield* attempt({ ...best.request, "known-failing": excused }, false)
  }

  const works = best.runs.some((run) => grade(run, []).pass || ran(run.report) > 0)
  const own = (["forward", "mount", "network"] as const).filter((key) => given[key]).map((key) => `--${key}`)
  if (own.length > 0)
    notes.push(`A repository may not set ${listed(own)}. Pass that each time, or put it in THESEUS_HOME/config.yaml.`)
  const red = best.criteria.filter(({ before }) => before !== "pass").map(({ name }) => `\`${name}\``)
  if (works && red.length > 0)
    notes.push(`With these settings ${listed(red)} still fails, so every mission would have to mend that.`)
  const chosen = {
    ...Struct.pick(given, ["service", "test-report"]),
    ...Struct.pick(best.request, ["check", "setup", "copy", "known-failing"]),
  }
  const settings = Record.filter(chosen as Record<string, string | ReadonlyArray<string>>, ({ length }) => length > 0)
  const text = works ? `${Bun.YAML.stringify(settings, null, 2).replace(/ +$/gm, "").trimEnd()}\n` : ""
  const found = {
    file,
    settings: works ? settings : null,
    text,
    written: false,
    criteria: best.criteria,
    notes: [...best.notes, ...notes],
  }
  if (!works || !(yield* isWanted(found))) return found
  yield* fs.makeDirectory(dirname(file), { recursive: true })
  yield* fs.writeFileString(file, text, { flag: "wx" })
  yield* vouchFor(file, text)
  return { ...found, written: true }
})

/** The checks under these settings, and what might get them further. */
const attempt = Effect.fnUntraced(function* (asked: GatheredRequest, seeks = true) {
  const { spec, workspace } = yield* scratchWorkspace({ ...(yield* makePlan(asked, "none")), rules: [] })
  const request = { ...asked, check: spec.check }
  return yield* Effect.gen(function* () {
    const found = yield* establish((facts) => baselineOf(facts, []))
    const baseline = Result.getOrElse(found, ({ message }) => ({
      runs: [],
      excusable: [],
      rules: [],
      notes: [message],
    }))
    const { runs, excusable, notes }: Baseline = baseline
    const fails = (run: CheckRun) => !grade(run, excusable).pass
    const mend = seeks ? yield* findMend(baseline, spec.leftBehind, fails) : undefined
    const isBare = seeks && spec.setup === null && (runs.length === 0 || runs.some(failsBeforeTests))
    const { recipes } = isBare ? yield* prospectsOf([]) : { recipes: [] }
    const usual = recipes.flatMap(({ install, build = "", ...recipe }) =>
      Arr.dedupe([install, [install, build].filter(Boolean).join(" && ")])
        .filter((setup) => setup !== "" && setup !== mend?.setup)
        .map((setup) => installing(spec, { ...recipe, install: setup }, "")),
    )
    const failing = runs.flatMap(({ report }) => report?.failedNames ?? []).filter((test) => !excusable.includes(test))
    return {
      request,
      runs,
      notes,
      criteria: resultsOnBase(baseline),
      failing: Arr.dedupe(failing),
      mends: [...(mend ? [mend] : []), ...usual],
    }
  }).pipe(provingIn(workspace, spec))
}, Effect.scoped)
