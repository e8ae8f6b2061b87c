import { expect, test } from "bun:test"
import { Effect } from "effect"
import { TestClock } from "effect/testing"
import { codex } from "./codex.js"
import { faultOf } from "./faults.js"

const now = new Date(2027, 0, 4, 14, 0).getTime()
const minutes = (count) => ({ _tag: "ModelUnavailable", retryAfterMillis: count * 60_000 })
const unpaid = { _tag: "ModelRejected", billing: true }

test.each([
  ["Quota exceeded. Check your plan and billing details.", unpaid],
  ["Your workspace is out of credits. Add credits to continue.", unpaid],
  ["Credit balance is too low (HTTP 400)", unpaid],
  ["You've hit your usage limit. Purchase more credits or try again at 3:05 PM.", minutes(66)],
  ["You've hit your usage limit. Try again at Jan 5th, 2027 2:00 PM.", minutes(24 * 60 + 1)],
  ["You've hit your usage limit. Try again later.", minutes(15)],
])("%s", async (why, fault) => {
  const found = Effect.andThen(TestClock.setTime(now), faultOf(codex, why, 0))
  expect(await Effect.runPromise(Effect.provide(found, TestClock.layer()))).toMatchObject(fault)
})
