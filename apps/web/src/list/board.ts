import { useEffect, useState } from "preact/hooks"
import type { Status } from "../../../../packages/core/src/mission-result.js"
import type { MissionView } from "../../../../packages/schemas/src/mission.js"
import { arrange, unfinished } from "../../../../packages/wording/src/standing.js"
import { type Tally, tally } from "../../../../packages/wording/src/tally.js"
import { list, totals } from "../api.js"
import { usePolled } from "../polled.js"
import type { Route } from "../route.js"

export interface Board {
  /** Nothing until the first answer. */
  readonly missions: ReadonlyArray<MissionView> | undefined
  readonly refusal: string | undefined
  readonly isFiltered: boolean
  /** Of the whole store, whatever the filters. */
  readonly tally: Tally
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

/** The newest missions, and every one that is unfinished or needs a person, however old it is. */
export const useBoard = ({ search: typed, repo, status }: Route): Board => {
  const search = useSettled(typed)
  const [limit, setLimit] = useState(pageSize)
  const isFiltered = search + repo + status !== ""

  const ask = async () => {
    const unsettled = async (filters: Pick<Route, "search" | "repo">) => [
      ...(await list({ ...filters, limit: 500, statuses: unfinished })),
      ...(await list({ ...filters, limit: 500, statuses: [], needsYou: true })),
    ]
    const newest = await list({ search, repo, limit, statuses: status ? [status as Status] : [] })
    const hasOlder = newest.length === limit
    const all = hasOlder || isFiltered ? await unsettled({ search: "", repo: "" }) : newest
    const older = !hasOlder || status ? [] : isFiltered ? await unsettled({ search, repo }) : all
    return { missions: arrange(newest, older), open: tally(arrange(all)), hasOlder, isFiltered }
  }
  const { value, refusal } = usePolled(ask, JSON.stringify([search, repo, status, limit]), 1000)
  const open = value?.open ?? tally([])
  // It reads every mission, so it waits for the list, and a large store is seldom asked.
  const whole = usePolled(async () => value && totals(), `${value !== undefined}`, 1000, 30).value

  return {
    missions: value?.missions,
    refusal,
    isFiltered: value?.isFiltered ?? isFiltered,
    tally: { ...open, ...whole },
    repos: [...new Set([...(whole?.repos ?? []), ...(repo ? [repo] : [])])].sort(),
    showOlder: value?.hasOlder ? () => setLimit(2 * limit) : undefined,
  }
}
