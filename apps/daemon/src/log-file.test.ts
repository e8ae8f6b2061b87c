import { expect, test } from "bun:test"
import { readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { Effect, Logger } from "effect"
import { scratch } from "../../../test/scratch.js"
import { cappedFile } from "./log-file.js"

test("the log keeps its latest lines, in two files of bounded size", () => {
  const folder = scratch()
  const logAll = Effect.forEach(Array(200).keys(), (n) => Effect.logInfo(`line ${n}`))
  Effect.runSync(Effect.provide(logAll, Logger.layer([cappedFile(join(folder, "log"), 1000)])))
  expect(readdirSync(folder).sort()).toEqual(["log", "log.1"])
  for (const name of readdirSync(folder)) expect(statSync(join(folder, name)).size).toBeLessThan(1200)
  expect(readFileSync(join(folder, "log"), "utf8")).toContain("line 199")
})
