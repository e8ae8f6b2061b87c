import { resolve } from "node:path"
import { Effect, Option } from "effect"
import { Argument, Command, Flag } from "effect/cli"
import { MissionsError } from "theseus-missions/harness"
import { ask, isInteractive, isYes } from "../ask.js"
import { hostNames, parts } from "../install/choices.js"
import { compare } from "../install/compatibility.js"
import { carryOut, type Direction, type Outcome, preview, type Step } from "../install/plan.js"
import { findSite } from "../install/site.js"
import { print, type Subcommand, toggle } from "../root.js"
import { hanging, type Paint, painter, plain, program, type Style, say } from "../terminal.js"

// Loaded on use, so that no other command pays for them.
const steps = Effect.promise(() => import("../install/steps.js"))

const styles: Readonly<Record<string, Style>> = {
  changed: "green",
  ok: "green",
  planned: "cyan",
  conflict: "yellow",
  warn: "yellow",
  failed: "red",
  fail: "red",
}

const row = (paint: Paint, mark: string, name: string, detail: string) =>
  hanging(`  ${paint(styles[mark] ?? "dim", mark.padEnd(9))} ${name.padEnd(11)} `, plain(detail), process.stdout)

const table = (outcomes: ReadonlyArray<Outcome>, paint: Paint) =>
  outcomes.map(({ step, result, detail }) => row(paint, result, step, detail)).join("\n")

const consent = {
  dryRun: toggle("dry-run", "List the plan, and write nothing"),
  yes: toggle("yes", "Do not ask first"),
}

const hosts = Flag.Literals("host", hostNames).pipe(Flag.withMetavar("NAME"), Flag.atLeast(0))

/** Shows the plan, gets consent, carries it out and reports. */
const execute = Effect.fnUntraced(function* (
  plan: ReadonlyArray<Step>,
  direction: Direction,
  { dryRun, yes }: { readonly dryRun: boolean; readonly yes: boolean },
  closing: string,
) {
  const foreseen = yield* preview(plan, direction)
  const verb = direction === "apply" ? "set up" : "removed"
  const hasWork = foreseen.some(({ result }) => result === "planned")
  if (hasWork && !dryRun && !yes) {
    yield* say(`What is planned will be ${verb}:\n${table(foreseen, painter(process.stderr))}`)
    const message = isInteractive()
      ? "Nothing was changed."
      : "Nothing was changed. Pass --yes to go ahead with no terminal."
    if (!isYes(yield* ask("Go ahead? [y/N] "))) return yield* new MissionsError({ kind: "usage", message })
  }
  const outcomes = dryRun ? foreseen : yield* carryOut(plan, direction)
  const clean = outcomes.every(({ result }) => result !== "conflict" && result !== "failed")
  const ending = dryRun
    ? `Nothing was changed. What is planned would be ${verb}.`
    : clean
      ? closing
      : `Not everything could be ${verb}.`
  yield* print({ steps: outcomes }, (paint) => `${table(outcomes, paint)}\n\n${ending}`.trimEnd(), clean ? 0 : 1)
})

export const setup: Subcommand<"setup"> = Command.make(
  "setup",
  {
    ...consent,
    hosts: Flag.withDescription(hosts, "claude-code or codex; repeat for both (default: those found)"),
    scope: Flag.Literals("scope", ["user", "project"]).pipe(
      Flag.withDescription("user (default), or project for the current folder"),
      Flag.withMetavar("SCOPE"),
      Flag.withDefault("user"),
    ),
  },
  Effect.fnUntraced(function* ({ hosts, scope, ...consent }) {
    const project = scope === "project" ? process.cwd() : undefined
    const plan = yield* (yield* steps).setupSteps(yield* findSite, { hosts, project })
    yield* execute(
      plan,
      "apply",
      consent,
      `Start a new session of your host to use it. \`${program} doctor\` says whether the daemon has a model.`,
    )
  }),
).pipe(Command.withDescription("Start the daemon, and add it to each host"))

export const uninstall: Subcommand<"uninstall"> = Command.make(
  "uninstall",
  {
    ...consent,
    only: Flag.Literals("only", parts).pipe(
      Flag.withDescription(`Just this part, of ${parts.join(", ")}; repeat for more`),
      Flag.withMetavar("PART"),
      Flag.atLeast(0),
    ),
    hosts: Flag.withDescription(hosts, "Just this host's entries"),
    missions: toggle("missions", "Also delete every mission's log and clone"),
    repo: Flag.String("repo").pipe(
      Flag.withDescription("Also delete this folder's .theseus/"),
      Flag.withMetavar("DIR"),
      Flag.optional,
    ),
  },
  Effect.fnUntraced(function* ({ only, hosts, missions, repo, ...consent }) {
    const [site, { missionFiles, partSteps, repositoryFiles }] = [yield* findSite, yield* steps]
    const named = hosts.length > 0 ? [...only, "hosts"] : only
    const chosen = parts.filter((part) => named.length === 0 || named.includes(part))
    const plan = [
      ...(yield* Effect.forEach(chosen, (part) => partSteps(site, part, hosts))).flat(),
      ...(missions ? [yield* missionFiles(site)] : []),
      ...Option.toArray(repo).map((folder) => repositoryFiles(site, resolve(folder))),
    ]
    yield* execute(
      plan,
      "undo",
      consent,
      `Your ${missions ? "" : "missions, "}configuration and keys stay in ${site.home}.`,
    )
  }),
).pipe(Command.withDescription("Undo the setup, keeping missions unless told otherwise"))

export const doctor: Subcommand<"doctor"> = Command.make(
  "doctor",
  {},
  Effect.fnUntraced(function* () {
    const { diagnose } = yield* Effect.promise(() => import("../install/doctor.js"))
    const checks = yield* diagnose(yield* findSite)
    const ok = checks.every(({ status }) => status !== "fail")
    yield* print(
      { ok, checks },
      (paint) => checks.map(({ name, status, detail }) => row(paint, status, name, detail)).join("\n"),
      ok ? 0 : 1,
    )
  }),
).pipe(Command.withDescription("Check that Theseus can work here, and change nothing"))

export const compat: Subcommand<"compat"> = Command.make(
  "compat",
  { file: Argument.String("file").pipe(Argument.withDescription("A plugin's compatibility.yaml")) },
  Effect.fnUntraced(function* ({ file }) {
    const result = yield* Effect.try({
      try: () => compare(file),
      catch: (cause) =>
        new MissionsError({
          kind: "config",
          message: `${file} cannot be used: ${cause instanceof Error ? cause.message : cause}`,
        }),
    })
    yield* print(result, () => plain(result.message), result.compatible ? 0 : 1)
  }),
).pipe(Command.withDescription("Say whether a plugin works with this Theseus; exit 1 if not"))
