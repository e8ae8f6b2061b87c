import { Effect } from "effect"
import { languages } from "../languages/index.js"
import type { Steps } from "../machine.js"
import { matcher } from "../paths.js"
import { listed } from "../text.js"
import type { Change } from "../workspace/vault.js"
import { Workspace } from "../workspace/workspace.js"
import { less } from "./grade.js"

const kinds = languages.flatMap(({ suppressions }) =>
  suppressions ? [{ matches: matcher(suppressions.globs), pattern: suppressions.pattern }] : [],
)

/** A suppression is as often right as it is a cheat, so it is named and changes no verdict. */
export const suppressionNotes = Effect.fnUntraced(function* (
  work: ReadonlyArray<Change>,
): Steps<ReadonlyArray<string>, Workspace> {
  const { vault } = yield* Workspace
  const added: Array<string> = []
  for (const { path, before, after } of work) {
    const pattern = kinds.find(({ matches }) => matches(path))?.pattern
    const now = pattern && (yield* vault.read(after)).match(pattern)
    if (!now) continue
    const was = (yield* vault.read(before)).match(pattern) ?? []
    for (const mark of new Set(less(now, was))) added.push(`\`${mark}\` in ${path}`)
  }
  return added.length === 0 ? [] : [`The work adds suppressions, which can silence a check: ${listed(added, 20)}.`]
})
