import { Effect, Predicate, Result } from "effect"
import { DispatchStopped } from "#core"
import {
  adviceOn,
  announce,
  type Baseline,
  baselineOf,
  baseScripts,
  establish,
  type Forecast,
  findMend,
  flagsOf,
  forecastOf,
  type Proving,
  record,
  resultsOnBase,
} from "#proof"
import { matcher, Toolchains, userGlobs } from "#toolchains"
import { listed } from "#wording"
import type { System } from "#workspace"
import { lackingServers, lackingTools } from "../crew/servers.js"
import type { Failure, Task } from "../errors.js"
import { readGuidance } from "../rules/guidance.js"
import { CurrentSpec } from "../spec.js"
/** The criteria on the base, with all that a person should know before any work. It stops if they cannot run. */
export const takeBaseline = Effect.fnUntraced(function* (): Effect.fn.Return<
  Baseline,
  DispatchStopped | Failure,
  System | CurrentSpec | Proving
> {
  const spec = yield* CurrentSpec
  const withheld = spec.withheld?.filter((path) => !spec.copied.includes(path)) ?? []
  const early = [
    ...(spec.given?.notes ?? []),
    ...lackingServers(spec.offers),
    spec.unchallenged &&
      "No model is configured, so nobody challenged the work. With a key or --challenger, a second agent tries to break it.",
    spec.inferred && `No criteria were given, so the check is the repository's usual one: ${spec.check[0]}`,
    withheld.length > 0 &&
      `Treated as ignored, since it is untracked and looks like a secret: ${listed(withheld)}. --copy gives such a file to the checks, and \`git add\` makes it part of the ${spec.given ? "work" : "base"}.`,
  ].filter(Predicate.isString)
  yield* tell([...spec.offers.flatMap(({ problem }) => problem ?? []), ...early])

  const found = yield* establish((facts) => baselineOf(facts, spec.leftBehind))
  if (Result.isFailure(found)) return yield* new DispatchStopped(found.failure)
  yield* announce("before", [...resultsOnBase(found.success), ...(found.success.measures ?? [])], found.success.runs)
  // On the pool, the user's checkout is on another machine.
  const mend = yield* findMend(found.success, spec.packed ? [] : spec.leftBehind)
  if (mend) {
    yield* record("proof.mend", { flags: flagsOf(mend, spec.copied) })
    const trouble = mend.skips ? "some of the tests do not run" : "the checks fail before their tests run"
    const message = `On the base, ${trouble}: ${adviceOn(mend, spec.copied)}`
    return yield* new DispatchStopped({ kind: "setup", message })
  }
  const forWorker = spec.given
    ? []
    : [...(yield* readGuidance).notes, ...(yield* lackingTools(spec.hosted ? [] : spec.roles))]
  const late = [...found.success.notes, ...forWorker]
  yield* tell(late)
  return { ...found.success, notes: [...early, ...late] }
})

const tell = (notes: ReadonlyArray<string>) => Effect.forEach(notes, (text) => record("proof.note", { text }))

/** What the criteria do on the base, and the best verdict that they can reach. */
export const dryRun: Task<Forecast, CurrentSpec | Proving> = Effect.gen(function* () {
  const [spec, { kindOf }] = [yield* CurrentSpec, yield* Toolchains]
  const baseline = yield* takeBaseline()
  const forecast = yield* establish((facts) => forecastOf(facts, baseline))
  // A check may run the very program that is to be fixed, and only the user can say so.
  const isAllowed = matcher(userGlobs(spec.allowEdit, spec.folder))
  const scripts = new Set((yield* baseScripts(spec)).flatMap(({ found }) => [...found]))
  const guarded = [...scripts].filter((path) => !kindOf(path, spec.folder).test && !isAllowed(path))
  const note = `The criteria run ${listed(guarded)}, so these are put back for the checks. If the work must change one, name it in --allow-edit.`
  return guarded.length === 0 ? forecast : { ...forecast, notes: [...forecast.notes, note] }
}).pipe(
  Effect.catchTag("DispatchStopped", ({ kind, message }) =>
    Effect.succeed<Forecast>({
      criteria: [],
      best: { status: "failed", evidence: "none", reason: { kind, message } },
      notes: [],
    }),
  ),
)
