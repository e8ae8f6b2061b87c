import type { JSX } from "preact"
import { useMemo } from "preact/hooks"
import type { MissionView } from "../../../../packages/schemas/src/unlisted.js"
import { counted } from "../../../../packages/wording/src/figures.js"
import * as api from "../api.js"
import { useAttempt } from "../attempt.js"
import { asFeedback, type Comments, commentsOn, written } from "../diff/comments.js"
import { Patch } from "../diff/patch.js"
import { Fold, Loading, Output, Problem } from "../parts.js"
import { usePolled } from "../polled.js"
import { goToMission } from "../route.js"

/** An agent that is still at work is steered. Otherwise the comments make a retry. */
const SendBack = ({ mission: { id, repo, endedAt }, comments }: { mission: MissionView; comments: Comments }) => {
  const { isBusy, problem, run } = useAttempt()
  const all = written(comments)
  const send = async () => {
    const feedback = asFeedback(all)
    const retry =
      endedAt === null ? await api.send(id, { type: "steer", text: feedback }) : await api.retry(id, { repo, feedback })
    comments.value = []
    if (retry) goToMission(retry)
  }
  if (all.length === 0) return <p class="hint">Click the number of a line to comment on it.</p>
  return (
    <div class="card send-back">
      <p>
        {endedAt === null
          ? "The agent reads them at its next step."
          : "The agent goes on from this work, and it is proven again."}
      </p>
      <button id="send-back" type="button" class="button primary" aria-disabled={isBusy} onClick={() => run(send)}>
        Send back {counted(all.length, "comment")}
      </button>
      <Fold summary="What will be sent">
        <Output text={asFeedback(all)} />
      </Fold>
      <Problem text={problem} />
    </div>
  )
}

export const Changes = ({ mission }: { mission: MissionView }): JSX.Element => {
  const { id, status, commit, reason, subject, usage, missions } = mission
  const isChanging = status === "running" || reason?.kind === "host"
  const state = isChanging ? "" : `${status} ${commit} ${subject} ${usage.steps}`
  const { value, refusal } = usePolled(() => api.diff(id), state, isChanging ? 3000 : undefined)
  // No one agent has a campaign's work, what has landed there stays, and a host has no steps to be steered at.
  const isHeard =
    missions === null &&
    !(mission.campaign && (status === "done" || mission.review === "accepted")) &&
    reason?.kind !== "host" &&
    reason?.kind !== "question" &&
    !(mission.given && mission.endedAt === null)
  const own = useMemo(() => commentsOn(id), [id])
  if (refusal) return <Problem text={refusal} />
  if (!value) return <Loading what="the diff" />
  if (!value.diff) return <p class="card nothing">No file has changed.</p>
  return (
    <>
      <Patch text={value.diff} comments={isHeard ? own : undefined} />
      {isHeard && <SendBack mission={mission} comments={own} />}
    </>
  )
}
