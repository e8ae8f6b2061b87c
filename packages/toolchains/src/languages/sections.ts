import { Effect } from "effect"
import type { Graft } from "./language.js"
/** A stretch of a file, under the name of the table or key that it sets. A file is its sections, joined. */
export interface Section {
  readonly name: string
  readonly text: string
}

/** Cuts a file before each match of `heading`, whose first group is the name. */
export const sectionsAt =
  (heading: RegExp) =>
  (file: string): ReadonlyArray<Section> => {
    const starts = [{ index: 0, 1: "" }, ...file.matchAll(heading)]
    return starts.map((start, at) => ({ name: start[1] ?? "", text: file.slice(start.index, starts[at + 1]?.index) }))
  }

/** A graft that takes from the yardstick the sections that `measures` names, and the rest from the source. */
export const graftSections =
  (split: (file: string) => ReadonlyArray<Section>, measures: (name: string) => boolean): Graft =>
  (source, yardstick, unknown = []) => {
    const isYardstick = (name: string) => measures(name) || unknown.includes(name)
    const textOf = (file: string, wanted: boolean) =>
      split(file).flatMap(({ name, text }) =>
        isYardstick(name) === wanted && text.trim() ? [`${text.trimEnd()}\n`] : [],
      )
    const restored = textOf(yardstick, true).join("")
    return Effect.succeed(
      textOf(source, true).join("") === restored ? source : textOf(source, false).join("") + restored,
    )
  }
