// What every library is asked to do: a model that keeps nothing asks for a book page by page, and then says so.
import { createHash } from "node:crypto"
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

// `bun apps/bench/loops/LIBRARY.ts [RUNS [STEPS [MILLISECONDS A REPLY]]]`
const [runs = 1, steps = 1000, delay = 0] = process.argv.slice(2).map(Number)
const folder = mkdtempSync(join(tmpdir(), "theseus-bench-"))
process.on("exit", () => rmSync(folder, { recursive: true }))
// A library may keep the process alive after the fake model has thrown.
process.on("unhandledRejection", (error) => {
  console.error(error)
  process.exit(1)
})

export { steps }

export const toolName = "read_page"
export const description = "Read one page of a book"
export const system = "You read books."
export const storePath = join(folder, "store.db")

let pagesRead = 0

/** A distinct 1 KiB, which begins with where it is in the book. */
export const readPage = ({ book, page }) => {
  pagesRead++
  const place = `${book}:${page}:`
  return place.padEnd(1024, createHash("sha256").update(place).digest("hex"))
}

const lastWords = (book) => `I have read book ${book}.`

/** The model's next move, from the prompt's last text alone. `length` is how many messages the prompt has. */
export const decide = async (lastText, length) => {
  if (delay > 0) await Bun.sleep(delay)
  const [book, page] = /(\d+):(\d+):/.exec(lastText).slice(1).map(Number)
  if (length <= 2 * page) throw new Error(`The model was sent ${length} messages after ${page} steps.`)
  if (page > 0 && lastText.length < 1024) throw new Error(`Page ${page} reached the model cut short.`)
  return page < steps ? { id: `call_${book}_${page}`, input: { book, page: page + 1 } } : { text: lastWords(book) }
}

/**
 * Runs the workload and prints what it cost, as JSON. `open` gives `ask`, from a prompt to the model's last words, and
 * may give `close`, and `audit` to look at what was stored. Loading the library and the audit are not counted.
 */
export const measure = async (open) => {
  const [cpuBefore, started] = [process.cpuUsage(), performance.now()]
  const { ask, close, audit } = await open()
  const books = Array.from({ length: runs }, (_, book) => book)
  const answers = await Promise.all(books.map((book) => ask(`Read on from ${book}:0:`, book)))
  await close?.()

  const { user, system } = process.cpuUsage(cpuBefore)
  const cost = {
    cpuMillis: (user + system) / 1000,
    wallMillis: performance.now() - started,
    peakBytes: 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]),
    diskBytes: readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0),
  }
  const wrong = books.find((book) => answers[book] !== lastWords(book))
  if (wrong !== undefined) throw new Error(`Run ${wrong} ended with: ${answers[wrong]}`)
  if (pagesRead !== runs * steps) throw new Error(`The tool ran ${pagesRead} times, not ${runs * steps}.`)
  const stored = await audit?.()
  if (stored !== undefined && stored < runs * steps) throw new Error(`Only ${stored} results were stored.`)
  console.log(JSON.stringify(cost))
}
