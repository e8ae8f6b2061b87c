import { useEffect, useRef, useState } from "preact/hooks"
import { Refusal } from "./api.js"

export interface Polled<A> {
  /** The last answer, which stays while the next is awaited or refused, or the daemon is away. */
  readonly value: A | undefined
  readonly refusal: string | undefined
  readonly refresh: () => void
}

export const retryMillis = 1000

const longestRest = 60_000

/** Asks when `key` changes, and then `every` so many milliseconds after each answer. A failure is always tried again. */
export const usePolled = <A>(ask: () => Promise<A>, key: string, every?: number, restPerWork = 3): Polled<A> => {
  const [answer, setAnswer] = useState<{ value?: A; refusal?: string }>({})
  const [asked, setAsked] = useState(0)
  const latest = useRef(ask)
  latest.current = ask

  useEffect(() => {
    let timer: number | undefined
    let isWanted = true
    const poll = async () => {
      const began = performance.now()
      const [outcome] = await Promise.allSettled([latest.current()])
      if (!isWanted) return
      if (outcome.status === "fulfilled") setAnswer({ value: outcome.value })
      else if (outcome.reason instanceof Refusal) setAnswer((last) => ({ ...last, refusal: outcome.reason.message }))
      const delay = outcome.status === "fulfilled" ? every : (every ?? retryMillis)
      // A costly question, such as a search of a large store, must leave the daemon time for its missions.
      const rest = Math.min(restPerWork * (performance.now() - began), longestRest)
      if (delay !== undefined) timer = window.setTimeout(poll, Math.max(delay, rest))
    }
    void poll()
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [key, asked, every])

  return { value: answer.value, refusal: answer.refusal, refresh: () => setAsked((times) => times + 1) }
}
