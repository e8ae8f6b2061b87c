import { useEffect, useState } from "preact/hooks"
import { connection, Unanswered } from "./api.js"

export interface Attempt {
  readonly isBusy: boolean
  readonly problem: string | undefined
  /** Does nothing while the last one is under way, so that a double click acts once. */
  run(action: () => Promise<unknown>): Promise<void>
}

/** A problem is shown until it stops being true: until `about` changes, or a daemon that was away is back. */
export const useAttempt = (about = ""): Attempt => {
  const [isBusy, setBusy] = useState(false)
  const [error, setError] = useState<Error>()
  const isLive = connection.value === "live"
  useEffect(() => setError(undefined), [about])
  useEffect(() => setError((last) => (isLive && last instanceof Unanswered ? undefined : last)), [isLive])

  const run = async (action: () => Promise<unknown>) => {
    if (isBusy) return
    setBusy(true)
    setError(undefined)
    await action().catch(setError)
    setBusy(false)
  }
  return { isBusy, problem: error?.message, run }
}
