import { Duration, Effect, Schema } from "effect"
import { defineTool } from "#core"
import { runIn, takeTurnOutside, WorkingCopy, Workspace } from "#workspace"
import { argument, type BuiltIn, outputLimit } from "./built-in.js"
import { explained, failure, ToolFailure } from "./tool-failure.js"

const Input = Schema.Struct({
  command: argument(),
  timeout_seconds: Schema.optionalKey(Schema.Finite.check(Schema.isGreaterThan(0))),
})

export const shell: BuiltIn = defineTool({
  name: "shell",
  description:
    "Run a bash command in the working folder, and get its output and exit code. Each call is a fresh shell with no input. Whatever it starts is stopped when it ends, so start a server and use it in one command.",
  input: Input,
  failure: ToolFailure,
  meta: { capabilities: ["shell.exec"] },
  execute: (input) => explained(run(input), {}),
})

const run = Effect.fnUntraced(function* ({ command, timeout_seconds }: typeof Input.Type) {
  const { origin } = yield* Workspace
  if (Buffer.byteLength(command) > 100_000)
    return yield* failure("The command is over 100 KB. Write it to a file, and run that.")
  const timeoutMillis = timeout_seconds ? timeout_seconds * 1000 : origin.timeoutMillis
  if (origin.forwards?.length) yield* takeTurnOutside
  const { code, output } = yield* runIn(yield* WorkingCopy, command, { timeoutMillis, bytes: outputLimit - 500 })
  const ending =
    code === null ? `[Stopped after ${Duration.format(Duration.millis(timeoutMillis))}.]` : `[Exit code ${code}]`
  const text = `${output.trimEnd() || "(no output)"}\n${ending}`
  return code === null ? yield* failure(text) : text
}, Effect.scoped)
