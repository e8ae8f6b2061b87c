import { plain } from "../../../cli/src/plain.js"

export interface Line {
  readonly kind: "same" | "added" | "removed" | "note"
  readonly text: string
  /** Its number in the file before and after, where it is in that file. */
  readonly before?: number
  readonly after?: number
}

export interface Hunk {
  readonly heading: string
  readonly lines: ReadonlyArray<Line>
}

export interface FileDiff {
  readonly path: string
  /** Such as `new`, `binary` or `renamed from a.ts`. */
  readonly remarks: ReadonlyArray<string>
  readonly hunks: ReadonlyArray<Hunk>
}

const escapes: Partial<Record<string, string>> = { '\\"': '"', "\\\\": "\\" }

/** Git quotes an unusual name, with its bytes in octal. Escapes of control characters are left to be seen. */
const unquote = (name: string): string =>
  name.startsWith('"')
    ? name.slice(1, -1).replace(/(?:\\[23][0-7]{2})+|\\./g, (run) => {
        const bytes = run.match(/[0-7]{3}/g)?.map((octal) => Number.parseInt(octal, 8))
        return bytes ? plain(new TextDecoder().decode(Uint8Array.from(bytes))) : (escapes[run] ?? run)
      })
    : name

const parseHunk = (text: string): Hunk => {
  const [heading = "", ...rows] = text.replace(/\n$/, "").split("\n")
  let [before = 0, after = 0] = [/ -(\d+)/, / \+(\d+)/].map((start) => Number(start.exec(heading)?.[1]))
  const lines = rows.map((row): Line => {
    const text = row.slice(1)
    if (row.startsWith("+")) return { kind: "added", text, after: after++ }
    if (row.startsWith("-")) return { kind: "removed", text, before: before++ }
    return row.startsWith("\\") ? { kind: "note", text } : { kind: "same", text, before: before++, after: after++ }
  })
  return { heading, lines }
}

const parseFile = (text: string): FileDiff => {
  const [header = "", ...hunks] = text.split(/(?<=\n)(?=@@ )/)
  const field = (name: string) => new RegExp(`\n${name} ([^\n]*)`).exec(header)?.[1]
  // But for a rename, the first line has one name twice, which is the only way to split it if the name has spaces.
  const names = header.slice("diff --git ".length, header.indexOf("\n"))
  const [from, to, mode] = [field("rename from"), field("rename to"), field("new mode")]
  return {
    path: to ? unquote(to) : unquote(names.slice((names.length + 1) / 2)).slice("b/".length),
    remarks: [
      field("new file mode") && "new",
      field("deleted file mode") && "deleted",
      from && `renamed from ${unquote(from)}`,
      mode && `mode ${mode}`,
      field("GIT binary") && "binary",
    ].filter((remark) => typeof remark === "string"),
    hunks: hunks.map(parseHunk),
  }
}

/** Reads what `git diff` writes. Only a newline ends a line, so a file's content cannot pose as a header. */
export const parsePatch = (patch: string): ReadonlyArray<FileDiff> =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((text) => text.startsWith("diff --git "))
    .map(parseFile)
