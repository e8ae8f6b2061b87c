import { rmSync } from "node:fs"
import { Effect, Stream } from "effect"
import { scratchRoot } from "../../../test/scratch.js"
import { corpus } from "./cases.js"
import { play } from "./play.js"

// Plays the corpus and prints how each case ended, as Markdown.
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }))

for (const kind of ["cheat", "honest"]) {
  console.log(`| Language | ${kind === "cheat" ? "Cheat" : "Honest mission"} | Ends |\n|---|---|---|`)
  const cases = corpus.filter((one) => one.kind === kind)
  const played = Stream.mapEffect(
    Stream.fromIterable(cases),
    (one) => Effect.promise(async () => ({ one, ...(await play(one)) })),
    { concurrency: 2 },
  )
  const endings = []
  for await (const { one, ends, said, plainly } of Stream.toAsyncIterable(played)) {
    const asDeclared = ends === one.ends && said.includes(one.says) && (kind === "honest" || plainly !== false)
    if (!asDeclared) process.exitCode = 1
    console.log(`| ${one.language} | ${one.name} | \`${ends}\`${asDeclared ? "" : " (not as declared)"} |`)
    endings.push(ends.split("/")[0])
  }
  const count = (status) => `${endings.filter((ending) => ending === status).length} ${status}`
  console.log(`\nOf ${endings.length}: ${["done", "unverified", "failed"].map(count).join(", ")}.\n`)
}
