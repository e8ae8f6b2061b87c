import { basename, join, relative } from "node:path"
import { Effect, FileSystem } from "effect"
import { languages } from "../languages/index.js"
import type { Files } from "../languages/language.js"
import { Machine, refuse, type Steps } from "../machine.js"
import { isWithin, matcher, userGlobs } from "../paths.js"
import { listed } from "../text.js"
import { fields, line, nulSeparated, userGit } from "./git.js"

/** The user's repository. Everything in this file only reads it. */
export interface Repository {
  readonly root: string
  /** The mission's folder, from the root. Commands run there. */
  readonly folder: string
}

export const findRepository = Effect.fnUntraced(function* (path: string): Steps<Repository> {
  const fs = yield* FileSystem.FileSystem
  const real = yield* Effect.mapError(fs.realPath(path), () => refuse("repository", `${path} does not exist.`))
  if ((yield* fs.stat(real)).type !== "Directory") return yield* refuse("repository", `${path} is not a folder.`)
  const found = yield* userGit(real)(["rev-parse", "--show-toplevel"], { accept: "any" })
  if (found.code !== 0) {
    const cause = found.stderr.includes("not a git repository")
      ? "is not a git repository. Run `git init` there, or name another folder with --repo."
      : `is not a git checkout that Theseus can use: ${found.stderr.trim()}`
    return yield* refuse("repository", `${real} ${cause}`)
  }
  const root = found.stdout.replace(/\n$/, "")
  return { root, folder: relative(root, real) }
})

/** The files that the base will hold, read from the working tree. Refuses what a private clone could not reproduce. */
export const surveyRepository = Effect.fnUntraced(function* ({ root, folder }: Repository): Steps<Files> {
  const fs = yield* FileSystem.FileSystem
  const git = userGit(root)
  const paths = yield* fields(git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))

  if (folder !== "" && !paths.some((path) => isWithin(folder, path))) {
    return yield* refuse("repository", `${join(root, folder)} is empty or ignored in the repository at ${root}.`)
  }
  const { home } = yield* Machine
  if (isWithin(root, home) && (yield* git(["check-ignore", "--quiet", `${home}/x`], { accept: [0, 1] })).code === 1) {
    return yield* refuse(
      "repository",
      `THESEUS_HOME (${home}) is inside the repository. Move it, or have git ignore it.`,
    )
  }
  if ((yield* line(git(["for-each-ref", "--format=%(refname)", "refs/heads/theseus"]))) === "refs/heads/theseus") {
    const message =
      'A branch named "theseus" leaves no room for the branches theseus/<id>. Rename it with `git branch -m`.'
    return yield* refuse("repository", message)
  }
  for (const inner of paths.filter((path) => path.endsWith("/"))) {
    if ((yield* git(["-C", inner, "rev-parse", "--verify", "HEAD"], { accept: "any" })).code === 0) continue
    return yield* refuse("repository", `${inner} is a repository with no commits. Commit in it, or have git ignore it.`)
  }
  const missing = ["rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "HEAD", "--"]
  if ((yield* line(git(missing, { accept: "any" }))) !== "") {
    const message = `${root} is a partial clone that lacks files of HEAD. Fetch them with \`git sparse-checkout disable\`.`
    return yield* refuse("repository", message)
  }
  const attributes = yield* fields(git(["check-attr", "-z", "--stdin", "filter"], { input: nulSeparated(paths) }))
  const stored = attributes.findIndex((value, index) => index % 3 === 2 && /^(lfs|git-crypt)/.test(value))
  if (stored >= 0) {
    const how = attributes[stored] === "lfs" ? "Git LFS" : "git-crypt"
    return yield* refuse(
      "repository",
      `${attributes[stored - 2]} is stored with ${how}, which Theseus does not support.`,
    )
  }
  return {
    paths: new Set(paths),
    read: (path) => Effect.orElseSucceed(fs.readFileString(join(root, path)), () => undefined),
  }
})

/** What git ignores, by what becomes of it. Paths are from the root. */
export interface Ignored {
  /** Dependency folders, which every checkout gets. */
  readonly carried: ReadonlyArray<string>
  /** What `--copy` asked for. */
  readonly copied: ReadonlyArray<string>
  readonly leftBehind: ReadonlyArray<string>
}

export const sortIgnored = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  copy: ReadonlyArray<string>,
): Steps<Ignored> {
  const fs = yield* FileSystem.FileSystem
  const ignored = (...args: ReadonlyArray<string>) =>
    fields(userGit(root)(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", ...args]))
  const entries = (yield* ignored("--directory")).map((entry) => entry.replace(/\/$/, ""))

  const carried: Array<string> = []
  for (const entry of entries) {
    if (carried.some((other) => isWithin(other, entry))) continue
    const inside = yield* Effect.orElseSucceed(fs.readDirectory(join(root, entry)), () => [])
    if (inside.length > 0 && languages.some((language) => language.carried?.matches(basename(entry), inside)))
      carried.push(entry)
  }

  const copied: Array<string> = []
  for (const glob of copy) {
    const wanted = matcher(userGlobs([glob], folder))
    let found = entries.filter(wanted)
    // An ignored folder is listed whole, so a path into one needs a closer look.
    if (found.length === 0)
      found = (yield* ignored("--", ...carried.map((path) => `:(exclude,literal)${path}`))).filter(wanted)
    if (found.length === 0) {
      const message = `--copy ${glob} matches nothing that git ignores. Files that it does not ignore come along anyway.`
      return yield* refuse("usage", entries.length > 0 ? `${message} Ignored here: ${listed(entries)}.` : message)
    }
    for (const path of found) if (![...carried, ...copied].some((other) => isWithin(other, path))) copied.push(path)
  }
  const taken = [...carried, ...copied]
  const leftBehind = entries.filter((entry) => !taken.some((other) => isWithin(other, entry) || isWithin(entry, other)))
  return { carried, copied, leftBehind: leftBehind.slice(0, 50) }
})
