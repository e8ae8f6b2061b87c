import { Effect, JsonPointer, type JsonSchema, Predicate, Schema, type StandardSchema } from "effect"

/** An Effect Schema that needs no service, or a Standard Schema that can describe itself as JSON Schema. */
export type AnySchema =
  Schema.ConstraintCodec<unknown, unknown> | (StandardSchema.StandardSchemaV1 & StandardSchema.StandardJSONSchemaV1)

export type TypeOf<S, Otherwise = unknown> = S extends Schema.Constraint
  ? S["Type"]
  : S extends StandardSchema.StandardSchemaV1
    ? StandardSchema.StandardSchemaV1.InferOutput<S>
    : Otherwise

/** Either kind of schema behind one face. Each error is a sentence for a model to read. */
export interface Shape<A> {
  readonly jsonSchema: () => JsonSchema.JsonSchema
  readonly decode: (json: unknown) => Effect.Effect<A, string>
  /** Accepts a value that is already of the decoded type. */
  readonly check: (value: unknown) => Effect.Effect<A, string>
  readonly encode: (value: A) => Effect.Effect<unknown, string>
}

export const shapeOf = <A>(schema: AnySchema): Shape<A> =>
  (Schema.isSchema(schema)
    ? fromEffect(schema as Schema.Codec<unknown, unknown>)
    : fromStandard(schema as Exclude<AnySchema, Schema.Constraint>)) as Shape<A>

/** A list with 300,000 bad items has as many problems. */
const firstOf = (problems: ReadonlyArray<string>, most = 20): string =>
  [
    ...problems.slice(0, most).map((problem) => problem.slice(0, 500).toWellFormed()),
    ...(problems.length > most ? [`and ${problems.length - most} more problems`] : []),
  ].join("\n")

const fromEffect = (schema: Schema.Codec<unknown, unknown>): Shape<unknown> => {
  // The JSON codec accepts exactly what the JSON Schema advertises, such as null for an optional field.
  const codec = Schema.toCodecJson(schema)
  const explained = (parse: (value: unknown) => Effect.Effect<unknown, Schema.SchemaError>) => (value: unknown) =>
    Effect.mapError(parse(value), (error) => firstOf(error.message.replaceAll("\n  at ", " at ").split("\n")))
  return {
    jsonSchema: () => selfContained(Schema.toJsonSchemaDocument(schema)),
    decode: explained(Schema.decodeUnknownEffect(codec, { errors: "all" })),
    check: explained(Schema.decodeUnknownEffect(Schema.toType(schema), { errors: "all" })),
    encode: explained(Schema.encodeUnknownEffect(codec)),
  }
}

/** Model APIs want the root spelled out, where a class or a named schema comes as a reference. */
const selfContained = ({ schema, definitions }: JsonSchema.Document<"draft-2020-12">): JsonSchema.JsonSchema => {
  const name = Predicate.isString(schema.$ref) ? JsonPointer.unescapeToken(schema.$ref.replace("#/$defs/", "")) : ""
  const root = definitions[name] ?? schema
  return JSON.stringify(root).includes('"$ref"') ? { ...root, $defs: definitions } : root
}

const fromStandard = ({ "~standard": standard }: Exclude<AnySchema, Schema.Constraint>): Shape<unknown> => {
  const decode = Effect.fnUntraced(function* (value: unknown) {
    const result = yield* Effect.promise(async () => standard.validate(value))
    return result.issues ? yield* Effect.fail(firstOf(result.issues.map(describeIssue))) : result.value
  })
  return {
    jsonSchema: () => standard.jsonSchema.input({ target: "draft-2020-12" }),
    decode,
    check: decode,
    encode: Effect.succeed,
  }
}

const describeIssue = ({ message, path = [] }: StandardSchema.StandardSchemaV1.Issue): string => {
  const keys = path.map((segment) => `[${JSON.stringify(Predicate.isObject(segment) ? segment.key : segment)}]`)
  return keys.length === 0 ? message : `${message} at ${keys.join("")}`
}
