import type { CriterionResult, Status } from "theseus-missions"
import { type Forecast, isOver, type MissionView } from "theseus-missions/harness"
import { cost, counted, spending } from "./figures.js"
import { hanging, oneLine, type Paint, plain, program, type Style } from "./terminal.js"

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

/** The first line says what failed, and the end of the output usually says why, once Node's own frames are out. */
const excerpt = (detail: string, keep = 20): string => {
  const [first = "", ...rest] = detail.split("\n").filter((line) => !/^\s.*\bnode:[\w/]+:\d+:\d+\)?$/.test(line))
  return [
    first,
    ...(rest.length > keep ? [`[${counted(rest.length - keep, "line")} left out]`] : []),
    ...rest.slice(-keep),
  ].join("\n")
}

const describeCriterion = ({ name, kind, before, after, detail }: CriterionResult, paint: Paint): string => {
  const latest = after ?? before
  const mark = after === null ? paint("dim", "·") : after === "pass" ? paint("green", "✓") : paint("red", "✗")
  const course = [before, after].filter((outcome) => outcome !== null).join(" → ") || "not run"
  const head = `  ${mark} ${oneLine(name, 80)}${kind === "check" ? "" : ` (${kind})`}  ${course}`
  if (after === "fail") return `${head}\n${paint("dim", indented(excerpt(detail), "      "))}`
  return latest === null ? head : `${head}  ${paint("dim", oneLine(detail.split("\n")[0] ?? "", 100))}`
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
  if (status === "done")
    return commit ? [review, [`apply ${id}`, "put it in your working tree"]] : [[`report ${id}`, "write it up"]]
  if (status === "unverified" && commit) return [review, [`apply ${id} --force`, "take it, if you agree with it"]]
  if (status === "running") return [watch]
  if (!isOver(mission)) return [[`resume ${id}`, "go on from where it stands"]]
  const again = reason?.kind === "setup" ? "once that is mended; other checks need a new dispatch" : "with fresh budget"
  return [
    [`log ${id}`, "see what happened"],
    ...(commit ? [review] : []),
    [`continue ${id} "FEEDBACK"`, `try again, ${again}`],
  ]
}

export const describeNext = (mission: MissionView, paint: Paint, tended: boolean): string => {
  const next = nextCommands(mission, tended)
  const width = Math.max(...next.map(([command]) => command.length))
  const lines = next.map(
    ([command, purpose], index) =>
      `  ${paint("dim", index === 0 ? "next   " : "       ")} ${paint("bold", `${program} ${command.padEnd(width)}`)}  ${paint("dim", `# ${purpose}`)}`,
  )
  return lines.join("\n")
}

export const describeMission = (mission: MissionView, paint: Paint, tended: boolean): string => {
  const { id, status, evidence, reason, usage, files, branch, yardstick } = mission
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
    mission.criteria.map((criterion) => describeCriterion(criterion, paint)),
    status === "unverified" && yardstick?.diff
      ? [paint("dim", indented(yardstick.diff.split("\n").slice(0, 60).join("\n").trimEnd(), "      "))]
      : [],
    [
      ...(mission.summary.trim() === "" ? [] : [field("agent", mission.summary.trim())]),
      ...mission.notes.map((note) => field("note", note)),
      field("mission", `${id} in ${mission.repo}`),
      ...(branch ? [field("branch", `${branch}, ${counted(files.length, "file")}: ${changed}`)] : []),
      field("used", `${counted(usage.steps, "step")} · ${spending(usage, mission.runningMillis)}`),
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
