import type { ComponentChildren, JSX } from "preact"
import { useEffect, useRef, useState } from "preact/hooks"
import type { Standing } from "../../../packages/wording/src/standing.js"

const paths = {
  good: "m3.5 8.5 3 3 6-7",
  bad: "m4.5 4.5 7 7m0-7-7 7",
  attention: "M8 3.5v5.5M8 12.4v.1",
  active: "M8 3a5 5 0 1 1-5 5",
  quiet: "M4.5 8h7",
  question: "M5.6 6a2.4 2.4 0 1 1 3.6 2.1C8.5 8.5 8 8.9 8 9.7M8 12.4v.1",
  approval: "M4 7.5h8v5.3H4zM5.7 7.5v-2a2.3 2.3 0 0 1 4.6 0v2",
  paused: "M6 4.2v7.6M10 4.2v7.6",
  queued: "M4 4.7h8M4 8h8M4 11.3h4.5",
  quota: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M8 5.3V8l1.8 1.3",
  host: "m3.5 5 3 3-3 3M8.7 11.3h3.8",
  interrupted: "M9 2.8 4.3 8.8H8l-1 4.4 4.7-6H8z",
  plus: "M8 3.5v9M3.5 8h9",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8 3.2 3.2",
  next: "M3 8h10M9 4l4 4-4 4",
  back: "M13 8H3m4-4L3 8l4 4",
  fold: "m6 4 4 4-4 4",
  mark: "M2.5 13.5v-11h11v11H6.2V6.2h3.6v3.6",
}

export const Icon = ({ name }: { name: keyof typeof paths }): JSX.Element => (
  <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={paths[name]} />
  </svg>
)

export const Disc = ({ tone, sign }: Pick<Standing, "tone" | "sign">): JSX.Element => (
  <span class={`disc ${tone}`}>
    <Icon name={sign} />
  </span>
)

export const Badge = ({ tone, label }: Pick<Standing, "tone" | "label">): JSX.Element => (
  <span class={`badge ${tone}`}>{label}</span>
)

/** Takes the focus when its page opens, so that the keyboard and a screen reader start there. */
export const PageTitle = ({ children }: { children: ComponentChildren }): JSX.Element => {
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => {
    if (!document.activeElement?.closest(".missions, .filters")) heading.current?.focus({ preventScroll: true })
  }, [])
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  )
}

/** Text in which `backticks` mark code. Nothing else in it means anything. */
export const Prose = ({ text }: { text: string }): JSX.Element => (
  <span class="prose">{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</span>
)

export const Output = ({ text }: { text: string }): JSX.Element => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
  <pre class="output" tabIndex={0}>
    {text}
  </pre>
)

interface FoldProps {
  readonly summary: ComponentChildren
  readonly class?: string
  readonly startsOpen?: boolean
  readonly children: ComponentChildren
}

/** Its content is rendered only while it is open. */
export const Fold = ({ summary, class: name = "", startsOpen = false, children }: FoldProps): JSX.Element => {
  const [isOpen, setOpen] = useState(startsOpen)
  return (
    <details class={`fold ${name}`} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="fold" />
        {summary}
      </summary>
      {isOpen && children}
    </details>
  )
}

export const Problem = ({ text }: { text: string | undefined }): JSX.Element | null =>
  text ? (
    <p class="notice bad" role="alert">
      <Prose text={text} />
    </p>
  ) : null

interface BlankProps {
  readonly title: string
  /** Whether it stands for the whole page. */
  readonly isPage?: boolean
  readonly children: ComponentChildren
}

export const Blank = ({ title, isPage, children }: BlankProps): JSX.Element => (
  <div class="blank">
    <Icon name="mark" />
    {isPage ? <PageTitle>{title}</PageTitle> : <h2>{title}</h2>}
    {children}
  </div>
)

export const Loading = ({ what }: { what: string }): JSX.Element => (
  <div class="loading" role="status">
    <p>Loading {what}…</p>
    <i />
    <i />
    <i />
  </div>
)

/** Brings a part of the page into view, and the keyboard with it. */
export const goTo = (target: HTMLElement | null | undefined): void => {
  target?.scrollIntoView({ block: "start" })
  target?.focus({ preventScroll: true })
}
