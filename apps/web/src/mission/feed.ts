import { signal } from "@preact/signals"
import { useEffect, useRef, useState } from "preact/hooks"
import type { BusEvent } from "../../../../packages/core/src/runtime-bus.js"
import type { Outline } from "../../../../packages/schemas/src/unlisted.js"
import { extend, isEnding } from "../../../../packages/wording/src/outline.js"
import * as api from "../api.js"
import { retryMillis } from "../polled.js"

export interface Feed extends Outline {
  /** By thread, what a model has written of a reply that is not yet whole. */
  readonly writing: ReadonlyMap<string, string>
  /** Older events give way beyond this many, so that a page left open stays quick. */
  readonly room: number
}

const earlierPage = 500

// A browser allows six connections to a host, so a tab in the background gives its stream up.
const isVisible = signal(!document.hidden)
document.addEventListener("visibilitychange", () => {
  isVisible.value = !document.hidden
})

const receive = (feed: Feed, batch: ReadonlyArray<BusEvent>): Feed => {
  const writing = new Map(feed.writing)
  for (const event of batch) {
    if (!("seq" in event)) writing.set(event.thread, (writing.get(event.thread) ?? "") + event.text)
    else if (event.type === "mission.start") writing.clear()
    else if (event.type.startsWith("model.")) writing.delete(event.thread)
  }
  const { events, ...rest } = extend(
    feed,
    batch.filter((event) => "seq" in event),
  )
  return { ...rest, writing, room: feed.room, events: events.slice(-feed.room) }
}

/** A mission's latest events, kept up to date across lost connections. `endedAt` is as the daemon last gave it. */
export const useFeed = (id: string, endedAt: string | null | undefined): [Feed | undefined, () => Promise<void>] => {
  const [feed, setFeed] = useState<Feed>()
  const seen = useRef<number>(undefined)
  const last = feed?.events.at(-1)
  const isWhole = last !== undefined && typeof endedAt === "string" && last.at >= endedAt
  const isFollowing = (isVisible.value || !feed) && !isWhole && endedAt !== undefined

  useEffect(() => {
    if (!isFollowing) return
    const stop = new AbortController()
    const follow = async () => {
      if (seen.current === undefined) {
        const outline = await api.outline(id)
        stop.signal.throwIfAborted()
        seen.current = outline.events.at(-1)?.seq ?? 0
        setFeed({ ...outline, writing: new Map(), room: 2 * earlierPage })
        if (isEnding(outline.events.at(-1))) return
      }
      for await (const batch of api.events(id, seen.current, stop.signal)) {
        seen.current = batch.findLast((event) => "seq" in event)?.seq ?? seen.current
        setFeed((feed) => feed && receive(feed, batch))
      }
    }
    const keepFollowing = async () => {
      while (!stop.signal.aborted) {
        // The banner tells of a lost connection.
        await follow().catch(() => {})
        await new Promise((resolve) => setTimeout(resolve, retryMillis))
      }
    }
    void keepFollowing()
    return () => stop.abort()
  }, [id, isFollowing])

  const showEarlier = async () => {
    const first = feed?.events[0]?.seq ?? 1
    const after = Math.max(0, first - 1 - earlierPage)
    const { events } = await api.log(id, after, first - 1 - after)
    setFeed((feed) =>
      feed?.events[0]?.seq === first
        ? { ...feed, events: [...events, ...feed.events], room: feed.room + earlierPage }
        : feed,
    )
  }
  return [feed, showEarlier]
}
