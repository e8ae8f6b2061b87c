import { Schema } from "effect"

/** How a change's commit is worded. */
export const descriptionFields = {
  subject: Schema.Trim.check(
    Schema.isPattern(/^[^\n\r]{1,200}$/, { message: "Give one line of at most 200 characters" }),
  ).pipe(
    Schema.annotateEncoded({
      description: "One line of at most 200 characters, in the style of the repository's `git log`",
    }),
  ),
  body: Schema.optionalKey(
    Schema.String.annotate({ description: "Why, if the subject does not say" }).check(Schema.isMaxLength(10_000)),
  ),
} as const

export class Description extends Schema.Opaque<Description>()(Schema.Struct(descriptionFields)) {}
