import { expect, test } from "bun:test"
import { feedbackOn } from "./prompts.js"

test("feedback shows a check's output only once the work has changed, and never a holdout's", () => {
  const failing = [
    { name: "npm test", kind: "check", detail: "1 is not 2" },
    { name: "hidden.sh", kind: "holdout", detail: "hidden output" },
  ]
  const [changed, unchanged] = [true, false].map((changed) =>
    feedbackOn({ remedy: { kind: "criteria", failing } }, {}, changed),
  )
  expect(changed).toContain("1 is not 2")
  expect(unchanged).toContain("`npm test` still fails.")
  expect(unchanged).not.toContain("1 is not 2")
  expect(changed + unchanged).not.toContain("hidden")
})
