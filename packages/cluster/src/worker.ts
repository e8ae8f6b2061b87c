import { layerClientProtocol } from "@effect/platform-bun/BunClusterSocket"
import * as BunSocketServer from "@effect/platform-bun/BunSocketServer"
import { Cause, Effect, FiberMap, Layer, Option, type Redacted, type Scope } from "effect"
import {
  MessageStorage,
  RunnerAddress,
  RunnerHealth,
  Runners,
  ShardingConfig,
  Singleton,
  SocketRunner,
  SqlRunnerStorage,
} from "effect/cluster"
import { RpcSerialization } from "effect/rpc"
import { SocketServer } from "effect/socket"
import { database, membership, PoolError } from "./members.js"
import { MissionEntity } from "./mission-entity.js"
import { offerMissions } from "./offers.js"

export interface WorkerOptions {
  /** The database that holds the Capsule. */
  readonly url: Redacted.Redacted
  /** Where it listens, and the other workers reach it. They trust whoever connects. By default, loopback. */
  readonly host?: string | undefined
  /** By default, a free one. */
  readonly port?: number | undefined
  readonly parallel: number
}

/** What a worker does with the missions in the Capsule. Every worker of a pool must do the same. */
export interface Duties {
  /** When a mission that has no owner can go on, in epoch milliseconds. `Infinity` if time alone will not do. */
  readonly dueAt: (id: string) => Effect.Effect<number, unknown>
  /** Whether it only sees to other missions, and so takes none of a worker's slots. */
  readonly isLight?: (id: string) => Effect.Effect<boolean>
  /** Claims the mission and runs it. It is interrupted only when the worker leaves. */
  readonly run: (id: string) => Effect.Effect<void>
}

/** Is one of the pool's workers until the scope closes. Returns its address. */
export const joinPool = Effect.fnUntraced(function* (
  { url, host = "127.0.0.1", port = 0, parallel }: WorkerOptions,
  { dueAt, run, isLight = () => Effect.succeed(false) }: Duties,
): Effect.fn.Return<string, PoolError, Scope.Scope> {
  // A run belongs to the worker and not to its entity. When shards move, as at a join, it goes on where it is, and the
  // Capsule's lease keeps others away. Made first, so that the worker has left the pool before its runs are stopped.
  const [runs, light] = [yield* FiberMap.make<string, void, never>(), yield* FiberMap.make<string, void, never>()]

  const server = yield* Effect.mapError(BunSocketServer.make({ host, port }), (error) =>
    failure(`Cannot listen on ${host}:${port}`, Cause.fail(error.reason.cause)),
  )
  const address = RunnerAddress.make(host, "port" in server.address ? server.address.port : port)
  const worker = `${address.host}:${address.port}`

  const take = Effect.fnUntraced(function* (id: string) {
    const kind = (yield* isLight(id)) ? light : runs
    if (FiberMap.hasUnsafe(kind, id)) return "busy" as const
    if (kind === runs && [...runs].length >= parallel) return "full" as const
    yield* FiberMap.run(kind, id, run(id))
    return "taken" as const
  })
  const duties = Layer.mergeAll(
    MissionEntity.toLayer(
      { Offer: ({ payload }) => Effect.map(take(payload.missionId), (answer) => ({ worker, answer })) },
      { maxIdleTime: "5 seconds" },
    ),
    Singleton.make("theseus/offers", offerMissions(dueAt)),
  )

  const config = ShardingConfig.layer({
    runnerAddress: Option.some(address),
    runnerShardWeight: parallel,
    // At a join, Cluster releases shards one by one on one connection, and all have 2 seconds between them. An advisory
    // lock takes two statements, so a slow worker can finish none and retry for ever. A row takes one.
    shardsPerGroup: 64,
    shardLockDisableAdvisory: true,
    shardLockExpiration: membership,
    shardLockRefreshInterval: "2 seconds",
    refreshAssignmentsInterval: "500 millis",
    entityMessagePollInterval: "500 millis",
    runnerHealthCheckInterval: "2 seconds",
    entityTerminationTimeout: "1 second",
  })
  yield* duties.pipe(
    Layer.provide(SocketRunner.layer),
    Layer.provide(Layer.provide(RunnerHealth.layerPing, Runners.layerRpc)),
    Layer.provide([SqlRunnerStorage.layer, MessageStorage.layerNoop, layerClientProtocol]),
    Layer.provide([
      database(url),
      config,
      RpcSerialization.layerNdjson,
      Layer.succeed(SocketServer.SocketServer, server),
    ]),
    Layer.build,
    Effect.mapError((error) => failure("Cannot join the pool", Cause.fail(error))),
  )
  return worker
})

const failure = (what: string, cause: Cause.Cause<unknown>): PoolError =>
  new PoolError({ message: `${what}: ${Cause.prettyErrors(cause)[0]?.message}` })
