import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { makeRepo, write } from "../../../test/world.js"

export const rule = (keys, body = "") =>
  `---\n${Object.entries(keys)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`)
    .join("")}---\n${body}`

export const noTodo = rule(
  { description: "Leave no TODO", paths: ["src/**"], check: "! grep -rn TODO src" },
  "File an issue instead.",
)

/** A repository whose check fails until `src/a.txt` is fixed, with one rule. `links` are made as symbolic links. */
export const house = (files = {}, links = {}) => {
  const directory = scratch({ "src/a.txt": "broken\n", ".theseus/rules/no-todo.md": noTodo, ...files })
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(directory, path))
  return makeRepo({}, directory)
}

export const isFixed = { check: "grep -q fixed src/a.txt" }
export const tidyFix = write("src/a.txt", "fixed\n")
export const sloppyFix = write("src/a.txt", "fixed TODO\n")

export const rulesIn = ({ criteria }) =>
  criteria.filter(({ kind }) => kind === "rule").map(({ name, before, after }) => `${name} ${before} ${after}`)
