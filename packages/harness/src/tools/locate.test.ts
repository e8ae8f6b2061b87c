import { describe, expect, test } from "bun:test"
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../../test/scratch.js"
import { call, makeRepo, shell, write } from "../../../../test/world.js"
import { play, sandboxes } from "../../test/agent.js"

const read = (path) => call("read_file", { path })

describe.each(sandboxes)("sandbox %s", (sandbox) => {
  test("every file tool refuses a path that leads outside, by .., absolutely or through a link", async () => {
    const outside = scratch({ private: "mine" })
    const repo = makeRepo({ "sub/a": "" })
    symlinkSync(outside, join(repo, "folder"))
    const paths = [
      "../private",
      "sub/../../private",
      join(outside, "private"),
      `${repo}/../private`,
      `${repo}-sibling/private`,
      "folder/private",
      "file",
      "dangling",
      "sub/up/private",
    ]
    const { told } = await play({ repo, sandbox }, [
      shell(`ln -s ${outside}/private file; ln -s ${outside}/new dangling; ln -s ../.. sub/up`),
      ...paths.flatMap((path) => [
        read(path),
        write(path, "theirs"),
        call("edit_file", { path, old_text: "mine", new_text: "theirs" }),
        call("glob", { pattern: "*", path }),
        call("grep", { pattern: "mine", path }),
      ]),
    ])
    expect(told.slice(1)).toEqual(
      paths.flatMap((path) => Array(5).fill(expect.stringContaining(`ERROR ${path} is outside the repository.`))),
    )
    expect(readdirSync(outside)).toEqual(["private"])
    expect(readFileSync(join(outside, "private"), "utf8")).toBe("mine")
  })

  test("paths start in the mission's folder, and the user's own path means the agent's copy", async () => {
    const root = makeRepo({ top: "top", "app/a": "old" })
    const { told, mission } = await play({ repo: join(root, "app"), sandbox }, [
      read("../top"),
      write(join(root, "app/a"), "new"),
      read("a"),
      call("grep", { pattern: "top|new", path: ".." }),
    ])
    expect(told).toEqual(["top", expect.stringContaining("Wrote"), "new", "../app/a:1:new\n../top:1:top"])
    expect(mission.files).toEqual(["app/a"])
    expect(readFileSync(join(root, "app/a"), "utf8")).toBe("old")
  })

  test("dependencies read as the shell left them, and the file tools do not write there", async () => {
    const files = { "node_modules/p/a.js": "first", "node_modules/p/b.js": "second", "node_modules/p/c.js": "third" }
    const repo = makeRepo({ ".gitignore": "node_modules\n", ...files })
    const { told } = await play({ repo, sandbox }, [
      shell("echo patched > node_modules/p/a.js; rm node_modules/p/c.js"),
      ...Object.keys(files).map(read),
      call("grep", { pattern: "second", path: "node_modules/p" }),
      write("node_modules/p/b.js", "mine"),
    ])
    expect(told.slice(1)).toEqual([
      "patched",
      "second",
      expect.stringMatching(/^ERROR /),
      "node_modules/p/b.js:1:second",
      expect.stringContaining("ERROR node_modules is not part of the commit"),
    ])
    for (const [path, text] of Object.entries(files)) expect(readFileSync(join(repo, path), "utf8")).toBe(text)
  })
})

test("a path that cannot be a file's gets a reason, which does not name Theseus's own folder", async () => {
  const { told, mission } = await play({ repo: makeRepo({ a: "" }) }, [
    shell("ln -s loop loop; mkfifo pipe"),
    read("loop"),
    read("pipe"),
    write("pipe", ""),
    call("grep", { pattern: "x", path: "pipe" }),
    read("a/b"),
    write("a/b/c", ""),
    write("new/", ""),
    write("nul\0", ""),
    write("n".repeat(300), ""),
  ])
  expect(told.slice(1)).toEqual(
    [
      "loop of links",
      "not a regular file",
      "not a regular file",
      "neither a file nor a folder",
      "not a directory",
      "not a directory",
      "ends in a slash",
      "NUL",
      "name too long",
    ].map((words) => expect.stringMatching(new RegExp(`^ERROR .*${words}`))),
  )
  expect(told.join()).not.toContain(mission.id)
  expect(mission.files).toEqual(["loop"])
})
