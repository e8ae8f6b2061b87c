import { Schema } from "effect"
import { OpenApi } from "effect/http-api"
import { Api } from "#api"
import { listingOf } from "#mcp"
import { LoggedEvent, MissionView } from "#schemas"
import { tools } from "../src/mcp/tools.js"

const standalone = (schema: Schema.Top): object => {
  const { schema: root, definitions } = Schema.toJsonSchemaDocument(schema)
  return { $schema: "https://json-schema.org/draft/2020-12/schema", ...root, $defs: definitions }
}

/** The published contract, by the name of its file in docs/schemas. */
export const schemas: Readonly<Record<string, unknown>> = {
  "mission.json": standalone(MissionView),
  "event.json": standalone(LoggedEvent),
  "openapi.json": OpenApi.fromApi(Api),
  "mcp-tools.json": { tools: tools.map(listingOf) },
}

if (import.meta.main) {
  for (const [name, schema] of Object.entries(schemas))
    await Bun.write(`${import.meta.dir}/../../../docs/schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`)
}
