import { Database } from "bun:sqlite"
import { AIMessage } from "@langchain/core/messages"
import { tool } from "@langchain/core/tools"
import { MessagesDeltaValue, START, StateGraph, StateSchema } from "@langchain/langgraph"
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt"
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite"
import { z } from "zod"
import { decide, description, measure, readPage, steps, storePath, toolName } from "./workload.js"

/** The saver's driver, better-sqlite3, does not load in Bun. Bun's own differs from it in these two ways. */
class Driver extends Database {
  pragma(text) {
    this.run(`PRAGMA ${text}`)
  }
  prepare(sql) {
    const statement = super.prepare(sql)
    const get = statement.get.bind(statement)
    return Object.assign(statement, { get: (...values) => get(...values) ?? undefined })
  }
}

const model = async ({ messages }) => {
  const { id, input, text = "" } = await decide(messages.at(-1).content, messages.length)
  return {
    messages: [new AIMessage({ content: text, tool_calls: input ? [{ id, name: toolName, args: input }] : [] })],
  }
}
const schema = z.object({ book: z.int(), page: z.int() })

await measure(() => {
  const db = new Driver(storePath)
  // What better-sqlite3 is built to use with a write-ahead log.
  db.pragma("synchronous = NORMAL")
  const graph = new StateGraph(new StateSchema({ messages: MessagesDeltaValue }))
    .addNode("model", model)
    .addNode("tools", new ToolNode([tool(readPage, { name: toolName, description, schema })]))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer: new SqliteSaver(db) })

  const ask = async (content, run) => {
    const options = { configurable: { thread_id: String(run) }, recursionLimit: 2 * steps + 2 }
    return (await graph.invoke({ messages: [{ role: "user", content }] }, options)).messages.at(-1).content
  }
  const close = () => {
    db.pragma("wal_checkpoint(TRUNCATE)")
    db.close()
  }
  return { ask, close }
})
