import { Effect } from "effect"
import { matcher, type Suppressions, Toolchains } from "#toolchains"
import { type Entry, type TaskGen, type Tree, Workspace } from "#workspace"
import type { Survey } from "./grading/facts.js"
import { less } from "./grading/grade.js"
import type { WorkFile } from "./work-files.js"
/** Names the suppressions that the work adds to its source, and makes the trees in which they silence nothing. */
export const newSuppressions = Effect.fnUntraced(function* (
  tree: Tree,
  work: ReadonlyArray<WorkFile>,
): TaskGen<Pick<Survey, "suppressions" | "unsuppressed">, Workspace> {
  const [{ vault }, { languages }] = [yield* Workspace, yield* Toolchains]
  const kinds = languages.flatMap(({ suppressions: kind }) => (kind ? [{ ...kind, matches: matcher(kind.globs) }] : []))
  const files = yield* Effect.forEach(
    work,
    Effect.fnUntraced(function* (file) {
      const kind = kinds.find(({ matches }) => matches(file.path))
      return kind ? [{ file, kind, was: yield* vault.read(file.before), is: yield* vault.read(file.after) }] : []
    }),
  )

  // A line that has only moved, to another file too, is not new.
  const marked = (text: string, { pattern }: Suppressions) =>
    text
      .split("\n")
      .filter((line) => line.search(pattern) >= 0)
      .map((line) => line.trimEnd())
  const moved = Map.groupBy(
    files.flat().flatMap(({ was, is, kind }) => less(marked(was, kind), marked(is, kind))),
    (line) => line.trim(),
  )
  const [suppressions, all, whole]: [
    Array<string>,
    Array<readonly [WorkFile, Entry]>,
    Array<readonly [WorkFile, Entry]>,
  ] = [[], [], []]
  for (const { file, kind, was, is } of files.flat()) {
    const isWhole = (line: string) => kind.whole?.test(line) === true
    const [before, after] = [marked(was, kind), marked(is, kind)]
    // Nor is one that was edited, and has the mark that it had.
    const marks = less(is.match(kind.pattern) ?? [], was.match(kind.pattern) ?? [])
    const fresh = new Set(
      less(after, before).filter(
        (line) => (file.before && isWhole(line)) || (marks.length > 0 && moved.get(line.trim())?.pop() === undefined),
      ),
    )
    if (fresh.size === 0 || !file.after) continue
    suppressions.push(
      ...new Set(
        (marks.length > 0 ? marks : [...fresh].flatMap((line) => line.match(kind.pattern) ?? [])).map(
          (mark) => `\`${mark}\` in ${file.path}`,
        ),
      ),
    )
    if (file.test || file.allowed) continue
    for (const [entries, isWanted] of [
      [all, () => true],
      [whole, (line: string) => !!file.before && isWhole(line)],
    ] as const) {
      const harmless = (line: string) => line.replace(kind.pattern, (mark) => kind.harmless ?? "x".repeat(mark.length))
      const text = is.replace(/.+/g, (line) => (fresh.has(line.trimEnd()) && isWanted(line) ? harmless(line) : line))
      if (text !== is) entries.push([file, { mode: file.after.mode, id: yield* vault.write(text) }])
    }
  }
  const without = (entries: typeof all) =>
    Effect.map(entries.length > 0 ? vault.amend(tree, entries) : Effect.succeed(tree), (made) => ({
      tree: made,
      files: entries.map(([{ path }]) => path),
      onlyTests: false,
    }))
  return { suppressions, unsuppressed: { all: yield* without(all), whole: yield* without(whole) } }
})
