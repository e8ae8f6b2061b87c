import type { JSX } from "preact"
import { counted } from "../../../cli/src/figures.js"
import { PageTitle } from "../parts.js"
import type { Tone } from "../standing.js"
import { tally } from "../tally.js"
import { dollars } from "../wording.js"
import type { Board } from "./board.js"

const Total = ({ label, value, tone }: { label: string; value: number | string; tone?: Tone }) => (
  <div class={value === 0 ? "" : tone}>
    <dt>{label}</dt>
    <dd>{value}</dd>
  </div>
)

export const Totals = ({ board: { missions = [], showOlder } }: { board: Board }): JSX.Element => {
  const { needsYou, inProgress, proven, failed, costUsd, unpriced } = tally(missions)
  return (
    <>
      <div class="home-title">
        <PageTitle>Missions</PageTitle>
        {showOlder && <p>Totals are of the {counted(missions.length, "mission")} shown</p>}
      </div>
      {missions.length > 0 && (
        <dl class="totals card">
          <Total label="Need you" value={needsYou} tone="attention" />
          <Total label="In progress" value={inProgress} tone="active" />
          <Total label="Proven" value={proven} tone="good" />
          <Total label="Failed" value={failed} tone="bad" />
          <Total
            label={unpriced > 0 ? `Spent, ${unpriced} unpriced` : "Spent"}
            value={costUsd === null ? "Unknown" : dollars(costUsd)}
          />
        </dl>
      )}
    </>
  )
}
