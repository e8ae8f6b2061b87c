import { expect, test } from "bun:test"
import { lenient } from "./lenient.js"

test.each([
  [{ type: "integer" }, "2", 2],
  [{ anyOf: [{ type: "array" }, { type: "null" }] }, '["a"]', ["a"]],
  [{ type: "string" }, null, undefined],
  [{ type: ["string", "number"] }, "2", "2"],
  [{ anyOf: [{ $ref: "#/$defs/Version" }, { type: "null" }] }, "3.10", "3.10"],
  [{ type: "string", nullable: true }, null, null],
  [{ type: "integer" }, "1234567890123456789", "1234567890123456789"],
])("for %j, %j is read as %j", (a, sent, read) => {
  expect(lenient({ inputSchema: { properties: { a } }, decode: (raw) => raw }).decode({ a: sent }).a).toEqual(read)
})
