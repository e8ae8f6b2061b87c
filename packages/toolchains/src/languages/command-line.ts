import { Result } from "effect"
import { CommandLine as Shell } from "effect/process"

export interface CommandLine {
  readonly operands: ReadonlyArray<string>
  readonly has: (...names: ReadonlyArray<string>) => boolean
  readonly values: (...names: ReadonlyArray<string>) => ReadonlyArray<string>
}

/**
 * Parts a program's options from its operands. `valued` names the options that take the next word. Options end at
 * `--`, or after `optionsUntil` operands, as an interpreter's do at its script.
 */
export const commandLine = (words: ReadonlyArray<string>, valued: string, optionsUntil = Infinity): CommandLine => {
  const takesValue = new Set(valued.split(/\s+/))
  const options: Array<readonly [string, string]> = []
  const operands: Array<string> = []
  let index = 0
  while (index < words.length && operands.length < optionsUntil) {
    const word = words[index++] ?? ""
    if (word === "--") break
    const [, name = word, value] = /^(-[^=]+)=(.*)$/s.exec(word) ?? []
    if (!/^-./.test(word)) operands.push(word)
    else if (takesValue.has(name)) options.push([name, value ?? words[index++] ?? ""])
    else if (takesValue.has(word.slice(0, 2))) options.push([word.slice(0, 2), word.slice(2)])
    else options.push([name, value ?? ""])
  }
  const values = (...names: ReadonlyArray<string>) =>
    options.flatMap(([name, value]) => (names.includes(name) ? [value] : []))
  return { operands: [...operands, ...words.slice(index)], has: (...names) => values(...names).length > 0, values }
}

/** The shell command that has these words. */
export const quoted = (words: ReadonlyArray<string>): string => Result.getOrElse(Shell.join(words), () => "")
