import { basename, dirname, join, relative, resolve } from "node:path"
import { Effect, FileSystem, Schema } from "effect"
import { isCompiledModule, isWithin, matcher, Toolchains, userGlobs } from "#toolchains"
import { listed } from "#wording"
import { fields, type Git, gitPath, line, nameOf, nulSeparated, Paths, userGit } from "./git.js"
import { isNamedAsSecret, submoduleSecrets, untrackedSecrets } from "./secrets.js"
import { fault, Machine, type TaskGen } from "./system.js"

/** The user's repository. Everything in this file only reads it. */
export class Repository extends Schema.Opaque<Repository>()(
  // Commands run in `folder`, which is from the root.
  Schema.Struct({ root: Schema.String, folder: Schema.String }),
) {}

export const findRepository = Effect.fnUntraced(function* (path: string): TaskGen<Repository> {
  const fs = yield* FileSystem.FileSystem
  const real = yield* Effect.mapError(fs.realPath(path), () => fault("repository", `${path} does not exist.`))
  if ((yield* fs.stat(real)).type !== "Directory") return yield* fault("repository", `${path} is not a folder.`)
  const found = yield* userGit(real)(["rev-parse", "--show-toplevel"], { accept: "any" })
  if (found.code !== 0) {
    const cause = found.stderr.includes("not a git repository")
      ? "is not a git repository. Run `git init` there, or name another folder with --repo."
      : `is not a git checkout that Theseus can use: ${found.stderr.trim()}`
    return yield* fault("repository", `${real} ${cause}`)
  }
  const root = found.stdout.replace(/\n$/, "")
  return { root, folder: relative(root, real) }
})

/** Refuses what a private clone could not reproduce. */
export const ensureSupported = Effect.fnUntraced(function* ({ root, folder }: Repository): TaskGen<void> {
  const git = userGit(root)
  const paths = yield* fields(git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]))

  if (folder !== "" && !paths.some((path) => isWithin(folder, path))) {
    return yield* fault("repository", `${join(root, folder)} is empty or ignored in the repository at ${root}.`)
  }
  const { home } = yield* Machine
  if (isWithin(root, home) && (yield* git(["check-ignore", "--quiet", `${home}/x`], { accept: [0, 1] })).code === 1) {
    return yield* fault(
      "repository",
      `THESEUS_HOME (${home}) is inside the repository. Move it, or have git ignore it.`,
    )
  }
  if ((yield* line(git(["for-each-ref", "--format=%(refname)", "refs/heads/theseus"]))) === "refs/heads/theseus") {
    const message =
      'A branch named "theseus" leaves no room for the branches theseus/<id>. Rename it with `git branch -m`.'
    return yield* fault("repository", message)
  }
  for (const inner of paths.filter((path) => path.endsWith("/"))) {
    if ((yield* git(["-C", inner, "rev-parse", "--verify", "HEAD"], { accept: "any" })).code === 0) continue
    return yield* fault("repository", `${inner} is a repository with no commits. Commit in it, or have git ignore it.`)
  }
  const missing = ["rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", "HEAD", "--"]
  if ((yield* line(git(missing, { accept: "any" }))) !== "") {
    const message = `${root} is a partial clone that lacks files of HEAD. Fetch them with \`git sparse-checkout disable\`.`
    return yield* fault("repository", message)
  }
  const attributes = yield* fields(git(["check-attr", "-z", "--stdin", "filter"], { input: nulSeparated(paths) }))
  const stored = attributes.findIndex((value, index) => index % 3 === 2 && value.startsWith("git-crypt"))
  if (stored >= 0)
    return yield* fault(
      "repository",
      `${attributes[stored - 2]} is stored with git-crypt, which Theseus does not support.`,
    )
})

/** What git ignores, by what becomes of it. Paths are from the root. */
export class Ignored extends Schema.Opaque<Ignored>()(
  Schema.Struct({
    /** Dependency folders, which every checkout gets. */
    carried: Paths,
    /** What `--copy` asked for. */
    copied: Paths,
    /** What belongs with the installed dependencies, such as a lockfile that is not committed. */
    companions: Schema.optionalKey(Paths),
    leftBehind: Paths,
    /** Untracked files that look like secrets, and so count as ignored. */
    withheld: Schema.optionalKey(Paths),
  }),
) {}

/** No check needs one, and there may be one in every folder. */
const isCache = (path: string) => /(^|\/)(__pycache__|\.\w+[._]cache|\.DS_Store)$|\.pyc$/.test(path)

export const sortIgnored = Effect.fnUntraced(function* (
  { root, folder }: Repository,
  copy: ReadonlyArray<string>,
): TaskGen<Ignored> {
  const fs = yield* FileSystem.FileSystem
  const ignored = (...args: ReadonlyArray<string>) =>
    fields(userGit(root)(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", ...args]))
  const withheld = [...(yield* untrackedSecrets(root)).map(nameOf), ...(yield* submoduleSecrets(root))]
  const entries = [...withheld, ...(yield* ignored("--directory")).map((entry) => entry.replace(/\/$/, ""))]

  const { languages } = yield* Toolchains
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
      return yield* fault("usage", entries.length > 0 ? `${message} Ignored here: ${listed(entries)}.` : message)
    }
    for (const path of found) if (![...carried, ...copied].some((other) => isWithin(other, path))) copied.push(path)
  }
  const isCompanion = matcher(languages.flatMap(({ companions }) => companions?.globs ?? []))
  const companions = entries.filter(
    (entry) => isCompanion(entry) && ![...carried, ...copied].some((other) => isWithin(other, entry)),
  )
  const taken = [...carried, ...copied, ...companions]
  const leftBehind = entries.filter((entry) => !taken.some((other) => isWithin(other, entry) || isWithin(entry, other)))
  return {
    carried,
    copied,
    companions,
    leftBehind: leftBehind
      .filter((path) => !isCache(path))
      .filter((path, index) => index < 50 || isNamedAsSecret(path) || isCompiledModule(path)),
    withheld,
  }
})

/** The user's store of Git LFS, if the repository has any. */
export const findLargeFiles = Effect.fnUntraced(function* (root: string, git: Git): TaskGen<string | undefined> {
  if ((yield* line(git(["ls-files", "--", ":(attr:filter=lfs)"]))) === "") return undefined
  const [own, set] = [yield* gitPath(root, "objects"), yield* line(git(["config", "lfs.storage"], { accept: [0, 1] }))]
  return resolve(dirname(own), set || "lfs")
})
