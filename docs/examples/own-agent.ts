import { Effect } from "effect"
import { defineDispatch, runDispatch } from "theseus-missions"
import { fileTools, folderLayer, shellTool } from "theseus-missions/harness"
import { scriptedModel } from "theseus-missions/testing"

const agent = defineDispatch({ system: "You keep notes.", tools: [...fileTools, shellTool] })

const calls = [
  { name: "write_file", input: { path: "notes/today.txt", content: "Buy rope\n" } },
  { name: "shell", input: { command: "cat notes/*" } },
]
const model = scriptedModel((turn, { messages }) => {
  const last = messages.at(-1)
  return turn === 0 ? { calls } : { text: last?.role === "tool" ? last.text : "" }
})

const answer = await runDispatch(agent, "Note that we need rope.").pipe(
  Effect.provide([model, folderLayer({ path: ".", sandbox: "off" })]),
  Effect.runPromise,
)
console.log(answer.split("\n")[0]) // Buy rope
