import { type Cause, Deferred, Effect, Exit, Fiber, Queue, type Scope } from "effect"

/**
 * Turns a function of many requests into a function of one. Requests that arrive while a group is being handled form
 * the next group, so a lone caller waits for nobody and a crowd shares the cost of a sync.
 */
export const grouped = Effect.fnUntraced(function* <Request, A, E>(
  handle: (requests: ReadonlyArray<Request>) => Effect.Effect<ReadonlyArray<Exit.Exit<A, E>>, E>,
  onClosed: () => E,
): Effect.fn.Return<(request: Request) => Effect.Effect<A, E>, never, Scope.Scope> {
  const queue = yield* Queue.unbounded<{ request: Request; reply: Deferred.Deferred<A, E> }, Cause.Done>()

  const worker = yield* Effect.gen(function* () {
    const group = yield* Queue.takeAll(queue)
    const outcome = yield* Effect.exit(handle(group.map(({ request }) => request)))
    for (const [index, { reply }] of group.entries()) {
      Deferred.doneUnsafe(
        reply,
        Exit.isSuccess(outcome) ? (outcome.value[index] as Exit.Exit<A, E>) : Exit.failCause(outcome.cause),
      )
    }
  }).pipe(Effect.forever, Effect.ignore, Effect.forkDetach)
  // What was accepted is still handled.
  yield* Effect.addFinalizer(() => Effect.andThen(Queue.end(queue), Fiber.await(worker)))

  return (request) =>
    Effect.suspend(() => {
      const reply = Deferred.makeUnsafe<A, E>()
      return Queue.offerUnsafe(queue, { request, reply }) ? Deferred.await(reply) : Effect.fail(onClosed())
    })
})
