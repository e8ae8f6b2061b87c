import type { JSX } from "preact"
import { useEffect, useState } from "preact/hooks"
import type { Command } from "theseus-missions"
import type { MissionView } from "../../../../packages/schemas/src/mission.js"
import { isCleared, reviews, standingOf } from "../../../../packages/wording/src/standing.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { Problem } from "../parts.js"
import { goToMission, linkTo } from "../route.js"

interface Props {
  readonly mission: MissionView
  readonly onChange: () => void
}

interface ActionProps {
  readonly label: string
  readonly isPrimary?: boolean
  readonly act: () => unknown
}

/** The second half of a double click would confirm itself, or approve a call that has not been read. */
const once = (act: () => unknown) => (event: MouseEvent) => event.detail < 2 && act()

const Action = ({ label, isPrimary, act }: ActionProps) => (
  <button type="button" class={isPrimary ? "button primary" : "button"} onClick={once(act)}>
    {label}
  </button>
)

/** For what is hard to take back: the first press only asks. */
const Confirmed = ({ label, question, act }: ActionProps & { question: string }) => {
  const [isAsking, setAsking] = useState(false)
  const press = () => {
    setAsking(!isAsking)
    if (isAsking) act()
  }
  return (
    <button
      type="button"
      class={isAsking ? "button danger" : "button"}
      onClick={once(press)}
      onBlur={() => setAsking(false)}
    >
      {isAsking ? question : label}
    </button>
  )
}

/** Flags as the keys of a request. All but `setup` and `require` are lists. */
const termsIn = (flags: ReadonlyArray<string>) => {
  const pairs = flags.flatMap((flag, index) => (index % 2 === 0 ? [[flag.slice(2), flags[index + 1]] as const] : []))
  const grouped = [...Map.groupBy(pairs, ([key]) => key)].map(
    ([key, own]) => [key, own.map(([, value]) => value)] as const,
  )
  return Object.fromEntries(
    grouped.map(([key, values]) => [key, key === "setup" || key === "require" ? values[0] : values]),
  )
}

interface Receipt {
  readonly text: string
  readonly url?: string | null
}

/** The buttons that the mission's state allows. What they report goes when that state does. */
export const Actions = ({ mission, onChange }: Props): JSX.Element => {
  const { id, status, reason, subject, commit, endedAt, repo, review, given, missions, mend } = mission
  const state = `${status} ${reason?.kind} ${subject} ${endedAt}`
  const attempt = useAttempt(state)
  const { isBusy, problem } = attempt
  const [receipt, setReceipt] = useState<Receipt>()
  useEffect(() => setReceipt(undefined), [state])

  const run = (action: () => Promise<Receipt | undefined>, meanwhile?: string) =>
    attempt.run(async () => {
      setReceipt(meanwhile ? { text: meanwhile } : undefined)
      setReceipt(
        await action()
          .finally(() => setReceipt(undefined))
          .finally(onChange),
      )
    })
  const quietly = (action: () => Promise<unknown>) => () => run(() => action().then(() => undefined))
  const send = (command: Command) => quietly(() => api.send(id, command))
  const retry = (terms = {}) => quietly(() => api.retry(id, { repo, ...terms }).then(goToMission))
  const pause = () =>
    run(async () => {
      await api.send(id, { type: "pause" })
      return status === "running" ? { text: "It pauses before the agent's next step." } : undefined
    })

  const apply = (asCommit: boolean) => () =>
    run(async () => {
      const { reason, files, commit } = await api.apply(id, status !== "done", asCommit)
      if (reason) throw new Error(`${files.length > 0 ? "" : "Nothing was applied. "}${reason.message}`)
      if (commit) return { text: `Committed in ${repo}, as ${commit.slice(0, 12)}.` }
      return {
        text:
          files.length === 0
            ? `${repo} had this change already.`
            : `Your files in ${repo} now have the change. Nothing was staged or committed.`,
      }
    }, "Merging with your files, and running the checks on the result…")

  const publish = () =>
    run(async () => {
      const { reason, branch, url, notes } = await api.pullRequest(id)
      if (reason) throw new Error(`Nothing was pushed. ${reason.message}`)
      return { text: [`Pushed ${branch}.`, ...notes].join(" "), url }
    }, "Pushing…")

  const { group, sign } = standingOf(mission)
  const canResume = group === "Needs you" && (status === "waiting" || sign === "interrupted") && !subject
  const mayBeTaken = isCleared(mission)
  const [isApplied, hasWork, isOwn] = [review === "applied", commit !== null && !given, endedAt !== null && !missions]

  return (
    <>
      <div class="buttons" aria-busy={isBusy}>
        {subject && reason?.kind === "approval" && (
          <>
            <Action label="Approve" isPrimary act={send({ type: "approve", subject })} />
            <Action label="Deny" act={send({ type: "deny", subject })} />
          </>
        )}
        {missions && endedAt !== null && status !== "done" && (
          <Action label="Continue" isPrimary act={send({ type: "continue" })} />
        )}
        {canResume && <Action label="Resume" isPrimary act={send({ type: "resume" })} />}
        {sign === "quota" && !canResume && <Action label="Try now" act={send({ type: "resume" })} />}
        {(status === "running" || status === "queued" || sign === "queued") && <Action label="Pause" act={pause} />}
        {endedAt === null && status !== "cancelled" && (
          <Confirmed label="Cancel" question="Cancel for good?" act={send({ type: "cancel" })} />
        )}
        {status === "unverified" && !review && <Action label="Accept" act={quietly(() => api.accept(id))} />}
        {status === "unverified" && (!review || review === "dismissed") && (
          <Action label={review ? "Bring back" : "Dismiss"} act={quietly(() => api.dismiss(id, review !== null))} />
        )}
        {hasWork && mayBeTaken && (
          <Action label={isApplied ? "Apply again" : "Apply"} isPrimary={!isApplied} act={apply(false)} />
        )}
        {hasWork && !mayBeTaken && (
          <Confirmed
            label={isApplied ? "Apply again" : "Apply anyway"}
            question="Apply unproven work?"
            act={apply(false)}
          />
        )}
      </div>
      <div class="buttons further" aria-busy={isBusy}>
        {hasWork && mayBeTaken && !isApplied && <Action label="Apply as a commit" act={apply(true)} />}
        {commit && mayBeTaken && <Confirmed label="Open a pull request" question="Push, and open it?" act={publish} />}
        {isOwn && hasWork && !isApplied && !mission.campaign && <Action label="Bring up to date" act={retry()} />}
        {isOwn && status === "failed" && mend.length > 0 && (
          <Action label={`Retry with ${mend.join(" ")}`} act={retry(termsIn(mend))} />
        )}
        {isOwn && !given && status !== "done" && (
          <a class="button" href={linkTo({ page: `new/${id}` })}>
            Edit and dispatch again
          </a>
        )}
      </div>
      {receipt && (
        <p class={isBusy ? "notice active" : "notice good"} role="status">
          {receipt.text}{" "}
          {receipt.url?.startsWith("https://") && (
            <a href={receipt.url} target="_blank" rel="noreferrer">
              {receipt.url}
            </a>
          )}
        </p>
      )}
      {review && !isBusy && !problem && !receipt && (
        <p class={isApplied ? "notice good" : "notice quiet"} role="status">
          {reviews[review]}
        </p>
      )}
      <Problem text={problem} />
    </>
  )
}
