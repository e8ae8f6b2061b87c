import type { ComponentChildren, JSX } from "preact"
import type { Mission } from "theseus-missions/api"
import { counted } from "../../../cli/src/figures.js"
import * as api from "../api.js"
import { Patch } from "../diff/patch.js"
import { Blank, Disc, Fold, Icon, Loading, Output, PageTitle, Problem, Prose } from "../parts.js"
import { usePolled } from "../polled.js"
import { linkTo } from "../route.js"
import { standingOf } from "../standing.js"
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

const explain = ({ status, reason, criteria, usage, resumesAt, pooled }: Mission): string => {
  if (reason?.kind === "question") return "The agent waits for your answer."
  if (reason?.kind === "approval") return "The agent waits for you to allow this one call."
  if (reason?.kind === "quota" && resumesAt)
    return `${reason.message} It resets at ${new Date(resumesAt).toLocaleString()}.`
  if (reason?.kind === "host") return "The agent that opened it does the work. The verdict comes when that submits."
  if (reason) return firstLine(reason.message)
  if (status === "queued") return `It starts when ${pooled ? "a worker" : "the daemon"} has a free slot.`
  if (status === "interrupted") return "The process that ran it has gone. Nothing is lost: resume it to go on."
  if (status === "running")
    return `${counted(usage.steps, "step")} so far. The verdict comes when the agent has finished.`
  return criteria.length === 0
    ? "It required no evidence."
    : `${criteria.length === 1 ? "The criterion holds" : `All ${criteria.length} criteria hold`}, on a clean checkout of the work.`
}

const Verdict = (props: { mission: Mission; onChange: () => void }) => {
  const { mission } = props
  const { reason, subject } = mission
  const { tone, label } = standingOf(mission)
  // Below its first line a reason has a command's output. A host's is its brief, which is in the timeline.
  const more = !subject && reason?.kind !== "host" && reason?.message.trim().replace(/^[^\n]*\n*/, "")
  return (
    <section class="card verdict" aria-label="Verdict">
      <div class={`verdict-head ${tone}`}>
        <Disc tone={tone} />
        <div class="verdict-words" aria-live="polite">
          <h2>{label}</h2>
          <Prose text={explain(mission)} />
        </div>
        <Actions {...props} />
        {reason?.kind === "approval" && <Output text={reason.message} />}
        {more && <Output text={more} />}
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
  const { id, workspace, model, branch, commit, base, sandbox } = mission
  const facts = {
    Id: id,

    Branch: branch,
    Commit: commit?.slice(0, 12),
    Base: base.slice(0, 12),
    Sandbox: sandbox,
    Model: model,
    Workspace: workspace,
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
  const { value: mission, refusal, refresh } = usePolled(() => api.show(id), id, 1000)
  const [feed, showEarlier] = useFeed(id, mission?.endedAt)

  if (refusal)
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
            <Spending {...feed} usage={mission.usage} runningMillis={mission.runningMillis + sinceLastEvent} />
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
