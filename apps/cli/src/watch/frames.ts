import { basename } from "node:path"
import type { Terminal } from "effect"
import type { MissionView } from "#schemas"
import { ago, counted, dollars, gistOf, isHosted, priceOf, spending, standingOf, type Tone, tally } from "#wording"
import { oneLine, type Paint, program, type Style } from "../terminal.js"

const looks: Record<Tone, readonly [Style, mark: string]> = {
  good: ["green", "✓"],
  bad: ["red", "✗"],
  attention: ["yellow", "!"],
  active: ["cyan", "●"],
  quiet: ["dim", "·"],
}

const cell = (text: string, width: number) => {
  const cut = oneLine(text, width)
  return cut + " ".repeat(Math.max(0, width - Bun.stringWidth(cut)))
}

const badge = (mission: MissionView, paint: Paint) => {
  const { tone, label } = standingOf(mission)
  const [style, mark] = looks[tone]
  return paint(style, `${mark} ${label.padEnd(11)}`)
}

/** In a narrow window the facts give way to the goal, the last first. */
const row = (mission: MissionView, isSelected: boolean, columns: number, paint: Paint) => {
  const { id, goal, repo, createdAt, endedAt } = mission
  const facts = [
    priceOf(mission).padStart(8),
    ago(endedAt ?? createdAt).padStart(8),
    cell(basename(repo), 14),
    cell(id, 12),
  ]
  const room = () => columns - 17 - facts.reduce((width, fact) => width + 2 + Bun.stringWidth(fact), 0)
  while (facts.length > 0 && room() < 30) facts.pop()
  const title = cell(goal, Math.max(1, room()))
  const lead = isSelected
    ? `${paint("bold", "❯")} ${badge(mission, paint)} ${paint("bold", title)}`
    : `  ${badge(mission, paint)} ${title}`
  return [lead, ...facts.map((fact) => paint("dim", fact))].join("  ")
}

const framed = (head: string, body: ReadonlyArray<string>, foot: ReadonlyArray<string>, rows: number) => [
  head,
  "",
  ...Array.from({ length: rows - 2 - foot.length }, (_, index) => body[index] ?? ""),
  ...foot,
]

export const listFrame = (
  missions: ReadonlyArray<MissionView>,
  selected: MissionView | undefined,
  { columns, rows }: Terminal.Size,
  paint: Paint,
): ReadonlyArray<string> => {
  const { needsYou, inProgress, proven, failed, costUsd, unpriced } = tally(missions)
  const head = [
    paint("bold", "Theseus"),
    paint(needsYou > 0 ? "yellow" : "dim", `${needsYou} need${needsYou === 1 ? "s" : ""} you`),
    `${inProgress} in progress`,
    `${proven} proven`,
    `${failed} failed`,
    costUsd === null ? "cost unknown" : `${dollars(costUsd)}${unpriced > 0 ? ` and ${unpriced} unpriced` : ""}`,
  ].join(paint("dim", " · "))
  if (!selected) {
    const advice = ["No missions yet. Start one with:", `${program} dispatch "GOAL" --check "COMMAND"`]
    return framed(head, advice, [paint("dim", "q quit")], rows)
  }

  const lines = [...Map.groupBy(missions, (mission) => standingOf(mission).group)].flatMap(([group, members]) => [
    paint("dim", group.toUpperCase()),
    ...members,
    "",
  ])
  const foot = ["", oneLine(gistOf(selected), columns), paint("dim", "↑↓ choose · enter follow · q quit")]
  const height = rows - 2 - foot.length
  const top = Math.max(0, Math.min(lines.indexOf(selected) - (height >> 1), lines.length - 1 - height))
  const body = lines
    .slice(top, top + height)
    .map((line) => (typeof line === "string" ? line : row(line, line === selected, columns, paint)))
  return framed(head, body, foot, rows)
}

/** The rows that `missionFrame` has for its lines. */
export const roomIn = ({ rows }: Terminal.Size): number => Math.max(0, rows - 5)

export const missionFrame = (
  mission: MissionView,
  lines: ReadonlyArray<string>,
  size: Terminal.Size,
  paint: Paint,
): ReadonlyArray<string> => {
  const { goal, usage, runningMillis } = mission
  const { columns, rows } = size
  const below = lines.length - roomIn(size)
  const foot = [
    below > 0 ? paint("dim", `  ↓ ${counted(below, "line")} below`) : "",
    isHosted(mission)
      ? "The host's steps, tokens and cost are unknown"
      : `${counted(usage.steps, "step")} · ${spending(usage, runningMillis)}`,
    paint("dim", "↑↓ scroll · esc back · q quit"),
  ]
  return framed(
    `${badge(mission, paint)} ${paint("bold", oneLine(goal, Math.max(1, columns - 14)))}`,
    lines,
    foot,
    rows,
  )
}
