import { resolve } from "node:path"
import { Effect } from "effect"
import { Flag } from "effect/cli"
import { refuse } from "#harness"
import { plain } from "#wording"
import { ask, isInteractive, isYes } from "../ask.js"
import { hostNames, parts } from "../install/choices.js"
import { compare } from "../install/compatibility.js"
import { carryOut, type Direction, type Outcome, preview, type SetupStep } from "../install/plan.js"
import { findSite } from "../install/site.js"
import { argument, print, type Subcommand, subcommand, toggle, valued } from "../root.js"
import { hanging, type Paint, painter, program, type Style, say } from "../terminal.js"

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
  plan: ReadonlyArray<SetupStep>,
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
    if (!isYes(yield* ask("Go ahead? [y/N] "))) return yield* refuse("usage", message)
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

export const setup: Subcommand = subcommand(
  "setup",
  "Start the daemon, and add it to each host",
  {
    ...consent,
    hosts: Flag.withDescription(hosts, "claude-code or codex; repeat for both (default: those found)"),
    scope: valued(
      Flag.Literals("scope", ["user", "project"]),
      "SCOPE",
      "user (default), or project for the current folder",
    ),
  },
  function* ({ hosts, scope, ...consent }) {
    const project = scope === "project" ? process.cwd() : undefined
    const plan = yield* (yield* steps).setupSteps(yield* findSite, { hosts, project })
    yield* execute(
      plan,
      "apply",
      consent,
      `A host that is listed above gets it in its next session. \`${program} doctor\` says whether the daemon has a model.`,
    )
  },
)

export const uninstall: Subcommand = subcommand(
  "uninstall",
  "Undo the setup, keeping missions unless told otherwise",
  {
    ...consent,
    only: Flag.Literals("only", parts).pipe(
      Flag.withDescription(`Just this part, of ${parts.join(", ")}; repeat for more`),
      Flag.withMetavar("PART"),
      Flag.atLeast(0),
    ),
    hosts: Flag.withDescription(hosts, "Just this host's entries"),
    missions: toggle("missions", "Also delete every mission's log and clone"),
    repo: valued(Flag.String("repo"), "DIR", "Also delete this folder's .theseus/"),
  },
  function* ({ only, hosts, missions, repo, ...consent }) {
    const [site, { missionFiles, partSteps, repositoryFiles }] = [yield* findSite, yield* steps]
    const named = hosts.length > 0 ? [...only, "hosts"] : only
    const chosen = parts.filter((part) => named.length === 0 || named.includes(part))
    const plan = [
      ...(yield* Effect.forEach(chosen, (part) => partSteps(site, part, hosts))).flat(),
      ...(missions ? [yield* missionFiles(site)] : []),
      ...(repo === undefined ? [] : [repositoryFiles(site, resolve(repo))]),
    ]
    yield* execute(
      plan,
      "undo",
      consent,
      `Your ${missions ? "" : "missions, "}configuration and keys stay in ${site.home}.`,
    )
  },
)

export const doctor: Subcommand = subcommand(
  "doctor",
  "Check that Theseus can work here, and change nothing",
  { offline: toggle("offline", "Do not call the model") },
  function* (options) {
    const { diagnose } = yield* Effect.promise(() => import("../install/doctor.js"))
    const checks = yield* diagnose(yield* findSite, options)
    const ok = checks.every(({ status }) => status !== "fail")
    yield* print(
      { ok, checks },
      (paint) => checks.map(({ name, status, detail }) => row(paint, status, name, detail)).join("\n"),
      ok ? 0 : 1,
    )
  },
)

export const compat: Subcommand = subcommand(
  "compat",
  "Say whether a plugin works with this Theseus; exit 1 if not",
  { file: argument("file", "A plugin's compatibility.yaml") },
  function* ({ file }) {
    const result = yield* Effect.try({
      try: () => compare(file),
      catch: (cause) => refuse("config", `${file} cannot be used: ${cause instanceof Error ? cause.message : cause}`),
    })
    yield* print(result, () => plain(result.message), result.compatible ? 0 : 1)
  },
)
