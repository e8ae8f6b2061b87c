// What a file's name says of it, in any language.
import { posix } from "node:path"

const code =
  "[cm]?[jt]sx?|vue|svelte|astro|pyi?|pyx|go|rs|rb|erb|php|java|kt|scala|groovy|clj[sc]?|[ch]|[ch](?:pp|xx|\\+\\+)|cc|hh|inl|cu|mm?|s|asm|cs|fs|vb|swift|dart|zig|nim|d|v|exs?|[eh]rl|gleam|l?hs|mli?|elm|lua|p[lm]|r|jl|f(?:9[05]|0[38])?|ad[abs]|pas|cr|rkt|scm|lisp|el|tcl|sol|sql|proto|html?|s?css|less"
const source = new RegExp(`\\.(?:${code})$`, "i")

export const isSource = (path: string): boolean => source.test(path)

/** Native code that an interpreter loads. */
export const isCompiledModule = (path: string): boolean => /\.(so|pyd|node)$|[^/]\.bundle$/.test(path)

export const isProse = (path: string): boolean =>
  /\.(md|mdx|markdown|rst|adoc|rdoc|pod|png|jpe?g|gif|svg|pdf)$|(^|\/)(readme|licen[cs]e|copying|notice|change(log|s)|history|news|authors|contribut\w+)(\.txt)?$/i.test(
    path,
  )

/** It holds what a test compares with. */
export const isExpectation = (path: string): boolean =>
  !isSource(path) &&
  /(^|[/._-])([Ee]xpect(ed|ations?)|[Gg]oldens?|approved|verified)([/._A-Z-]|$)/.test(path) &&
  !/\.(md|rst)$/.test(path)

/** A script is a test by its name alone: what a check runs can as well be the program that was asked for. */
export const isNamedAsTest = (path: string): boolean =>
  /(^|[^a-z]|run)(test|spec|check|verify)s?([^a-z]|$)/i.test(posix.basename(path))

/** Whether it could tell one of these programs, of which nothing else is known, how to build or test. */
export const mayConfigure = (path: string, programs: ReadonlyArray<string>): boolean => {
  if (programs.length === 0 || isProse(path)) return false
  const stem = posix.parse(path).name.toLowerCase()
  // Many tools are configured in a programming language.
  const isNamedSo = /^(\..*|build|package|project|tasks|dodo|.{3,}file)$|[._-]conf(ig)?$/.test(stem)
  return !isSource(path) || isNamedSo || programs.some((program) => stem.replace(/\..*/, "") === program.toLowerCase())
}

/** A manifest there is a test's, and asks for nothing. */
export const isFixture = (path: string): boolean => /(^|\/)(testdata|_*fixtures?_*)\//.test(path)
