// `theseus token header --start`, when there is nothing to start. Codex begins its turn without a server that is slow.
import { reachDaemon } from "./daemon.js"

await reachDaemon().then(
  ({ headers }) => console.log(JSON.stringify(headers)),
  () => import("../main.js"),
)
