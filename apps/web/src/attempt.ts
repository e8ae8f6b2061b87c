import { useState } from "preact/hooks"

export interface Attempt {
  readonly isBusy: boolean
  readonly problem: string | undefined
  /** Does nothing while the last one is under way, so that a double click acts once. */
  run(action: () => Promise<unknown>): Promise<void>
}

export const useAttempt = (): Attempt => {
  const [{ isBusy, problem }, set] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false })
  const run = async (action: () => Promise<unknown>) => {
    if (isBusy) return
    set({ isBusy: true })
    await action().then(
      () => set({ isBusy: false }),
      ({ message }: Error) => set({ isBusy: false, problem: message }),
    )
  }
  return { isBusy, problem, run }
}
