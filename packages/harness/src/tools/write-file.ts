import { Effect, Schema } from "effect"
import { defineTool } from "theseus-missions"
import type { Checkout } from "../workspace/checkout.js"
import { type BuiltIn, PathInput } from "./built-in.js"
import { locateWritable } from "./locate.js"
import { replaceFile } from "./replace-file.js"
import { explained, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({ path: PathInput, content: Schema.String })

export const writeFile = (checkout: Checkout): BuiltIn =>
  defineTool({
    name: "write_file",
    description: "Create a file, or replace all of its content. To change part of a file, use edit_file.",
    input: Input,
    failure: ToolFailure,
    meta: { capabilities: ["fs.write"] },
    execute: (input) => explained(write(checkout, input), input),
  })

const write = Effect.fnUntraced(function* (checkout: Checkout, { path, content }: typeof Input.Type) {
  yield* replaceFile(checkout, yield* locateWritable(checkout, path), Buffer.from(content))
  return `Wrote ${path}.`
})
