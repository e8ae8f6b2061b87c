/** The words of one simple command, or the edge of a subshell, beyond which `cd` has no effect. */
export type Step = ReadonlyArray<string> | "(" | ")"

/** Stands in a word for a variable or a command's output, which only running the shell would tell. */
export const unknown = "\uFFFC"

const expansion = /\$(?:\{[^}]*\}|\w+|[@*#?$!-])/y
const redirection = /<<<|<<-?|[<>]&|&>>?|>[>|]?|</y

/** The commands of a shell script, in order. It follows no control flow: whatever might run is there. */
export const shellSteps = (script: string): ReadonlyArray<Step> => {
  const steps: Array<Step> = []
  const heredocs: Array<string> = []
  let at = 0

  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at
    const text = pattern.exec(script)?.[0]
    at += text?.length ?? 0
    return text
  }

  const subshell = (closer: string, depth: number): string => {
    steps.push("(")
    if (depth < 50) commands(closer, depth + 1)
    steps.push(")")
    return unknown
  }

  const piece = (depth: number, inQuotes: boolean): string => {
    if (take(/\$\(/y)) return subshell(")", depth)
    if (take(expansion)) return unknown
    const char = script[at++] ?? ""
    if (char === "`") return subshell("`", depth)
    if (char === "\\") return take(inQuotes ? /["\\$`\n]/y : /./sy)?.replace("\n", "") ?? char
    if (inQuotes) return char
    if (char === "'") return take(/[^']*'?/y)?.replace("'", "") ?? ""
    if (char !== '"') return char
    let text = ""
    while (at < script.length && !take(/"/y)) text += piece(depth, true)
    return text
  }

  const word = (closer: string, depth: number): string => {
    let text = ""
    while (at < script.length && script[at] !== closer && !/[\s;&|()<>]/.test(script[at] ?? ""))
      text += piece(depth, false)
    return text
  }

  const commands = (closer: string, depth: number): void => {
    let words: Array<string> = []
    let input: string | undefined
    const end = () => {
      // An interpreter with no arguments runs its input.
      if (words.length > 0) steps.push(words.length === 1 && input ? [...words, input] : words)
      words = []
      input = undefined
    }
    while (at < script.length) {
      if (take(/(?:[^\S\n]|\\\n)+|#.*|\d+(?=[<>])/y)) continue
      if (script[at] === closer) {
        at++
        break
      }
      const operator = take(redirection)
      if (operator) {
        take(/[ \t]*/y)
        const target = word(closer, depth)
        if (/^<<-?$/.test(operator)) heredocs.push(target)
        if (operator === "<") input = target
        continue
      }
      const separator = take(/[;&|()\n]/y)
      if (separator === undefined) words.push(word(closer, depth))
      else end()
      if (separator === "(") subshell(")", depth)
      for (const delimiter of separator === "\n" ? heredocs.splice(0) : []) {
        while (at < script.length && take(/[^\n]*\n?/y)?.trim() !== delimiter);
      }
    }
    end()
  }

  commands("", 0)
  return steps
}
