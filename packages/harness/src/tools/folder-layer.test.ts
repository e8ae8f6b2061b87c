import { expect, test } from "bun:test"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { callTool } from "theseus-missions"
import { fileTools, folderLayer, shellTool } from "theseus-missions/harness"
import { scratch } from "../../../../test/scratch.js"
import { hasSandbox, scratchEnv } from "../../../../test/world.js"

test.if(hasSandbox)("by default the tools change a plain folder in place, and reach nothing beside it", async () => {
  const [path, neighbour] = [scratch({ a: "one\n" }), scratch({ secret: "" })]
  const use = (name, input) =>
    callTool(
      [...fileTools, shellTool].find((tool) => tool.name === name),
      input,
    )

  const results = await Effect.all([
    use("edit_file", { path: "a", old_text: "one", new_text: "two" }),
    use("grep", { pattern: "two" }),
    use("read_file", { path: `${neighbour}/secret` }),
    use("shell", { command: `touch b; ls ${neighbour}` }),
  ]).pipe(Effect.provide(folderLayer({ path, env: scratchEnv() })), Effect.runPromise)

  expect(results.map(({ text }) => text)).toEqual([
    "Edited a.",
    "a:1:two",
    expect.stringContaining("is outside"),
    expect.stringContaining("No such file"),
  ])
  expect(readdirSync(path).sort()).toEqual(["a", "b"])
})

test.if(hasSandbox)("neither a file tool nor the shell can write in the folder's .git", async () => {
  const path = scratch({ ".git/config": "mine" })
  const write = fileTools.find(({ name }) => name === "write_file")
  await Effect.all([
    callTool(write, { path: ".git/config", content: "theirs" }),
    callTool(shellTool, { command: "echo theirs > .git/config" }),
  ]).pipe(Effect.provide(folderLayer({ path, env: scratchEnv() })), Effect.runPromise)
  expect(readFileSync(join(path, ".git/config"), "utf8")).toBe("mine")
})
