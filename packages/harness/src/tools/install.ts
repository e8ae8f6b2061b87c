import { Effect, Schema } from "effect"
import { defineTool, type Tool } from "#core"
import { installFor } from "#proof"
import { listed } from "#wording"
import { currentWork, WorkingCopy, Workspace } from "#workspace"
import { inCapsule } from "../recording.js"
import { CurrentSpec, type InMission } from "../spec.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

export const install: Tool<unknown, unknown, unknown, InMission> = defineTool({
  name: "install",
  description:
    "Bring the installed dependencies and the lockfile up to the manifest (package.json, pyproject.toml, go.mod and so on), with the network, and run the project's setup. Edit the manifest first. Packages' own install scripts are not run.",
  input: Schema.Struct({}),
  failure: ToolFailure,
  meta: { capabilities: ["shell.exec"] },
  execute: () => explained(run, {}),
})

const run = Effect.gen(function* () {
  const [spec, { vault }] = [yield* CurrentSpec, yield* Workspace]
  const snapshot = Effect.map(currentWork, ({ tree }) => tree)
  const before = yield* snapshot
  const { ran, failure: problem } = yield* inCapsule(installFor(spec, yield* WorkingCopy, before))
  if (problem) return yield* failure(`Nothing was installed. ${problem}`)
  if (ran.length === 0) return "There was nothing to install."
  const changed = (yield* vault.changes(before, yield* snapshot)).map(({ path }) => path)
  return `Ran ${ran.join(", then ")}. ${changed.length > 0 ? `It changed ${listed(changed)}.` : "No tracked file changed."}`
})
