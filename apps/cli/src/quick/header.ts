// `theseus token header --start`, when there is nothing to start. Codex begins its turn without a server that is slow.
import { reachDaemon } from "./daemon.js"

// A failure has the launcher go on to the whole command.
const { headers } = await reachDaemon().catch(() => process.exit(1))
console.log(JSON.stringify(headers))
