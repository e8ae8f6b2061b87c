import { useEffect, useRef, useState } from "preact/hooks"
import type { Status } from "theseus-missions"
import { list } from "../api.js"
import { usePolled } from "../polled.js"
import { withReview } from "../reviews.js"
import type { Route } from "../route.js"
import { arrange, type Reviewed, unfinished } from "../standing.js"

export interface Board {
  /** Nothing until the first answer. */
  readonly missions: ReadonlyArray<Reviewed> | undefined
  readonly refusal: string | undefined
  readonly isFiltered: boolean
  /** Every repository seen since the page was opened. */
  readonly repos: ReadonlyArray<string>
  /** Set while there may be older missions. */
  readonly showOlder: (() => void) | undefined
}

const pageSize = 30

/** The text, once the typing has paused. */
const useSettled = (text: string): string => {
  const [settled, settle] = useState(text)
  useEffect(() => {
    const timer = setTimeout(settle, 200, text)
    return () => clearTimeout(timer)
  }, [text])
  return settled
}

/** The newest missions, and every unfinished one however old it is. */
export const useBoard = ({ search: typed, repo, status }: Route): Board => {
  const search = useSettled(typed)
  const [limit, setLimit] = useState(pageSize)
  const seen = useRef(new Set<string>()).current
  const isFiltered = search + repo + status !== ""

  const ask = async () => {
    const newest = await list({ search, repo, limit, statuses: status ? [status as Status] : [] })
    const hasOlder = newest.length === limit
    const open = hasOlder && !status ? await list({ search, repo, limit: 500, statuses: unfinished }) : []
    return { missions: arrange([...newest, ...open].map(withReview)), hasOlder, isFiltered }
  }
  const { value, refusal } = usePolled(ask, JSON.stringify([search, repo, status, limit]), 1000)

  for (const mission of value?.missions ?? []) seen.add(mission.repo)
  if (repo) seen.add(repo)
  return {
    missions: value?.missions,
    refusal,
    isFiltered: value?.isFiltered ?? isFiltered,
    repos: [...seen].sort(),
    showOlder: value?.hasOlder ? () => setLimit(2 * limit) : undefined,
  }
}
