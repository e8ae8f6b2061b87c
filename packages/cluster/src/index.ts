export { listWorkers } from "./members.js"
export { joinPool } from "./worker.js"
