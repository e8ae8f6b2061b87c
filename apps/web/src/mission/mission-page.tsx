import type { ComponentChildren, JSX } from "preact"
import type { Mission } from "theseus-missions/api"
import { counted } from "../../../cli/src/figures.js"
import * as api from "../api.js"
import { Patch } from "../diff/patch.js"
import { Blank, Disc, Fold, Icon, Loading, Output, PageTitle, Problem, Prose } from "../parts.js"
import { usePolled } from "../polled.js"
import { withReview } from "../reviews.js"
import { linkTo } from "../route.js"
import { hasCause, type Reviewed, standingOf } from "../standing.js"
import { ago, firstLine, folderName } from "../wording.js"
import { Actions, Composer } from "./controls.js"
import { useFeed } from "./feed.js"
import { Spending } from "./spending.js"
import { Timeline } from "./timeline.js"
import { Findings } from "./verdict.js"

const longestTitle = 160

const Section = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section aria-label={title}>
    <h2 class="eyebrow">{title}</h2>
    {children}
  </section>
)

const explain = (mission: Mission): string => {
  const { status, reason, criteria, usage } = mission
  const why = standingOf(mission).advice ?? (reason && firstLine(reason.message))
  if (why) return why
  if (status === "running")
    return `${counted(usage.steps, "step")} so far. The verdict comes when the agent has finished.`
  return criteria.length === 0
    ? "It required no evidence."
    : `${criteria.length === 1 ? "The criterion holds" : `All ${criteria.length} criteria hold`}, on a clean checkout of the work.`
}

const Verdict = (props: { mission: Reviewed; onChange: () => void }) => {
  const { mission } = props
  const { reason, subject, workspace } = mission
  const standing = standingOf(mission)
  const { tone, label, advice } = standing
  const cause = reason?.kind !== "question" && hasCause(mission) ? (reason?.message ?? "") : ""
  // With no advice, the first line of the cause stands in its place. Below that is a command's output.
  const more = advice ? cause : cause.trim().replace(/^[^\n]*\n*/, "")
  return (
    <section class="card verdict" aria-label="Verdict">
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
      <Findings mission={mission} />
    </section>
  )
}

const Changes = ({ mission: { id, status, commit, reason } }: { mission: Mission }) => {
  const isChanging = status === "running" || reason?.kind === "host"
  const { value, refusal } = usePolled(() => api.diff(id), `${status} ${commit}`, isChanging ? 3000 : undefined)
  if (refusal) return <Problem text={refusal} />
  if (!value) return <Loading what="the diff" />
  return value.diff ? <Patch text={value.diff} /> : <p class="card nothing">No file has changed.</p>
}

const Facts = ({ mission }: { mission: Mission }) => {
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
    </dl>
  )
}

const Heading = ({ mission: { goal, repo, createdAt } }: { mission: Mission }) => {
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
  const { value: mission, refusal, refresh } = usePolled(() => api.show(id).then(withReview), id, 1000)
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
  const { status, endedAt, summary, reason } = mission
  const lastAt = status === "running" && feed?.events.findLast(({ type }) => type !== "mission.command")?.at
  const sinceLastEvent = lastAt ? Math.max(0, Date.now() - Date.parse(lastAt)) : 0
  return (
    <article class="mission">
      <Heading mission={mission} />
      <div class="mission-body">
        <Problem text={refusal && `This page may be out of date. ${refusal}`} />
        <Verdict mission={mission} onChange={refresh} />
        {endedAt !== null && summary.trim() !== "" && (
          <Section title="What the agent says">
            <p class="claim">
              <Prose text={summary.trim()} />
            </p>
          </Section>
        )}
        <Section title="Changes">
          <Changes mission={mission} />
        </Section>
        <Section title="Timeline">
          {feed ? (
            <Timeline feed={feed} isLive={status === "running"} showEarlier={showEarlier} />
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
