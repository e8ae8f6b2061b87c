import type { JSX } from "preact"
import type { Usage } from "../../../../packages/core/src/budget.js"
import type { MissionView, Outline } from "../../../../packages/schemas/src/unlisted.js"
import { compact, dollars } from "../../../../packages/wording/src/dates.js"
import { clock } from "../../../../packages/wording/src/figures.js"
import { isHosted, isOnLogin, isUnpriced } from "../../../../packages/wording/src/tally.js"

const [width, height] = [240, 72]

const tokensOf = ({ inputTokens, outputTokens }: Usage) => inputTokens + outputTokens

interface ChartProps {
  readonly label: string
  readonly totals: ReadonlyArray<Usage>
  /** By class name, the largest first. */
  readonly series: Readonly<Record<string, (total: Usage) => number>>
  readonly limit: number | null
}

/** Running totals by step. The limit is drawn once it is near enough not to flatten them. */
const Chart = ({ label, totals, series, limit }: ChartProps) => {
  const last = totals.at(-1)
  if (!last) return null
  const most = Math.max(...Object.values(series).map((measure) => measure(last)))
  const ceiling = limit !== null && limit <= 4 * most ? limit : undefined
  const y = (value: number) => (height - (0.94 * height * value) / (Math.max(most, ceiling ?? 0) || 1)).toFixed(1)
  const x = ({ steps }: Usage) => (width * (last.steps === 0 ? 1 : steps / last.steps)).toFixed(1)
  return (
    <svg class="chart" viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none" role="img" aria-label={label}>
      {Object.entries(series).map(([name, measure]) => {
        const line = `M0 ${height}${totals.map((total) => `L${x(total)} ${y(measure(total))}`).join("")}`
        return (
          <g key={name} class={name}>
            <path class="area" d={`${line}V${height}Z`} />
            <path class="line" d={line} />
          </g>
        )
      })}
      {ceiling && <path class="limit" d={`M0 ${y(ceiling)}H${width}`} />}
    </svg>
  )
}

interface GaugeProps {
  readonly label: string
  readonly used: number | null
  readonly limit: number | null
  readonly format: (value: number) => string
}

const Gauge = ({ label, used, limit, format }: GaugeProps) => (
  <div class="gauge">
    <span>{label}</span>
    <span class="figure">
      <strong>{used === null ? "Unknown" : format(used)}</strong>
      {limit !== null && ` of ${format(limit)}`}
    </span>
    {used !== null && limit !== null && (
      <span class={used >= 0.9 * limit ? "bar bad" : "bar"}>
        {used > 0 && <i style={{ width: `${Math.min(100, (100 * used) / limit)}%` }} />}
      </span>
    )}
  </div>
)

interface Props extends Pick<Outline, "budget" | "continued" | "spending"> {
  readonly mission: MissionView
  readonly runningMillis: number
}

const whyUnpriced = (mission: MissionView) => {
  if (isHosted(mission)) return "The host works in its own session, where Theseus sees no steps, tokens or cost."
  return isOnLogin(mission)
    ? "It runs under your own login, which gives no price."
    : "The price table does not list its model."
}

export const Spending = ({ budget, continued, spending, mission, runningMillis }: Props): JSX.Element | null => {
  if (!budget) return null
  const { usage } = mission
  // A campaign spends through its missions.
  const used = (mission.missions ? usage : spending.at(-1)) ?? {
    steps: 0,
    inputTokens: 0,
    outputTokens: 0,
    cachedTokens: 0,
    costUsd: 0,
  }
  const cost = isUnpriced(mission) ? null : used.costUsd
  const hits = Math.round((100 * used.cachedTokens) / (used.inputTokens || 1))
  return (
    <div class="card spending">
      <Gauge label="Cost" used={cost} limit={budget.costUsd} format={dollars} />
      {cost === null ? (
        <p class="aside-note">{whyUnpriced(mission)}</p>
      ) : (
        <Chart
          label="Cost so far, by step"
          totals={spending}
          series={{ cost: ({ costUsd }) => costUsd ?? 0 }}
          limit={budget.costUsd}
        />
      )}
      {(spending.length > 0 || !isHosted(mission)) && (
        <>
          <Gauge label="Tokens" used={tokensOf(used)} limit={budget.tokens} format={compact} />
          {spending.length > 0 && (
            <>
              <Chart
                label="Tokens and cache hits so far, by step"
                totals={spending}
                series={{ tokens: tokensOf, cached: ({ cachedTokens }) => cachedTokens }}
                limit={budget.tokens}
              />
              <p class="legend">
                <span class="tokens">All tokens</span>
                <span class="cached">Cache hits, {hits}% of input</span>
              </p>
            </>
          )}
          <Gauge label="Steps" used={used.steps} limit={budget.steps} format={String} />
        </>
      )}
      <Gauge
        label={continued ? "Time in all" : "Time"}
        used={runningMillis}
        limit={continued ? null : budget.millis}
        format={(millis) => clock(millis).replace(/ 0[ms]$/, "")}
      />
      {continued && (
        <p class="aside-note">
          The budget began afresh when it was continued. In all: {usage.steps} steps, {compact(tokensOf(usage))} tokens
          {usage.costUsd !== null && `, ${dollars(usage.costUsd)}`}.
        </p>
      )}
    </div>
  )
}
