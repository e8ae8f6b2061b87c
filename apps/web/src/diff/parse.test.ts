import { expect, test } from "bun:test"
import { chmodSync, rmSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo } from "../../../../test/world.js"
import { highlight } from "./highlight.js"
import { parsePatch } from "./parse.js"

const changed = (before, after, more = (_) => {}) => {
  const repo = writeFiles(makeRepo(before), after)
  more(repo)
  git(repo, "add", "--all")
  return parsePatch(`${git(repo, "diff", "--cached", "-M", "--binary")}\n`)
}

test("every kind of change keeps its file's real name", () => {
  const moved = "a\nb\nc\n"
  const files = changed(
    { gone: "x\n", "old name": moved, "run.sh": "true\n" },
    {
      "a b/c b/d.txt": "1\n",
      'crème "x".md': "2\n",
      empty: "",
      "new näme": moved,
      "z.png": "\0\x01",
      "\u202Etxt.js": "3",
    },
    (repo) => {
      for (const name of ["gone", "old name"]) rmSync(join(repo, name))
      chmodSync(join(repo, "run.sh"), 0o755)
    },
  )
  expect(files.map(({ path, remarks }) => [path, ...remarks])).toEqual([
    ["a b/c b/d.txt", "new"],
    ['crème "x".md', "new"],
    ["empty", "new"],
    ["gone", "deleted"],
    ["new näme", "renamed from old name"],
    ["run.sh", "mode 100755"],
    ["z.png", "new", "binary"],
    ["\\u202etxt.js", "new"],
  ])
})

test("lines are numbered on both sides, and content cannot pose as a header", () => {
  const posing = "diff --git a/x b/x\u2028diff --git a/y b/y\u2028@@ -1 +1 @@"
  const [file, ...others] = changed({ a: "one\n-- two\n" }, { a: `one\n${posing}` })
  expect(others).toEqual([])
  expect(file.hunks.map(({ lines }) => lines)).toEqual([
    [
      { kind: "same", text: "one", before: 1, after: 1 },
      { kind: "removed", text: "-- two", before: 2 },
      { kind: "added", text: posing, after: 2 },
      { kind: "note", text: " No newline at end of file" },
    ],
  ])
})

test.each(["a.tsx", "a.html", "a.py", "a.md", "Makefile"])("highlighting %s changes no character", (path) => {
  const source = `/* <span class="x">\n&amp; &lt; </span> */\n\nconst a = "<b>'" && \`\${1 < 2}\`\n`
  const [{ hunks }] = changed({ [path]: "let old\n" }, { [path]: source })
  const tokens = highlight(path, hunks)
  const { lines } = hunks[0]
  expect(
    lines.map((line) =>
      tokens
        .get(line)
        .map(({ text }) => text)
        .join(""),
    ),
  ).toEqual(lines.map(({ text }) => text))
  if (path === "a.tsx") expect(tokens.get(lines[2])).toMatchObject([{ scope: "hljs-comment" }])
})
