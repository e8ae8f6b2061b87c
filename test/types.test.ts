import { expect, test } from "bun:test"
import { spawnSync } from "node:child_process"
import { join } from "node:path"

test("types are inferred from schemas, and what a run needs shows in its type", () => {
  const tsc = join(import.meta.dir, "../node_modules/.bin/tsc")
  const { status, stdout } = spawnSync(tsc, ["--project", join(import.meta.dir, "types")], { encoding: "utf8" })
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" })
})
