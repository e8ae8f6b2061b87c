import { Effect, Schema } from "effect"
import { defineDispatch, type ModelRequest, runDispatch } from "theseus-missions"
import { scriptedModel } from "theseus-missions/testing"

const triage = defineDispatch({
  system: "You sort bug reports.",
  output: Schema.Struct({ severity: Schema.Literals(["low", "high"]) }),
})

// Any step can be replaced by a spread.
const terse = {
  ...triage,
  prepare: (request: ModelRequest) => Effect.succeed({ ...request, system: `${request.system}\nBe brief.` }),
}

const model = scriptedModel(() => ({ text: '{ "severity": "high" }' }))
const answer = await Effect.runPromise(Effect.provide(runDispatch(terse, "It deletes my files."), model))
console.log(answer.severity) // high
