import { describe, expect, test } from "bun:test"
import { chmodSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../../test/scratch.js"
import { call, makeRepo, shell, write } from "../../../../test/world.js"
import { play, sandboxes } from "../../test/agent.js"

const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text })

describe.each(sandboxes)("sandbox %s", (sandbox) => {
  test("a link stays a link, a script keeps its mode, and nothing else reaches the commit", async () => {
    const repo = scratch({ "bin/edited": "old", "bin/written": "old" })
    for (const name of ["edited", "written"]) {
      chmodSync(join(repo, "bin", name), 0o755)
      symlinkSync(`bin/${name}`, join(repo, name))
    }
    makeRepo({}, repo)
    const { told, mission, bytes, mode } = await play({ repo, sandbox }, [
      edit("edited", "old", "new"),
      write("written", "new"),
      write("deep/er/fresh", "$& é\r\n"),
      shell("echo old > secret; chmod 400 secret"),
      write("secret", "new"),
      shell("ls -l secret; rm -f secret"),
    ])
    expect(mission.files).toEqual(["bin/edited", "bin/written", "deep/er/fresh"])
    expect(mission.files.map((path) => [mode(path), String(bytes(path))])).toEqual([
      ["100755", "new"],
      ["100755", "new"],
      ["100644", "$& é\r\n"],
    ])
    expect([mode("edited"), mode("written")]).toEqual(["120000", "120000"])
    expect(told.at(-1)).toStartWith("-r--------")
  })
})

test("the old content is never written over, so there is no moment at which a file holds half of each", async () => {
  const { told } = await play({ repo: makeRepo({ a: "old\n", b: "old\n" }) }, [
    shell("ln a a.before; ln b b.before"),
    write("a", "new\n"),
    edit("b", "old", "new"),
    shell("cat a b a.before b.before"),
  ])
  expect(told.at(-1)).toBe("new\nnew\nold\nold\n[Exit code 0]")
})
