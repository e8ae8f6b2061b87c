import { Effect, Logger, Option } from "effect"
import { Command, Flag } from "effect/cli"
import { counted } from "../figures.js"
import { print, type Subcommand } from "../root.js"
import { plain } from "../terminal.js"

const optional = <A>(flag: Flag.Flag<A>, metavar: string, description: string) =>
  flag.pipe(
    Flag.withDescription(description),
    Flag.withMetavar(metavar),
    Flag.optional,
    Flag.map(Option.getOrUndefined),
  )

const between = (name: string, least: number, most: number) =>
  Flag.filter(
    Flag.Int(name),
    (n) => n >= least && n <= most,
    () => `${least} to ${most}`,
  )

const host = Flag.filter(
  Flag.String("host"),
  (host) => !/^[0.:]*$/.test(host),
  () => "one address, at which the other workers can reach this one",
)

const datedLog = Logger.make(({ date, message }) => {
  process.stderr.write(`${date.toISOString()} ${plain([message].flat().join(" "))}\n`)
})

export const worker: Subcommand<"worker"> = Command.make(
  "worker",
  {
    parallel: optional(between("parallel", 1, 1000), "N", "How many missions it runs at once (default: 4)"),
    host: optional(host, "ADDRESS", "Its address on a network that only workers can reach (default: 127.0.0.1)"),
    port: optional(between("port", 1, 65535), "N", "Its port there (default: a free one)"),
  },
  (options) =>
    Effect.gen(function* () {
      // Loaded on use, so that no other command pays for PostgreSQL and Cluster.
      const { becomeWorker } = yield* Effect.promise(() => import("../../../daemon/src/worker.js"))
      const { address, parallel } = yield* becomeWorker(options)
      yield* print(
        { address, parallel, pid: process.pid },
        () => `This worker (${address}) has joined the pool, and runs ${counted(parallel, "mission")} at once.`,
      )
      yield* Effect.onInterrupt(Effect.never, () => Effect.logInfo("Leaving, once the writes under way have ended"))
    }).pipe(Effect.scoped, Effect.provide(Logger.layer([datedLog]))),
).pipe(Command.withDescription("Run detached missions from the PostgreSQL in THESEUS_DATABASE_URL, as one of a pool"))
