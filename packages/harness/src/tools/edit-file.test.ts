import { expect, test } from "bun:test"
import { call, makeRepo } from "../../../../test/world.js"
import { play } from "../../test/agent.js"

const edit = (path, old_text, new_text, more = {}) => call("edit_file", { path, old_text, new_text, ...more })
const raw = (text) => Buffer.from(text, "latin1")

test("an edit changes the bytes that it names, and no others", async () => {
  const cases = {
    dollars: ["a = 1\n", "1", "$& $$ $1 $`", "a = $& $$ $1 $`\n"],
    bom: ["\xef\xbb\xbfone\ntwo\n", "one", "1", "\xef\xbb\xbf1\ntwo\n"],
    crlf: ["a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"],
    "crlf-given": ["a\r\nb\r\n", "a\r\nb", "a\r\nc", "a\r\nc\r\n"],
    "crlf-last-line": ["a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    "crlf-line-removed": ["a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"],
    mixed: ["a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nd", "a\r\nB\nc\r\nd\n"],
    latin1: ["caf\xe9\nold\n\xff", "old", "new", "caf\xe9\nnew\n\xff"],
    // The two letters share their first byte.
    utf8: ["\xc3\xa9t\xc3\xa9\n", "ét", "èt", "\xc3\xa8t\xc3\xa9\n"],
  }
  const entries = Object.entries(cases)
  const repo = makeRepo(Object.fromEntries(entries.map(([path, [before]]) => [path, raw(before)])))
  const { bytes } = await play(
    { repo },
    entries.map(([path, [, from, to]]) => edit(path, from, to)),
  )
  for (const [path, [, , , after]] of entries) expect([path, bytes(path).toString("latin1")]).toEqual([path, after])
})

test("replace_all changes every place, each with its own line ending", async () => {
  const repo = makeRepo({ a: "x\r\nx\n" })
  const { told, bytes } = await play({ repo }, [edit("a", "x", "y\nz", { replace_all: true })])
  expect(told[0]).toStartWith("Edited a in 2 places.")
  expect(bytes("a").toString()).toBe("y\r\nz\r\ny\nz\n")
})

test("an edit that cannot be placed changes nothing, and says what to do", async () => {
  const repo = makeRepo({ a: raw("twice twice caf\xe9\n"), "dir/b": "" })
  const { told, mission } = await play({ repo }, [
    edit("a", "twice", "once"),
    edit("a", "thrice", "once"),
    edit("a", "once", "twice"),
    edit("a", "caf\uFFFD", "tea"),
    edit("a", "", "once"),
    edit("a", "caf", "caf"),
    edit("gone", "x", "y"),
    edit("dir", "x", "y"),
  ])
  expect(told).toEqual(
    [
      /2 times.*replace_all/,
      /old_text is not in a. Read the file/,
      /swapped/,
      /not UTF-8/,
      /old_text is empty/,
      /are the same/,
      /gone does not exist/,
      /dir is not a regular file/,
    ].map((words) => expect.stringMatching(new RegExp(`^ERROR .*${words.source}`))),
  )
  expect(mission.files).toEqual([])
})

test("no edit gives a file a second encoding", async () => {
  const { told, bytes } = await play({ repo: makeRepo({ a: raw("caf\xe9\nold\n") }) }, [edit("a", "old", "thé")])
  expect([told, bytes("a")]).toEqual([[expect.stringContaining("ERROR a is not UTF-8")], raw("caf\xe9\nold\n")])
})
