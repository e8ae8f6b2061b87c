import { Effect, Schema } from "effect"
import { defineTool, type Tool } from "#core"
import { aboutWork, establish, previewOf } from "#proof"
import { currentWork } from "#workspace"
import { checkReport } from "../prompts.js"
import { currentBaseline, failedVerdicts, inCapsule } from "../recording.js"
import type { InMission } from "../spec.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

export const check: Tool<unknown, unknown, unknown, InMission> = defineTool({
  name: "check",
  description:
    "Run the checks as they will be run when you answer: on your files as they stand, in a clean copy. Gives each failing test with its own output. It costs no attempt, and if you then change nothing, that run counts. Two things are tried only after you answer: the test files as they were before your edits, and your new tests without your change.",
  input: Schema.Struct({}),
  failure: ToolFailure,
  meta: { mutation: "readonly" },
  execute: () => explained(inCapsule(run), {}),
})

const run = Effect.gen(function* () {
  const baseline = yield* currentBaseline
  if (!baseline) return yield* failure("The mission has no checks yet.")
  const { tree, leftOut, unfit } = yield* currentWork
  const about = yield* aboutWork(tree, baseline, { repetition: yield* failedVerdicts })
  return checkReport(yield* establish(about(previewOf)), leftOut, unfit)
})
