import { expect, test } from "bun:test"
import { Duration, Effect, Fiber, Redacted } from "effect"
import { TestClock } from "effect/testing"
import { connect } from "./connection.js"

test("keep-alives hold off the idle timeout, and silence does not", async () => {
  const { readable, writable } = new TransformStream<string, string>()
  const writer = writable.getWriter()
  await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(readable) })
  const endpoint = { url: server.url, key: undefined, headers: Redacted.make({}), keySource: "", urlSource: "" }

  await Effect.gen(function* () {
    const { client, watchdog } = yield* connect(endpoint, Duration.minutes(10))
    const watching = yield* Effect.forkChild(Effect.flip(watchdog))
    void writer.write(": hello\n\n")
    const body = (yield* Effect.promise(() => client.fetch(server.url))).body?.getReader()
    const hear = Effect.promise(async () => body?.read())
    yield* hear

    for (let n = 0; n < 3; n++) {
      yield* TestClock.adjust("9 minutes")
      void writer.write(": ping\n\n")
      yield* hear
    }
    expect(watching.pollUnsafe()).toBeUndefined()
    yield* TestClock.adjust("11 minutes")
    expect((yield* Fiber.join(watching)).kind).toBe("silent")
  }).pipe(Effect.scoped, Effect.provide(TestClock.layer()), Effect.runPromise)
})
