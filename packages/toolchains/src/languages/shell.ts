import { Effect, Predicate } from "effect"
import type { Command, SyntaxNode, Word, WordPart } from "unbash"

/** The words of one simple command, or the edge of a subshell, beyond which `cd` has no effect. */
export type ShellCommand = ReadonlyArray<string> | "(" | ")"

/** Stands in a word for a variable or a command's output, which only running the shell would tell. */
export const unknown = "\uFFFC"

const parsed = (script: string) => Effect.promise(async () => (await import("unbash")).parse(script))

const textOf = (part: Word | WordPart): string => {
  if (/Expansion$|Substitution$/.test(part.type) && part.type !== "BraceExpansion") return unknown
  if ("parts" in part && part.parts && !/Glob|Brace/.test(part.type)) return part.parts.map(textOf).join("")
  return "value" in part ? part.value : part.text
}

const wordsOf = ({ name, args, redirects }: Command): ReadonlyArray<string> => {
  const input = redirects.flatMap((one) => (one.operator === "<" && one.target) || [])
  // An interpreter with no arguments runs its input.
  return name
    ? [name, ...(args.length > 0 ? args : input)].map((word) => (word.type === "Word" ? textOf(word) : word.text))
    : []
}

/** A word's parts and a substitution's script are parsed on demand, so they are not among a node's own fields. */
const childrenOf = (node: SyntaxNode): ReadonlyArray<SyntaxNode> =>
  Object.values({ ...node, parts: "parts" in node && node.parts, script: "script" in node && node.script })
    .flat()
    .filter((child: unknown): child is never => Predicate.hasProperty(child, "type"))

/** The commands of a shell script, in order, but for calls of its own functions. Whatever might run is there. */
export const shellCommands = (script: string): Effect.Effect<ReadonlyArray<ShellCommand>> =>
  Effect.map(parsed(script), (root) => {
    const functions = new Set<string | undefined>()
    const visit = (node: SyntaxNode): ReadonlyArray<ShellCommand> => {
      if (node.type === "Function") functions.add(node.name.value)
      const inner = childrenOf(node).flatMap(visit)
      if (node.type === "Command" && node.name) return [...inner, wordsOf(node)]
      return node.type === "Subshell" || (node.type === "Script" && node !== root) ? ["(", ...inner, ")"] : inner
    }
    return visit(root).filter((words) => !functions.has(words[0]))
  })

/** One link of `a && b`. */
export interface ChainLink {
  readonly text: string
  /** For a simple command with nothing in it that the shell must work out: its words, and what stands before them. */
  readonly simple?: { readonly prefix: string; readonly words: ReadonlyArray<string> }
}

/** A script as the commands that `&&` joins. Any other script is one link. */
export const chainOf = (script: string): Effect.Effect<ReadonlyArray<ChainLink>> =>
  Effect.map(parsed(script), ({ commands: [first, second], errors }) => {
    const whole = !errors && !second && !first?.background ? first?.command : undefined
    if (!whole || script.includes("<<") || (whole.type === "AndOr" && whole.operators.includes("||")))
      return [{ text: script }]
    return (whole.type === "AndOr" ? whole.commands : [whole]).map((node) => {
      const text = script.slice(node.pos, node.end)
      if (node.type !== "Command" || node.redirects.length > 0 || wordsOf(node).join().includes(unknown))
        return { text }
      return { text, simple: { prefix: script.slice(node.pos, node.name?.pos ?? node.end), words: wordsOf(node) } }
    })
  })
