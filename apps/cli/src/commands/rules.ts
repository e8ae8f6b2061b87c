export const rulesCommands = [] as const
