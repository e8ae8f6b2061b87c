import { Effect, Schema } from "effect"
import { defineTool } from "#core"
import { type BuiltIn, PathInput } from "./built-in.js"
import { locateWritable } from "./locate.js"
import { replaceFile } from "./replace-file.js"
import { explained, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({ path: PathInput, content: Schema.String })

export const writeFile: BuiltIn = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of its content. To change part of a file, use edit_file.",
  input: Input,
  failure: ToolFailure,
  meta: { capabilities: ["fs.write"] },
  execute: (input) => explained(write(input), input),
})

const write = Effect.fnUntraced(function* ({ path, content }: typeof Input.Type) {
  yield* replaceFile(yield* locateWritable(path), Buffer.from(content))
  return `Wrote ${path}.`
})
