import { plain } from "../../../../packages/wording/src/plain.js"

export interface Line {
  readonly kind: "same" | "added" | "removed" | "note"
  readonly text: string
  /** Set where a carriage return ends it, in a diff where that is not so of every line. */
  readonly hasReturn?: boolean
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
  const isMixed = rows.some((row) => !row.endsWith("\r") && !row.startsWith("\\"))
  const lines = rows.map((row): Line => {
    const content = {
      text: plain(row.slice(1).replace(/\r$/, "")),
      ...(isMixed && row.endsWith("\r") && { hasReturn: true }),
    }
    if (row.startsWith("+")) return { kind: "added", ...content, after: after++ }
    if (row.startsWith("-")) return { kind: "removed", ...content, before: before++ }
    return row.startsWith("\\")
      ? { kind: "note", ...content }
      : { kind: "same", ...content, before: before++, after: after++ }
  })
  return { heading: plain(heading.replace(/\r$/, "")), lines }
}

const parseFile = (text: string): FileDiff => {
  const [head = "", ...parts] = text.split(/(?<=\n)(?=@@ )/)
  const [header, hunks] = [plain(head), parts.map(parseHunk)]
  const side = (other: Line["kind"]) =>
    hunks.flatMap(({ lines }) => lines.flatMap(({ kind, text }) => (kind === other ? [] : [text]))).join("\n")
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
      (field("GIT binary") || field("Binary files")) && "binary",
      hunks.length > 0 &&
        !/^(new|deleted) file/m.test(header) &&
        side("added") === side("removed") &&
        "only line endings",
    ].filter((remark) => typeof remark === "string"),
    hunks,
  }
}

/** Reads what `git diff` writes. Only a newline ends a line, so a file's content cannot pose as a header. */
export const parsePatch = (patch: string): ReadonlyArray<FileDiff> =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((text) => text.startsWith("diff --git "))
    .map(parseFile)

/** A file that is no part of any diff, to be shown as a new one is. */
export const asNewFile = (path: string, text: string): FileDiff => {
  const lines = text
    .replace(/\n$/, "")
    .split("\n")
    .map((text, index): Line => ({ kind: "same", text, after: index + 1 }))
  return { path, remarks: ["not in the commit"], hunks: [{ heading: "", lines }] }
}
