import type { ComponentChildren, JSX } from "preact"
import { useLayoutEffect, useMemo, useRef } from "preact/hooks"
import type { CoreEvent } from "../../../../packages/core/src/events.js"
import type { ToolCall } from "../../../../packages/core/src/llm-provider.js"
import type { CampaignEvents, ProofEvents, RuleEvents } from "../../../../packages/schemas/src/unlisted.js"
import { day, firstLine, isToday } from "../../../../packages/wording/src/dates.js"
import { clock, counted, stages } from "../../../../packages/wording/src/figures.js"
import { standingOf, type Tone } from "../../../../packages/wording/src/standing.js"
import { useAttempt } from "../attempt.js"
import { Fold, Output, Problem, Prose } from "../parts.js"
import type { Feed } from "./feed.js"
import { type Moment, type Thread, weave } from "./threads.js"

const commands = {
  steer: "You steered",
  answer: "You answered",
  continue: "You asked for more",
  approve: "You approved",
  deny: "You denied",
  pause: "You paused",
  resume: "You resumed",
  cancel: "You cancelled",
}

const waits: Partial<Record<string, string>> = {
  question: "Waits for an answer",
  approval: "Waits for approval",
  quota: "Waits for the quota to reset",
  host: "Waits for the host's work",
}

interface Entry {
  readonly label?: string
  readonly tone?: Tone
  readonly text?: string | undefined
  readonly code?: string
  /** Shown when the entry is unfolded. */
  readonly more?: ReadonlyArray<string>
}

const describeCall = ({ name, input }: ToolCall, result: Moment["result"], isLive: boolean): Entry => {
  const fields = Object.entries(input ?? {})
  const texts = new Map(fields.map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]))
  const [first = ""] = ["command", "pattern", "path", "task", ...texts.keys()].flatMap((key) => texts.get(key) ?? [])
  const whole = [...texts].map(([key, text]) => `${key}:${text.includes("\n") ? "\n" : " "}${text}`).join("\n")
  return {
    label: name,
    code: firstLine(first).slice(0, 200),
    tone: result?.isError ? "bad" : !result && isLive ? "active" : "quiet",
    more: [whole, result?.text ?? ""],
  }
}

type Added = ProofEvents &
  RuleEvents &
  CampaignEvents & { "context.trim": unknown; "host.submit": unknown; "tool.unrun": ToolCall }

type Known = CoreEvent | { [T in keyof Added]: { type: T; data: Added[T]; thread: string } }[keyof Added]

/** Nothing for an event that is only bookkeeping, or of a type that this page does not know. */
const describe = ({ event, result }: Moment, { isLive, verdicts, hasAgent }: Live): Entry | undefined => {
  const attempt = verdicts.filter((seq) => seq < event.seq).length + 1
  const { type, data, thread } = event as Known
  switch (type) {
    case "mission.open":
      return { label: "Dispatched" }
    case "message.user":
      return data.steer === undefined && hasAgent
        ? { label: thread === "main" ? `Attempt ${attempt}: Theseus briefs the agent` : "Brief", more: [data.text] }
        : undefined
    case "model.reply":
      return data.text.trim() === "" ? undefined : { text: data.text.trim() }
    case "model.retry":
      return { label: `Retrying in ${clock(data.delayMillis)}`, tone: "attention", text: data.message }
    case "tool.call":
      return describeCall(data, result, isLive)
    case "tool.unrun":
      return {
        ...describeCall(data, result, false),
        label: `${data.name} was not run`,
        tone: "attention",
        text: firstLine(result?.text ?? ""),
      }
    case "campaign.start":
      return { label: data.follows ? "Sent back" : "Started", tone: "active", code: data.name }
    case "campaign.land":
      return { label: "Landed", tone: "good", code: data.name }
    case "campaign.refuse":
      return { label: "Could not land", tone: "attention", code: data.name, more: [data.why] }
    case "criterion.result": {
      const label = `${{ pass: "Passes", fail: "Fails", flaky: "Is flaky" }[data.outcome]} ${data.phase} the work`
      return {
        label,
        tone: data.outcome === "pass" ? "good" : "bad",
        code: data.name,
        more: [data.detail, data.output ?? ""],
      }
    }
    case "mission.wait":
      return {
        label: waits[data.kind] ?? standingOf({ status: "waiting", reason: data }).label,
        tone: "attention",
        more: [data.message],
      }
    case "host.submit":
      return { label: "The host submitted its work", tone: "active" }
    case "mission.sleep":
      return { label: `Stood still for ${clock(data.millis)}` }
    case "mission.command":
      return {
        label: commands[data.command.type],
        tone: "active",
        text: "text" in data.command ? data.command.text : "",
      }
    case "mission.verdict":
      return data.retry === undefined
        ? undefined
        : {
            label: `Attempt ${attempt} is not done, so the agent goes on`,
            tone: "attention",
            text: data.reason?.message,
          }
    case "proof.command":
      return { label: `Theseus runs, ${stages[data.stage]}`, code: data.command }
    case "proof.note":
      return { label: "Note", text: data.text }
    case "context.trim":
      return { label: "Old output was masked, to fit the model's window" }
    case "rule.load":
      return { label: "Rules loaded", code: data.names.join(", ") }
    case "rule.cite":
      return { label: "The agent says that it followed", code: data.name, text: data.how }
    case "rule.draft":
      return { label: "A rule awaits your review", tone: "attention", code: data.name, text: data.description }
    case "mission.close":
      return standingOf(data)
    default:
      return undefined
  }
}

interface Live {
  readonly isLive: boolean
  readonly writing: Feed["writing"]
  readonly verdicts: Feed["verdicts"]
  readonly hasAgent: boolean
}

const Item = ({ entry, at, children }: { entry: Entry; at: string; children: ComponentChildren }) => {
  const { label, tone = "quiet", text, code } = entry
  const more = entry.more?.filter((block) => block.trim() !== "") ?? []
  const head = (
    <>
      <span class="label">{label}</span>
      {code && <code>{code}</code>}
      <time dateTime={at}>{new Date(at).toTimeString().slice(0, 8)}</time>
    </>
  )
  return (
    <li class={label ? tone : "said"}>
      {more.length > 0 ? (
        <Fold summary={head}>
          {more.map((block) => (
            <Output text={block} />
          ))}
        </Fold>
      ) : (
        label && <div class="head">{head}</div>
      )}
      {text && <Prose text={text} />}
      {children}
    </li>
  )
}

/** Its steps by the day on which they happened. Days are named only in the main thread, and unless all is of today. */
const daysOf = ({ name, steps }: Thread): ReadonlyArray<readonly [string, ReadonlyArray<Moment>]> => {
  const [first] = steps
  return name !== "main" || !first || isToday(first.event.at)
    ? [["", steps]]
    : [...Map.groupBy(steps, ({ event }) => day(event.at))]
}

const Steps = ({ thread, ...live }: { thread: Thread } & Live): JSX.Element => (
  <ol class="timeline">
    {daysOf(thread).flatMap(([date, steps]) => [
      date !== "" && (
        <li key={date} class="day">
          {date}
        </li>
      ),
      ...steps.map((step) => {
        const entry = describe(step, live)
        const nested = step.threads.map((inner) => <Nested key={inner.name} thread={inner} {...live} />)
        if (!entry) return nested.length > 0 && <li key={`thread ${step.event.seq}`}>{nested}</li>
        return (
          <Item key={step.event.seq} entry={entry} at={step.event.at}>
            {nested}
          </Item>
        )
      }),
    ])}
    {live.isLive && live.writing.has(thread.name) && (
      <li class="said writing">
        <Prose text={live.writing.get(thread.name) ?? ""} />
      </li>
    )}
    {live.isLive && thread.name === "main" && live.writing.size === 0 && <li class="active working">Working…</li>}
  </ol>
)

const Nested = ({ thread, ...live }: { thread: Thread } & Live) => {
  const replies = thread.steps.filter(({ event }) => event.type === "model.reply").length
  const who = thread.name.startsWith("judge")
    ? "Judge"
    : thread.name.startsWith("challenger")
      ? "Challenger"
      : "Delegate"
  return (
    <Fold class="thread" startsOpen summary={`${who} · ${counted(replies, "step")}`}>
      <Steps thread={thread} {...live} />
    </Fold>
  )
}

interface Props {
  readonly feed: Feed
  readonly isLive: boolean
  readonly hasAgent: boolean
  readonly showEarlier: () => Promise<void>
}

export const Timeline = ({
  feed: { events, writing, verdicts },
  isLive,
  hasAgent,
  showEarlier,
}: Props): JSX.Element => {
  const main = useMemo(() => weave(events), [events])
  const { problem, run } = useAttempt()
  const earlier = (events[0]?.seq ?? 1) - 1
  // The box is reversed, so its offset is from the end, and earlier steps leave it as it was.
  const box = useRef<HTMLDivElement>(null)
  const offset = box.current?.scrollTop
  useLayoutEffect(() => {
    if (box.current && offset) box.current.scrollTop = offset
  }, [earlier])
  return (
    <div class="card steps" ref={box}>
      <div>
        {earlier > 0 && (
          <button type="button" class="button more" onClick={() => run(showEarlier)}>
            Show earlier steps ({counted(earlier, "event")})
          </button>
        )}
        <Problem text={problem} />
        <Steps thread={main} isLive={isLive} writing={writing} verdicts={verdicts} hasAgent={hasAgent} />
      </div>
    </div>
  )
}
