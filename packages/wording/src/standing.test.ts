import { expect, test } from "bun:test"
import { standingOf } from "./standing.js"
import { priceOf, tally } from "./tally.js"

const hoursOn = (hours) => new Date(Date.now() + hours * 3600e3).toISOString()
const because = (kind, more = {}) => ({ status: "waiting", reason: { kind, message: "Why" }, ...more })

test.each([
  ["In progress", "On quota", because("quota", { resumesAt: hoursOn(1) })],
  ["Needs you", "Ready", because("quota", { resumesAt: hoursOn(-1) })],
  ["Needs you", "Ready", because("paused", { resumesAt: hoursOn(0) })],
  ["In progress", "Queued", because("paused", { resumesAt: hoursOn(0), pooled: true })],
  ["In progress", "Queued", { status: "interrupted", reason: null, pooled: true }],
  ["Needs you", "No worker", because("worker", { status: "queued", pooled: true })],
  ["Needs you", "Pool fault", because("worker", { pooled: true })],
  ["Needs you", "No sandbox", because("sandbox", { pooled: true })],
  ["Needs you", "Waiting", because("of-a-later-version")],
  ["Ended", "Failed", because("worker", { status: "failed" })],
])("under %s as %s: %j", (group, label, mission) => expect(standingOf(mission)).toMatchObject({ group, label }))

test.each([
  ["unpriced", null, { model: "host" }],
  ["unpriced", null, { model: "anthropic/judge", workspace: "/work" }],
  ["unpriced", null, { model: "claude-code" }],
  ["unpriced", null, { model: "codex/some-model" }],
  ["unpriced", null, { model: "ollama/local", usage: { steps: 1, costUsd: null } }],
  ["", 0, { model: "anthropic/not-begun" }],
  ["$0.25", 0.25, { model: "anthropic/listed", usage: { steps: 1, costUsd: 0.25 } }],
])("a price is %j, and the total %j, for %j", (price, total, more) => {
  const mission = { status: "running", reason: null, workspace: null, usage: { steps: 0, costUsd: null }, ...more }
  expect([priceOf(mission), tally([mission]).costUsd]).toEqual([price, total])
})
