export const workerCommands = [] as const
