import type { JSX } from "preact"
import { dollars } from "../../../../packages/wording/src/dates.js"
import type { Tone } from "../../../../packages/wording/src/standing.js"
import { PageTitle } from "../parts.js"
import type { Board } from "./board.js"

const Total = ({ label, value, tone }: { label: string; value: number | string; tone?: Tone }) => (
  <div class={value === 0 ? "" : tone}>
    <dt>{label}</dt>
    <dd>{value}</dd>
  </div>
)

export const Totals = ({ board }: { board: Board }): JSX.Element => {
  const { needsYou, inProgress, proven, failed, costUsd, unpriced } = board.tally
  return (
    <>
      <div class="home-title">
        <PageTitle>Missions</PageTitle>
      </div>
      {board.repos.length > 0 && (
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
