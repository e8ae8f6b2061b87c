/** Keeps the head and the tail of a stream of bytes, in flat memory. */
export interface Clipper {
  readonly push: (bytes: Uint8Array) => void
  /** Well-formed, wherever the cuts fell. `advice` says how to get the rest. */
  readonly text: (advice?: string) => string
}

export const clipper = (limit: number): Clipper => {
  const half = Math.floor(limit / 2)
  const head: Array<Uint8Array> = []
  const tail: Array<Uint8Array> = []
  let total = 0
  let inTail = 0
  return {
    push: (bytes) => {
      const room = Math.max(0, half - total)
      total += bytes.length
      if (room > 0) head.push(bytes.subarray(0, room))
      if (bytes.length <= room) return
      tail.push(bytes.subarray(room))
      inTail += bytes.length - room
      while (tail[0] && inTail - tail[0].length >= half) inTail -= tail.shift()?.length ?? 0
    },
    text: (advice = "") => {
      if (total <= 2 * half) return Buffer.concat([...head, ...tail]).toString()
      const start = wholeCharacters(Buffer.concat(head))
      const end = Buffer.concat(tail)
        .subarray(-half)
        .toString()
        .replace(/^\uFFFD+/, "")
      return `${start}\n[${`${total - 2 * half} bytes left out. ${advice}`.trim()}]\n${end}`
    },
  }
}

/** The text of bytes that may end inside a character. */
export const wholeCharacters = (bytes: Uint8Array): string => new TextDecoder().decode(bytes, { stream: true })

export const clip = (text: string, limit: number, advice?: string): string => {
  const kept = clipper(limit)
  kept.push(Buffer.from(text))
  return kept.text(advice)
}

/** Up to `limit` items, and how many more there are. */
export const listed = (items: ReadonlyArray<string>, limit = 10): string =>
  items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "")

/** Text as a Markdown block that nothing in it can close. */
export const fenced = (text: string, language = ""): string => {
  const fence = "`".repeat(Math.max(2, ...new Set([...text.matchAll(/`+/g)].map(([run]) => run.length))) + 1)
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}

/** A goal's first line, in at most `length` characters. */
export const titleOf = (goal: string, length: number): string => {
  const title = [...(goal.trim().split(/[\r\n]/)[0] ?? "").replace(/^#+\s+/, "")]
  if (title.length <= length) return title.join("")
  const start = title.slice(0, length).join("")
  return `${/^(.{20,}\S)\s/.exec(start)?.[1] ?? title.slice(0, length - 1).join("")}…`
}
