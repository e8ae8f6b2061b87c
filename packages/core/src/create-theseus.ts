import { Effect, Layer, ManagedRuntime, Stream } from "effect"
import type { Capsule } from "./capsule.js"
import type { Command } from "./commands.js"
import type { LLMProvider } from "./llm-provider.js"
import { inMemory } from "./memory.js"
import type { Mission } from "./mission.js"
import type { MissionResult } from "./mission-result.js"
import { type MissionNeeds, runMission } from "./run-mission.js"
import { type BusEvent, RuntimeBus } from "./runtime-bus.js"

type Services = LLMProvider | Capsule | RuntimeBus

/** The Promise face, for programs that don't use Effect. */
export interface Theseus {
  /** Aborting rejects with the signal's reason, and leaves the mission `interrupted`: run its id again to resume. */
  run<M extends Mission>(
    mission: [MissionNeeds<M>] extends [Services] ? M : never,
    options?: { readonly id?: string; readonly signal?: AbortSignal },
  ): Promise<MissionResult>
  /** Ends when the mission has closed, or on abort. The mission need not have started yet. */
  events(id: string, options?: { readonly after?: number; readonly signal?: AbortSignal }): AsyncIterable<BusEvent>
  send(id: string, command: Command): Promise<void>
  /** Interrupts what still runs, and closes the store. */
  close(): Promise<void>
}

export const createTheseus = (options: {
  readonly model: Layer.Layer<LLMProvider, unknown>
  readonly store?: Layer.Layer<Capsule | RuntimeBus, unknown>
}): Theseus => {
  const runtime = ManagedRuntime.make(Layer.merge(options.model, options.store ?? inMemory))
  const closing = new AbortController()
  return {
    async run(mission, { id, signal } = {}) {
      signal?.throwIfAborted()
      const running = runMission(mission as Mission, { id }) as Effect.Effect<MissionResult, unknown, Services>
      return runtime.runPromise(running, { signal }).catch((error: unknown) => {
        throw signal?.aborted ? signal.reason : error
      })
    },
    async *events(id, { after, signal } = {}) {
      const bus = await runtime.runPromise(RuntimeBus)
      const stop = signal ? AbortSignal.any([signal, closing.signal]) : closing.signal
      yield* Stream.toAsyncIterable(Stream.interruptWhen(bus.events(id, after), aborted(stop)))
    },
    send: (id, command) => runtime.runPromise(RuntimeBus.use((bus) => bus.send(id, command))),
    close() {
      closing.abort()
      return runtime.dispose()
    },
  }
}

const aborted = (signal: AbortSignal): Effect.Effect<void> =>
  Effect.callback((resume, interrupted) => {
    if (signal.aborted) return resume(Effect.void)
    signal.addEventListener("abort", () => resume(Effect.void), { signal: interrupted })
  })
