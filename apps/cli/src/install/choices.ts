export const hostNames = ["claude-code", "codex"] as const

export type HostName = (typeof hostNames)[number]

/** What `uninstall` removes unless told otherwise, in order. */
export const parts = ["hosts", "service", "daemon", "token", "command", "runtime"] as const

export type Part = (typeof parts)[number]
