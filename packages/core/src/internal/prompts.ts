import type { JsonSchema } from "effect"
import type { Criterion } from "../verdict.js"

/** Every sentence that core itself says to a model. */
export const prompts = {
  brief: (goal: string, criteria: ReadonlyArray<Criterion>): string =>
    criteria.length === 0
      ? goal
      : `${goal}\n\nThe work is done when these hold. They are checked after you answer:\n${criteria.map(({ name }) => `- ${name}`).join("\n")}`,
  answerAs: (schema: JsonSchema.JsonSchema): string =>
    `Your final answer must be one JSON value, with no other text. Do not repeat this JSON Schema, which the value must fit:\n${JSON.stringify(schema)}`,
  invalidAnswer: (problem: string): string => `That answer is not valid: ${problem}\nAnswer again, with JSON only.`,
  empty: "Your reply was empty. Call a tool to go on, or give your final answer as text.",
  cut: "Your reply was cut off before it ended. Go on, in smaller steps.",
  repeating:
    "You have made the same call several times in a row, and got the same result each time. Do something different, or give your final answer. If you go on repeating it, you will be stopped.",
  denied: "A person denied this call, and it was not run. Do not try the same thing by another route.",
  masked: "[Old output, left out to save space.]",
  dropped: "[Your earliest steps are left out here to save space. What they changed still stands.]",
  squeezed: "[The middle is left out here, to fit the context window.]",
  oversized: (what: string): string => `${what} is larger than the limit of 4 MiB. Use smaller parts.`,
  goOn: "Go on.",
  noOutput: "(no output)",
  notRun: "This call was not run.",
  outcomeUnknown:
    "Outcome unknown: the run was interrupted after this call started. It may have taken effect in full, in part or not at all, and it was not run again. Look at the current state before you repeat it.",
  unknownTool: (name: string, valid: ReadonlyArray<string>): string =>
    `There is no tool "${name}". ${valid.length > 0 ? `The tools are: ${valid.join(", ")}.` : "There are no tools."}`,
  malformed: (name: string): string =>
    `The arguments for ${name} were not one complete JSON object, so nothing was run. If they were cut off, send less at a time.`,
}
