import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../../../test/scratch.js"
import { git } from "../../../../test/world.js"
import { openDaemon, task } from "../../test/daemon.js"

test("with no model, a host works in the clone, is told what fails, and gets a verdict that outlives the daemon", async () => {
  const request = task()
  writeFiles(request.repo, { ".gitignore": "node_modules", "node_modules/dep/index.js": "carried" })
  const first = await openDaemon(null)
  const { id, workspace, ...opened } = await first.tool("open", request)
  expect(opened).toMatchObject({ status: "waiting", reason: { kind: "host" }, criteria: [{ before: "fail" }] })
  expect(readFileSync(join(workspace, "node_modules/dep/index.js"), "utf8")).toBe("carried")
  expect(await first.tool("submit", { id })).toMatchObject({
    status: "waiting",
    reason: {
      kind: "host",
      message: expect.stringMatching(/^The work is not done. No file in `workspace` has changed/),
    },
    criteria: [{ after: "fail" }],
  })
  await first.stop()

  await using daemon = await openDaemon(null, { env: first.env })
  writeFiles(workspace, { "a.txt": "fixed\n" })
  const mission = await daemon.tool("submit", { id, summary: "Mended." })
  expect(mission).toMatchObject({ status: "done", evidence: "checked", summary: "Mended.", workspace: null })
  expect(git(request.repo, "show", `${mission.branch}:a.txt`)).toBe("fixed")
  expect(readFileSync(join(request.repo, "a.txt"), "utf8")).toBe("broken\n")
  expect((await daemon.tool("submit", { id })).refused).toContain("not waiting for work: it is done")
})

test("the last attempt ends it, and a holdout or a judge with no model is refused", async () => {
  await using daemon = await openDaemon(null)
  const { id } = await daemon.tool("open", task({ attempts: 1 }))
  expect(await daemon.tool("submit", { id, summary: "All done!" })).toMatchObject({ status: "failed" })
  expect((await daemon.tool("open", task({ holdout: ["true"] }))).refused).toContain("could read a holdout")
  expect((await daemon.tool("open", task({ judge: ["Tidy"] }))).refused).toContain("No model is configured")
})
