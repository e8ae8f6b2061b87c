import { Effect, Predicate, Result, Schema } from "effect"
import { dataIn, defineTool, Journal } from "#core"
import { type About, admitCounterTest, admitWitness, establish, withFiles } from "#proof"
import { type Probe, TriedProbe } from "#schemas"
import { isNamedAsTest, scriptsRunBy, Toolchains, utilities } from "#toolchains"
import { fenced, listed } from "#wording"
import { type Tree, Workspace } from "#workspace"
import { halt } from "../bad-luck.js"
import type { CrewTool } from "../crew/delegate.js"
import { inCapsule } from "../recording.js"
import { argument } from "../tools/built-in.js"
import { failure, ToolFailure } from "../tools/tool-failure.js"
import { ownFiles } from "./own-checkout.js"

const Kind = Schema.Literals(["counter_test", "witness"])

/** With no `tried`, it did not count. */
const Offered = Schema.Struct({ kind: Kind, command: Schema.String, tried: Schema.optionalKey(TriedProbe) })

/** Those of one kind that count, on a challenger's thread. The last offer of a command replaces the others. */
export const admitted = Effect.fnUntraced(function* (
  thread: string,
  kind: typeof Kind.Type,
): Effect.fn.Return<ReadonlyArray<TriedProbe>, never, Journal> {
  const events = (yield* (yield* Journal).recall("challenge.offer")).filter((event) => event.thread === thread)
  const offers = dataIn(events, "challenge.offer", Offered).filter((offer) => offer.kind === kind)
  return [...new Map(offers.map(({ command, tried }) => [command, tried])).values()].flatMap((tried) => tried ?? [])
})

const mostOfAKind = 5

const Input = Schema.Struct({
  command: argument({ description: "A bash command, run in the working folder" }).check(
    Schema.isPattern(/\S/),
    Schema.isMaxLength(10_000),
  ),
  claim: Schema.Trim.annotate({ description: "One sentence: what it asserts, and why the goal asks for that" }).check(
    Schema.isNonEmpty(),
    Schema.isMaxLength(1000),
  ),
})

/** The challenger's two tools, for one tree. */
export const probeTools = (tree: Tree, about: About): ReadonlyArray<CrewTool> => {
  const offer = Effect.fnUntraced(function* (kind: typeof Kind.Type, input: typeof Input.Type) {
    const journal = yield* Journal
    if (
      (yield* admitted(journal.thread, kind)).filter(({ command }) => command !== input.command).length >= mostOfAKind
    )
      return failure(`${mostOfAKind} have counted, which is the limit. Give your opinion.`)
    const { files, leftOut } = yield* ownFiles
    const probe = { ...input, files }
    const isCode = kind === "witness" && (yield* runsCode(tree, probe))
    const admission = yield* establish(
      about((facts) => (kind === "witness" ? admitWitness(facts, probe, isCode) : admitCounterTest(facts, probe))),
    )
    const tried = Result.isSuccess(admission) && { tried: admission.success }
    yield* journal.record("challenge.offer", { kind, command: input.command, ...tried })

    const given = `It was run with ${files.length > 0 ? `your ${listed(files.map(({ path }) => path))}` : "no file of yours"}.`
    const lacking = leftOut.length > 0 ? ` Left out, as not text or too large: ${listed(leftOut)}.` : ""
    if (Result.isFailure(admission)) return failure(`It does not count. ${given}${lacking} ${admission.failure}`)
    const { base, detail } = admission.success
    if (kind === "witness") return `It counts: it passes on the work and fails on the base. ${given}`
    const standing =
      base === "pass"
        ? "passes on the base"
        : "fails on the base too. No run can show that it is fair, so make sure that the goal plainly asks for what it asserts"
    return `It counts: it fails on the work, and ${standing}. ${given}${lacking} If this is not the failure that you meant, correct your test and offer the same command again.\n${fenced(detail)}`
  })

  const tool = (name: typeof Kind.Type, description: string): CrewTool =>
    defineTool({
      name,
      description,
      input: Input,
      failure: ToolFailure,
      // Its runs are in checkouts of their own, so it may be entered again after a crash.
      meta: { mutation: "readonly", capabilities: ["shell.exec"] },
      execute: (input) =>
        Effect.flatMap(Effect.catch(inCapsule(offer(name, input)), halt), (said) =>
          Predicate.isString(said) ? Effect.succeed(said) : Effect.fail(said),
        ),
    })

  return [
    tool(
      "counter_test",
      "Report a fault, as a command that fails on the work and would pass on right work. Theseus runs it on a clean checkout of the work with only your new files, and on the base. It must assert what the goal plainly asks, or else pass on the base.",
    ),
    tool(
      "witness",
      "Show that the goal is met, as a command that passes on the work and fails on the base. Theseus runs it on clean checkouts of both, with only your new files. It must run the changed code: looking at files counts only if all the change is prose.",
    ),
  ]
}

/** Whether it runs a program that is no shell utility, or a script of the project's that is no test. */
const runsCode = Effect.fnUntraced(function* (tree: Tree, { command, files }: Probe) {
  const [{ origin, vault }, { kindOf }] = [yield* Workspace, yield* Toolchains]
  const all = yield* vault.files(yield* withFiles(tree, files))
  const { programs, found } = yield* scriptsRunBy({ command, folder: origin.folder }, all)
  const isProjects = (path: string) =>
    !files.some((file) => file.path === path) && !kindOf(path, origin.folder).test && !isNamedAsTest(path)
  return programs.some(({ name }) => !utilities.includes(name)) || [...found].some(isProjects)
})
