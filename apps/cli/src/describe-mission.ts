import type { CriterionResult, Status } from "#core"
import type { Forecast } from "#proof"
import { isOver, type MemberView, type MissionView, type TriedProbe } from "#schemas"
import { quoted } from "#toolchains"
import { clip, clock, cost, counted, plain, reviews, spending } from "#wording"
import { hanging, oneLine, type Paint, program, type Style } from "./terminal.js"

const statuses: Record<Status, { readonly exitCode: number; readonly style: Style }> = {
  done: { exitCode: 0, style: "green" },
  failed: { exitCode: 1, style: "red" },
  unverified: { exitCode: 3, style: "yellow" },
  queued: { exitCode: 4, style: "cyan" },
  running: { exitCode: 4, style: "cyan" },
  waiting: { exitCode: 4, style: "yellow" },
  interrupted: { exitCode: 4, style: "yellow" },
  cancelled: { exitCode: 5, style: "dim" },
}

export const exitCodeOf = (status: Status): number => statuses[status].exitCode

export const indented = (text: string, by = "  "): string => plain(text).replace(/^(?=.)/gm, by)

/** A failing test's own output comes first, and a log usually ends in the cause. Node's own frames say nothing. */
const excerpt = (detail: string, keep = 24): string => {
  const lines = detail.split("\n").filter((line) => !/^\s.*\bnode:[\w/]+:\d+:\d+\)?$/.test(line))
  const [head, tail] = [Math.ceil(keep * 0.6), Math.floor(keep * 0.4)]
  if (lines.length <= keep + 1) return lines.join("\n")
  return [...lines.slice(0, head), `[${counted(lines.length - keep, "line")} left out]`, ...lines.slice(-tail)].join(
    "\n",
  )
}

const describeCriterion = (
  { name, kind, before, after, detail }: CriterionResult,
  paint: Paint,
  isEnded = false,
): string => {
  const latest = after ?? before
  const mark = after === null ? paint("dim", "·") : after === "pass" ? paint("green", "✓") : paint("red", "✗")
  const course = [before, after ?? (isEnded ? "not run" : null)].filter(Boolean).join(" → ") || "not run"
  const head = `  ${mark} ${oneLine(name, 80)}${kind === "check" ? "" : ` (${kind})`}  ${course}`
  if (kind === "challenge" && detail !== "")
    return `${head}\n${paint("dim", hanging("      ", plain(detail), process.stdout))}`
  if (after === "fail") return `${head}\n${paint("dim", indented(excerpt(detail), "      "))}`
  return latest === null || (isEnded && after === null)
    ? head
    : `${head}  ${paint("dim", oneLine(detail.split("\n")[0] ?? "", 100))}`
}

const describeProbe = (
  what: string,
  { claim, command, files, base, work, detail }: TriedProbe,
  paint: Paint,
): string => {
  const mark = work === "pass" ? paint("green", "✓") : paint("red", "✗")
  const head = hanging(`  ${mark} `, `${what}: ${plain(claim)}`, process.stdout)
  const run = `$ ${work === "pass" ? oneLine(command, 100) : command}\n${base} on the base, ${work} on the work`
  const red = [
    ...files.map(({ path, text }) => `${path}:\n${indented(clip(text, 2000).trimEnd())}`),
    excerpt(detail, 12),
  ]
  return `${head}\n${paint("dim", indented([run, ...(work === "fail" ? red : [])].join("\n"), "      "))}`
}

/** A campaign's missions as a table, a line each. */
export const describeMembers = (
  members: ReadonlyArray<MemberView>,
  paint: Paint,
  width: number,
): ReadonlyArray<string> => {
  const longest = Math.min(24, Math.max(...members.map(({ name }) => name.length)))
  return members.map(({ name, id, status, landed, detail }) => {
    const [label, style] = landed
      ? (["landed", "green"] as const)
      : status === "pending" || status === "blocked"
        ? ([status, "dim"] as const)
        : [status, statuses[status].style]
    const line = `  ${oneLine(name, longest).padEnd(longest)}  ${paint(style, label.padEnd(11))} ${paint("dim", (id ?? "").padEnd(12))}  ${oneLine(detail, 200)}`
    return Bun.sliceAnsi(line.trimEnd(), 0, width)
  })
}

export const localTime = (iso: string): string => new Date(iso).toLocaleString("sv").slice(0, 16)

/** `tended` says that the daemon runs the mission whenever it can go on. */
const nextCommands = (
  mission: MissionView,
  tended: boolean,
): ReadonlyArray<readonly [command: string, purpose: string]> => {
  const { id, status, reason, commit, subject, resumesAt } = mission
  const review = [`diff ${id}`, "read the change"] as const
  const watch = [`log ${id} --follow`, "watch it"] as const
  const wait = [
    `wait ${id}`,
    `the ${mission.pooled ? "pool" : "daemon"} runs it; this returns when it ends or needs you`,
  ] as const
  const thenResume = tended ? wait : ([`resume ${id}`, "then go on"] as const)
  if (reason?.kind === "missions" && (isOver(mission) || !resumesAt)) {
    const held = mission.missions?.filter((one) => one.id && !one.landed).slice(0, 5) ?? []
    const then = isOver(mission) ? ([`continue ${id}`, "after a retry or an accept of those"] as const) : thenResume
    return [
      ...held.map((one) => [`show ${one.id}`, `see what holds up ${one.name}`] as const),
      then,
      ...(commit ? [review] : []),
    ]
  }
  if (mission.missions && isOver(mission) && status !== "done")
    return [[`continue ${id}`, "go on, with fresh budget"], ...(commit ? [review] : [])]
  if (reason?.kind === "host")
    return [
      [`diff ${id}`, "see the host's work so far"],
      [`cancel ${id}`, "end it, and keep that work"],
    ]
  if (reason?.kind === "question") return [[`answer ${id} "TEXT" --subject ${subject}`, "answer it"], thenResume]
  if (reason?.kind === "approval")
    return [
      [`approve ${id} --subject ${subject}`, "allow this one call"],
      [`deny ${id} --subject ${subject}`, "or refuse it"],
      thenResume,
    ]
  if (tended && !isOver(mission) && (status !== "waiting" || resumesAt)) return [wait, watch]
  if (reason?.kind === "quota" && resumesAt)
    return [[`resume ${id}`, `after ${localTime(resumesAt)}, when the quota resets`]]
  const mended = quoted(["retry", id, ...mission.mend])
  const retry =
    mission.mend.length > 0
      ? [[mended, status === "failed" ? "go on, with that mended" : "or allow that, and prove it again"] as const]
      : []
  if (mission.review === "superseded") return [[`show ${mission.successor}`, "the retry that took its place"]]
  if (mission.given && isOver(mission))
    return [...retry, [`report ${id}`, "write it up"], [`log ${id}`, "see what was run"]]
  if (status === "done" || mission.review === "accepted")
    return commit
      ? [review, [`apply ${id}`, "put it in your working tree; or --commit, or `pr` for a pull request"]]
      : [[`report ${id}`, "write it up"]]
  if (status === "unverified" && commit)
    return [review, [`accept ${id}`, "if you agree with it"], ...retry, [`retry ${id} "FEEDBACK"`, "or send it back"]]
  if (status === "running") return [watch]
  if (!isOver(mission)) return [[`resume ${id}`, "go on from where it stands"]]
  const again =
    reason?.kind === "setup"
      ? "once that is mended; add any flag"
      : "go on from its work, with fresh budget; add feedback or any flag"
  return [
    [`log ${id}`, "see what happened"],
    ...(commit ? [review] : []),
    ...(retry.length > 0 ? retry : [[`retry ${id}`, again] as const]),
  ]
}

export const describeNext = (mission: MissionView, paint: Paint, tended: boolean): string => {
  const next = nextCommands(mission, tended)
  const width = Math.max(...next.map(([command]) => command.length))
  const lines = next.map(
    ([command, purpose], index) =>
      `  ${paint("dim", index === 0 ? "next   " : "       ")} ${paint("bold", `${program} ${plain(command).padEnd(width)}`)}  ${paint("dim", `# ${purpose}`)}`,
  )
  return lines.join("\n")
}

export const describeMission = (mission: MissionView, paint: Paint, tended: boolean): string => {
  const { id, status, evidence, reason, usage, files, branch, yardstick, challenge } = mission
  const why = reason?.kind ?? (status === "done" ? `evidence: ${evidence}` : undefined)
  const field = (label: string, text: string) =>
    hanging(`  ${paint("dim", label.padEnd(7))} `, plain(text), process.stdout)
  const changed =
    files
      .slice(0, 5)
      .map((file) => oneLine(file, 60))
      .join(", ") + (files.length > 5 ? ", …" : "")
  // What a person is asked to decide on is shown whole.
  const shorten = mission.subject === null ? excerpt : String

  return [
    [
      `${paint("bold", paint(statuses[status].style, status))}${why && why !== status ? ` (${plain(why)})` : ""}  ${oneLine(mission.goal, 100)}`,
      ...(reason ? [hanging("  ", plain(shorten(reason.message)), process.stdout)] : []),
    ],
    mission.missions
      ? describeMembers(mission.missions, paint, process.stdout.columns || 300)
      : mission.criteria.map((criterion) => describeCriterion(criterion, paint, isOver(mission))),
    [
      ...(challenge?.counterTests ?? []).map((probe) => describeProbe("counter-test", probe, paint)),
      ...(challenge?.witnesses ?? []).map((probe) => describeProbe("witness", probe, paint)),
    ],
    status === "unverified" && yardstick?.diff
      ? [paint("dim", indented(yardstick.diff.split("\n").slice(0, 60).join("\n").trimEnd(), "      "))]
      : [],
    [
      ...(mission.summary.trim() === "" ? [] : [field("agent", mission.summary.trim())]),
      ...mission.notes.map((note) => field("note", note)),
      ...(mission.review ? [field("review", reviews[mission.review])] : []),
      ...(mission.campaign ? [field("part of", mission.campaign)] : []),
      ...(mission.follows ? [field("follows", mission.follows)] : []),
      field("mission", `${id} in ${mission.repo}`),
      ...(branch ? [field("branch", `${branch}, ${counted(files.length, "file")}: ${changed}`)] : []),
      ...(mission.given
        ? [field("work", `${counted(files.length, "file")} since ${mission.base.slice(0, 12)}: ${changed}`)]
        : []),
      field(
        "used",
        usage.steps === 0 && mission.given
          ? clock(mission.runningMillis)
          : `${counted(usage.steps, "step")} · ${spending(usage, mission.runningMillis)}`,
      ),
    ],
    [describeNext(mission, paint, tended)],
  ]
    .filter((block) => block.length > 0)
    .map((block) => block.join("\n"))
    .join("\n\n")
}

export const describeList = (missions: ReadonlyArray<MissionView>, paint: Paint): string => {
  if (missions.length === 0) return `No missions yet. Start one with \`${program} dispatch "GOAL" --check "COMMAND"\`.`
  const room = Math.max(30, (process.stdout.columns || 140) - 66)
  const rows = missions.map(({ id, status, evidence, reason, createdAt, usage, goal }) => {
    const why = status === "done" ? evidence : reason?.kind === status ? "" : (reason?.kind ?? "")
    const when = localTime(createdAt)
    const price = usage.costUsd === null ? "" : cost(usage)
    return `${id}  ${paint(statuses[status].style, status.padEnd(11))} ${oneLine(why, 12).padEnd(12)} ${when} ${price.padStart(7)}  ${oneLine(goal, room)}`
  })
  return [
    paint(
      "dim",
      `${"ID".padEnd(12)}  ${"STATUS".padEnd(11)} ${"WHY".padEnd(12)} ${"STARTED".padEnd(16)}    COST  GOAL`,
    ),
    ...rows,
  ].join("\n")
}

export const describeForecast = ({ criteria, best, notes }: Forecast, paint: Paint): string => {
  const failing = criteria.filter(({ before }) => before === "fail" || before === "flaky")
  return [
    `Best possible verdict: ${paint(statuses[best.status].style, best.status)} (${best.status === "failed" ? best.reason?.kind : `evidence: ${best.evidence}`})`,
    [...notes, ...(best.reason ? [best.reason.message] : [])].map((note) => indented(note)).join("\n"),
    criteria.map((criterion) => describeCriterion(criterion, paint)).join("\n"),
    ...failing.map(
      ({ name, detail }) => `  ${oneLine(name, 100)}\n${paint("dim", indented(excerpt(detail), "      "))}`,
    ),
  ]
    .filter((block) => block !== "")
    .join("\n\n")
}
