export { listWorkers, PoolError, type WorkerInfo } from "./members.js"
export { type Duties, joinPool, type WorkerOptions } from "./worker.js"
