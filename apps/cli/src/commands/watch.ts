export const watchCommands = [] as const
