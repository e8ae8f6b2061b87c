import { Effect, Logger } from "effect"
import { Flag } from "effect/cli"
import { counted, plain } from "#wording"
import { print, type Subcommand, subcommand, valued, whole } from "../root.js"

const host = Flag.filter(
  Flag.String("host"),
  (host) => !/^[0.:]*$/.test(host),
  () => "one address, at which the other workers can reach this one",
)

const datedLog = Logger.make(({ date, message }) => {
  process.stderr.write(`${date.toISOString()} ${plain([message].flat().join(" "))}\n`)
})

export const worker: Subcommand = subcommand(
  "worker",
  "Run detached missions from the PostgreSQL in THESEUS_DATABASE_URL, as one of a pool",
  {
    parallel: valued(whole("parallel", 1, 1000), "N", "How many missions it runs at once (default: 4)"),
    host: valued(host, "ADDRESS", "Its address on a network that only workers can reach (default: 127.0.0.1)"),
    port: valued(whole("port", 1, 65535), "N", "Its port there (default: a free one)"),
  },
  function* (options) {
    yield* Effect.gen(function* () {
      // Loaded on use, so that no other command pays for PostgreSQL and Cluster.
      const { becomeWorker } = yield* Effect.promise(() => import("../../../daemon/src/worker.js"))
      const { address, parallel } = yield* becomeWorker(options)
      yield* print(
        { address, parallel, pid: process.pid },
        () => `This worker (${address}) has joined the pool, and runs ${counted(parallel, "mission")} at once.`,
      )
      yield* Effect.onInterrupt(Effect.never, () => Effect.logInfo("Leaving, once the writes under way have ended"))
    }).pipe(Effect.scoped, Effect.provide(Logger.layer([datedLog])))
  },
)
