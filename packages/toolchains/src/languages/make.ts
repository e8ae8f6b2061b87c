import { Effect, Glob } from "effect"
import { resolve } from "../paths.js"
import { commandLine } from "./command-line.js"
import type { Files, Invocation, Language } from "./language.js"

interface Rule {
  readonly targets: ReadonlyArray<string>
  readonly needs: ReadonlyArray<string>
  readonly recipe: Array<string>
}

const wordsOf = (text: string): ReadonlyArray<string> => text.split(/\s+/).filter((word) => word !== "")

/** Expands variables, innermost first. Of the functions, `shell` stays a command and `wildcard` a pattern. */
const expanded = (text: string, variables: ReadonlyMap<string, string>): string => {
  let result = text
  // Bounded, since a variable can name itself.
  for (let pass = 0; pass < 10 && result.length < 100_000; pass++) {
    result = result.replace(
      /\$\$|\$(?:\(([^()$]*)\)|\{([^{}$]*)\}|([@<^]))/g,
      (whole, ...groups: Array<string | undefined>) => {
        const name = groups[0] ?? groups[1] ?? groups[2]
        if (whole === "$$" || name === undefined) return whole
        if (name.startsWith("shell ")) return `\`${name.slice(6)}\``
        return name.startsWith("wildcard ") ? name.slice(9) : (variables.get(name) ?? "")
      },
    )
  }
  return result.replaceAll("$$", () => "$")
}

const defaultNames = ["GNUmakefile", "makefile", "Makefile"]

const defaultMakefile = (folder: string, files: Files): ReadonlyArray<string> =>
  defaultNames.filter((name) => files.paths.has(resolve(folder, name))).slice(0, 1)

/** Reads both sides of every conditional, since either may be the one that runs. */
const readMakefiles = Effect.fnUntraced(function* (names: ReadonlyArray<string>, folder: string, files: Files) {
  const variables = new Map(
    Object.entries({ MAKE: "make", CC: "cc", CXX: "c++", AR: "ar", RM: "rm -f", CURDIR: ".", PWD: ".", SHELL: "sh" }),
  )
  const rules: Array<Rule> = []
  const makefiles = new Set(names.map((name) => resolve(folder, name)))
  const includes: Array<string> = []
  for (const path of makefiles) {
    let rule: Rule | undefined
    for (const line of ((yield* files.read(path)) ?? "").replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
      if (rule && line.startsWith("\t")) {
        rule.recipe.push(line)
        continue
      }
      const text = line.replace(/#.*/, "").trim()
      const [, name, operator, value = ""] = /^(?:(?:export|override) +)?([\w.-]+)\s*([:?+]*)=\s*(.*)$/.exec(text) ?? []
      const included = /^[-s]?include\s+(.*)$/.exec(text)?.[1]
      const [, targets, needs = "", command] = /^([^:=]+)::?([^;]*)(?:;(.*))?$/.exec(text) ?? []
      if (name !== undefined) {
        const old = variables.get(name)
        if (operator === "+") variables.set(name, `${old ?? ""} ${value}`)
        else if (operator === ":") variables.set(name, expanded(value, variables))
        else if (operator !== "?" || old === undefined) variables.set(name, value)
      } else if (included !== undefined) {
        for (const file of wordsOf(expanded(included, variables))) {
          includes.push(resolve(folder, file))
          const glob = Glob.make(resolve(folder, file))
          for (const match of files.paths) if (Glob.match(glob, match)) makefiles.add(match)
        }
      } else if (targets !== undefined) {
        rule = {
          targets: wordsOf(expanded(targets, variables)),
          needs: wordsOf(expanded(needs, variables)),
          recipe: command === undefined ? [] : [command],
        }
        rules.push(rule)
      }
    }
  }
  return { variables, rules, makefiles, includes }
})

/** What `%` stands for when `pattern` names `goal`. */
const stemOf = (pattern: string, goal: string): string | undefined => {
  const [before = "", after] = pattern.split("%")
  if (after === undefined) return pattern === goal ? "" : undefined
  const fits = goal.length >= pattern.length && goal.startsWith(before) && goal.endsWith(after)
  return fits ? goal.slice(before.length, goal.length - after.length) : undefined
}

/** A rule such as `%: %.in` makes a new goal of every goal. */
const mostGoals = 500

export const make: Language = {
  build: ["**/{GNUmakefile,makefile,Makefile}", "**/*.mk"],
  expand: Effect.fnUntraced(function* ([program, ...args], from, files) {
    if (program !== "make" && program !== "gmake") return undefined
    const line = commandLine(args, "-C --directory -f --file --makefile -I -o -W")
    const folder = line.values("-C", "--directory").reduce(resolve, from)
    const named = line.values("-f", "--file", "--makefile")
    const { variables, rules, makefiles, includes } = yield* readMakefiles(
      named.length > 0 ? named : defaultMakefile(folder, files),
      folder,
      files,
    )
    const goals = new Set<string>()
    for (const operand of line.operands) {
      const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(operand) ?? []
      if (name !== undefined) variables.set(name, value)
      // The number is that of -j.
      else if (!/^\d+$/.test(operand)) goals.add(operand)
    }
    const first = rules.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target))
    if (goals.size === 0) goals.add(variables.get(".DEFAULT_GOAL") ?? first ?? "")
    // What a goal needs is made before it.
    const runs: Array<Invocation> = []
    for (const goal of goals) {
      for (const rule of rules) {
        const [stem] = rule.targets.flatMap((target) => stemOf(target, goal) ?? [])
        if (stem === undefined) continue
        const needs = rule.needs.map((need) => need.replace("%", stem))
        for (const need of needs) if (goals.size < mostGoals) goals.add(need)
        variables
          .set("@", goal)
          .set("<", needs[0] ?? "")
          .set("^", needs.join(" "))
        runs.unshift(
          ...rule.recipe.map((step) => ({ command: expanded(step, variables).replace(/^[\s@+-]+/, ""), folder })),
        )
      }
    }
    // A file with a target's name makes it up to date, and then its recipe does not run.
    const phony = rules.flatMap(({ targets, needs }) => (targets.includes(".PHONY") ? needs : []))
    const made = rules
      .flatMap(({ targets, recipe }) => (recipe.length > 0 ? targets : []))
      .filter((target) => goals.has(target) && !phony.includes(target))
    const overrides = [...(named.length > 0 ? named : defaultNames), ...made].map((path) => resolve(folder, path))
    return { runs, files: [...makefiles], overrides: [...overrides, ...includes] }
  }),
  recipe: (folder, files) =>
    Effect.succeed(defaultMakefile(folder, files).length > 0 ? { install: "", brings: [], build: "make" } : undefined),
  testCommand: Effect.fnUntraced(function* (folder, files) {
    const { rules } = yield* readMakefiles(defaultMakefile(folder, files), folder, files)
    const goal = ["test", "check"].find((name) => rules.some(({ targets }) => targets.includes(name)))
    return goal && `make ${goal}`
  }),
}
