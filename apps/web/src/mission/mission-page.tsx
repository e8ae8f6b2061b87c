import type { ComponentChildren, JSX } from "preact"
import type { MissionView, Outline } from "../../../../packages/schemas/src/unlisted.js"
import { ago, firstLine, folderName } from "../../../../packages/wording/src/dates.js"
import { counted } from "../../../../packages/wording/src/figures.js"
import { hasCause, progressOf, standingOf } from "../../../../packages/wording/src/standing.js"
import * as api from "../api.js"
import { Blank, Disc, Fold, goTo, Icon, Loading, Output, PageTitle, Problem, Prose } from "../parts.js"
import { usePolled } from "../polled.js"
import { linkTo } from "../route.js"
import { Actions } from "./actions.js"
import { Changes } from "./changes.js"
import { Composer } from "./composer.js"
import { useFeed } from "./feed.js"
import { Probes } from "./probes.js"
import { Spending } from "./spending.js"
import { Timeline } from "./timeline.js"
import { Findings } from "./verdict.js"

const longestTitle = 160

const Section = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section aria-label={title} tabIndex={-1}>
    <h2 class="eyebrow">{title}</h2>
    {children}
  </section>
)

const Sections = ({ titles }: { titles: ReadonlyArray<string> }) => (
  <nav class="sections" aria-label="Sections">
    {titles.map((title) => (
      <button
        key={title}
        type="button"
        onClick={() => goTo(document.querySelector<HTMLElement>(`main section[aria-label="${title}"]`))}
      >
        {title}
      </button>
    ))}
  </nav>
)

const explain = (mission: MissionView): string => {
  const { status, reason, criteria, usage } = mission
  if (mission.missions && (!reason || reason.kind === "missions")) return progressOf(mission.missions)
  if (reason?.kind === "challenged") return reason.message
  const why = standingOf(mission).advice ?? (reason && firstLine(reason.message))
  if (why) return why
  if (status === "running")
    return `${counted(usage.steps, "step")} so far. The verdict comes when the agent has finished.`
  return criteria.length === 0
    ? "It required no evidence."
    : `${criteria.length === 1 ? "The criterion holds" : `All ${criteria.length} criteria hold`}, on a clean checkout of the work.`
}

const Verdict = (props: { mission: MissionView; outputs: Outline["outputs"]; onChange: () => void }) => {
  const { mission, outputs } = props
  const { reason, subject, workspace } = mission
  const standing = standingOf(mission)
  const { tone, label, advice } = standing
  const cause =
    !["question", "missions", "challenged"].includes(reason?.kind ?? "") && hasCause(mission)
      ? (reason?.message ?? "")
      : ""
  // With no advice, the first line of the cause stands in its place. Below that is a command's output.
  const more = advice ? cause : cause.trim().replace(/^[^\n]*\n*/, "")
  return (
    <section class="card verdict" aria-label="Verdict" tabIndex={-1}>
      <div class={`verdict-head ${tone}`}>
        <Disc {...standing} />
        <div class="verdict-words" aria-live="polite">
          <h2>{label}</h2>
          <Prose text={explain(mission)} />
        </div>
        <Actions {...props} />
        {more && <Output text={more} />}
        {reason?.kind === "host" && workspace && (
          <p class="workspace">
            It works in <code>{workspace}</code>
          </p>
        )}
        {reason?.kind === "question" && (
          <div class="question">
            <Prose text={reason.message} />
            <Composer key={subject} type="answer" {...props} />
          </div>
        )}
      </div>
      <Findings mission={mission} outputs={outputs} />
    </section>
  )
}

const Facts = ({ mission }: { mission: MissionView }) => {
  const { id, model, branch, commit, base, sandbox } = mission
  const facts = {
    Id: id,
    Branch: branch,
    Commit: commit?.slice(0, 12),
    Base: base.slice(0, 12),
    Sandbox: sandbox,
    Model: model === "host" ? "the host's own" : model,
  }
  return (
    <dl class="card facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
      {Object.entries({ Campaign: mission.campaign, "Retry of": mission.follows, "Retried as": mission.successor }).map(
        ([name, other]) =>
          other && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <a href={linkTo({ page: `missions/${other}` })}>{other}</a>
              </dd>
            </div>
          ),
      )}
    </dl>
  )
}

const Heading = ({ mission: { goal, repo, createdAt } }: { mission: MissionView }) => {
  const title = firstLine(goal)
  return (
    <header class="mission-head">
      <p class="crumbs">
        <a href={linkTo({ page: "" })}>
          <Icon name="back" />
          Missions
        </a>
        <a href={linkTo({ page: "", repo })} title={repo}>
          {folderName(repo)}
        </a>
        <time dateTime={createdAt}>dispatched {ago(createdAt)}</time>
      </p>
      <PageTitle>{title.length > longestTitle ? `${title.slice(0, longestTitle)}…` : title}</PageTitle>
      {title.slice(0, longestTitle) !== goal.trim() && (
        <Fold summary="The whole goal">
          <Output text={goal} />
        </Fold>
      )}
    </header>
  )
}

export const MissionPage = ({ id }: { id: string }): JSX.Element => {
  const { value: mission, refusal, refresh } = usePolled(() => api.show(id), id, 1000)
  const [feed, showEarlier] = useFeed(id, mission?.endedAt)

  if (refusal && !mission)
    return (
      <Blank title="This mission cannot be shown" isPage>
        <p>
          <Prose text={refusal} />
        </p>
        <a class="button" href={linkTo({ page: "" })}>
          Back to the list
        </a>
      </Blank>
    )
  if (!mission) return <Loading what="the mission" />
  const { status, endedAt, summary, reason, challenge } = mission
  const hasProbes = challenge !== null && challenge.counterTests.length + challenge.witnesses.length > 0
  const lastAt = status === "running" && feed?.events.findLast(({ type }) => type !== "mission.command")?.at
  const sinceLastEvent = lastAt ? Math.max(0, Date.now() - Date.parse(lastAt)) : 0
  return (
    <article class="mission">
      <Heading mission={mission} />
      <Sections
        titles={["Verdict", ...(hasProbes ? ["The challenger's tests"] : []), "Changes", "Timeline", "Budget"]}
      />
      <div class="mission-body">
        <Problem text={refusal && `This page may be out of date. ${refusal}`} />
        <Verdict mission={mission} outputs={feed?.outputs ?? []} onChange={refresh} />
        {endedAt !== null && summary.trim() !== "" && (
          <Section title="What the agent says">
            <p class="claim">
              <Prose text={summary.trim()} />
            </p>
          </Section>
        )}
        {hasProbes && (
          <Section title="The challenger's tests">
            <Probes {...challenge} />
          </Section>
        )}
        <Section title="Changes">
          <Changes mission={mission} />
        </Section>
        <Section title="Timeline">
          {feed ? (
            <Timeline
              feed={feed}
              isLive={status === "running"}
              hasAgent={!mission.given && !mission.missions}
              showEarlier={showEarlier}
            />
          ) : (
            <Loading what="the timeline" />
          )}
          {reason?.kind !== "host" && (
            <Composer type={endedAt === null ? "steer" : "continue"} mission={mission} onChange={refresh} />
          )}
        </Section>
      </div>
      <div class="mission-side">
        <Section title="Budget">
          {feed ? (
            <Spending {...feed} mission={mission} runningMillis={mission.runningMillis + sinceLastEvent} />
          ) : (
            <Loading what="the budget" />
          )}
        </Section>
        <Section title="Details">
          <Facts mission={mission} />
        </Section>
      </div>
    </article>
  )
}
