import { expect, test } from "bun:test"
import { call, makeRepo, openMissions } from "../../../../test/world.js"
import { play } from "../../test/agent.js"
import { outputLimit } from "./built-in.js"

const read = (path, more = {}) => call("read_file", { path, ...more })

test("shows text without its BOM or carriage returns, a part of it, a folder, or a short note", async () => {
  const repo = makeRepo({
    windows: "\uFEFFone\r\ntwo\r\nthree\r\n",
    latin1: Buffer.from("caf\xe9", "latin1"),
    image: Buffer.alloc(50_000, "\x89PNG\0"),
    "dir/empty": "",
    "dir/sub/a": "",
  })
  const { told } = await play({ repo }, [
    read("windows"),
    read("windows", { offset: 2, limit: 1 }),
    read("windows", { offset: 4 }),
    ...["latin1", "image", "dir/empty", "dir", "gone"].map((path) => read(path)),
  ])
  expect(told).toEqual([
    "one\ntwo\nthree",
    "two\n[Lines 2-2 of 3. Read on with offset 3.]",
    "ERROR windows has only 3 lines.",
    "caf\uFFFD",
    "[image is a binary file of 50000 bytes.]",
    "[dir/empty is empty.]",
    "dir is a folder that holds:\nempty\nsub/",
    expect.stringContaining("ERROR gone does not exist"),
  ])
})

test("following the offsets gives every line of a long file once", async () => {
  const text = Array.from({ length: 5000 }, (_, n) => `línea número ${n}`).join("\n")
  const more = /\n\[Lines .* offset (\d+)\.\]$/
  await using missions = openMissions((turn, { messages }) => {
    const offset = turn === 0 ? 1 : Number(messages.at(-1).text.match(more)?.[1])
    return offset ? read("long", { offset }) : { text: "Read." }
  })
  await missions.dispatch({ repo: makeRepo({ long: text }), attempts: 1 })
  const pages = missions.heard("tool").map((page) => page.replace(more, ""))
  expect(pages.length).toBeGreaterThan(2)
  expect(pages.join("\n")).toBe(text)
})

test("a 2 MB line is cut between characters, with advice that can be followed", async () => {
  const names = ["0", "1", "2", "3"]
  const line = (pad) => `${"x".repeat(pad)}${"😀".repeat(500_000)}${"x".repeat(pad)}\nnext\n`
  const repo = makeRepo(Object.fromEntries(names.map((name) => [name, line(Number(name))])))
  const { told } = await play({ repo }, [...names.map((name) => read(name)), call("grep", { pattern: "😀" })])
  for (const text of told) {
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(outputLimit)
    expect(text.isWellFormed() && !text.includes("\uFFFD")).toBe(true)
  }
  for (const text of told.slice(0, 4)) expect(text).toMatch(/bytes left out\. .*shell.*offset 2\.\]$/s)
})
