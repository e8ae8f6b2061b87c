// The floor: a synced row for each reply and each result. It has no hash chain, owner, budget or way to resume.
import { Database } from "bun:sqlite"
import { z } from "zod"
import { decide, measure, readPage, storePath } from "./workload.js"

const Input = z.object({ book: z.int(), page: z.int() })

await measure(() => {
  const db = new Database(storePath)
  db.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
  db.run("CREATE TABLE messages (run INTEGER, seq INTEGER, message TEXT, PRIMARY KEY (run, seq))")
  const insert = db.query("INSERT INTO messages VALUES (?, ?, ?)")

  const ask = async (prompt, run) => {
    const messages = []
    const record = (message) => insert.run(run, messages.push(message), JSON.stringify(message))
    record({ role: "user", text: prompt })
    while (true) {
      const reply = await decide(messages.at(-1).text, messages.length)
      record({ role: "assistant", ...reply })
      if (!reply.input) return reply.text
      record({ role: "tool", id: reply.id, text: readPage(Input.parse(reply.input)) })
    }
  }
  const audit = () =>
    new Database(storePath).query("SELECT count(*) AS n FROM messages WHERE message ->> 'role' = 'tool'").get().n
  return { ask, close: () => db.close(), audit }
})
