import { join } from "node:path"
import { Effect, FileSystem, Predicate } from "effect"
import { type Engine, Journal } from "#core"
import type { Options } from "#schemas"
import { clip } from "#wording"
import { Commit, commitNamed, type Git, line, takeBase, userGit, type Vault } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import { CurrentSpec, type Plan, type RepositoryMission, type Spec } from "../spec.js"
import { usersInstall } from "../start.js"
import { committedFiles, type TextFiles } from "../text-files.js"
import type { Caller } from "./narrow.js"
import { vouchedText } from "./vouched.js"
/** Work that exists, and the commit that it is compared with. */
export interface GivenWork {
  /** Nothing for the working tree. */
  readonly commit: Commit | undefined
  readonly base: Commit
  /** What the repository says of itself is read from these, since the work is what is on trial. */
  readonly baseFiles: TextFiles
  /** The default branch, by its full names. */
  readonly defaults: ReadonlyArray<string>
  readonly notes: ReadonlyArray<string>
  readonly goal: string
}

export const findGivenWork = Effect.fnUntraced(function* (
  root: string,
  { ref, base: from }: Options,
  caller: Caller,
): TaskGen<GivenWork> {
  const [git, fs] = [userGit(root), yield* FileSystem.FileSystem]
  const isShallow = (yield* line(git(["rev-parse", "--is-shallow-repository"]))) === "true"
  const stop = (problem: string) =>
    refuse(
      "usage",
      isShallow
        ? `${problem} This clone is shallow: \`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'\` gets the rest.`
        : problem,
    )

  const tip = yield* commitNamed(git, ref ?? "HEAD")
  if (!tip)
    return yield* stop(
      ref
        ? `"${ref}" is no commit of ${root}. Name one as REF, or none for the working tree.`
        : `${root} has no commit for --base to name. Commit first.`,
    )
  // Work that is on the default branch is compared with the remote's. A new branch at its tip is not on it.
  const defaults = yield* defaultBranches(git)
  const [local = "", remote] = defaults
  const own = yield* line(
    git(["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", ref ?? "HEAD"], { accept: "any" }),
  )
  const isOnDefault = remote && (own === local || (!own.startsWith("refs/heads/") && (yield* holds(git, local, tip))))
  const candidates = from !== undefined ? [from] : isOnDefault ? [remote] : defaults
  const bases = (yield* Effect.forEach(candidates, (name) => commitNamed(git, name))).filter(Predicate.isNotUndefined)
  if (bases.length === 0)
    return yield* stop(
      from
        ? `--base "${from}" is no commit of ${root}.`
        : `${root} has no default branch to compare with. Name one with --base.`,
    )
  const base = Commit.make(yield* line(git(["merge-base", tip, ...bases], { accept: [0, 1] })))
  if (base === "")
    return yield* stop(
      `${ref ?? "HEAD"} has no ancestor in common with ${from ?? "the default branch"}. Name another with --base.`,
    )

  const messages = yield* line(
    git(["log", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", `${base}..${tip}`, "--"]),
  )
  const goal = clip(messages.trim(), 90_000) || (ref ? `The changes in ${ref}` : "The uncommitted changes")
  // A model could otherwise name a base from before the repository had its checks.
  const standing = caller === "model" && defaults[0] ? yield* commitNamed(git, defaults.at(-1) ?? "") : undefined
  const baseFiles = yield* committedFiles(git, standing && !(yield* holds(git, base, standing)) ? standing : base)

  const [against] = yield* Effect.filter(candidates, (name) => holds(git, name, base))
  const config = ".theseus/config.yaml"
  const [mine, theirs] = yield* Effect.all([
    Effect.orElseSucceed(fs.readFileString(join(root, config)), () => ""),
    Effect.orElseSucceed(
      Effect.flatMap(baseFiles.read(config), (text) => (text ? Effect.succeed(text) : vouchedText(join(root, config)))),
      () => "",
    ),
  ])
  const notes = [
    from === undefined &&
      `The work is compared with ${base.slice(0, 12)}, where it left ${against?.replace(/^refs\/\w+\//, "")}.`,
    mine.trim() !== "" &&
      mine.replace(/\r/g, "").trim() !== theirs?.trim() &&
      `Your ${config} is not the base's, and so was not used. Pass its settings as flags.`,
  ].filter(Predicate.isString)
  return { commit: ref === undefined ? undefined : tip, base, baseFiles, defaults, notes, goal }
})

/** The default branch, here and on the one remote that work goes to, by their full names. */
const defaultBranches = Effect.fnUntraced(function* (git: Git) {
  const ask = (...args: ReadonlyArray<string>) => line(git(args, { accept: "any" }))
  const remotes: ReadonlyArray<string> = (yield* ask("remote")).match(/.+/g) ?? []
  const remote = ["upstream", "origin"].find((name) => remotes.includes(name)) ?? remotes[0] ?? "origin"
  const heads = yield* Effect.forEach([remote, "origin"], (name) =>
    Effect.map(ask("symbolic-ref", "--quiet", `refs/remotes/${name}/HEAD`), (ref) =>
      ref.slice(`refs/remotes/${name}/`.length),
    ),
  )
  for (const name of [...heads, yield* ask("config", "init.defaultBranch"), "main", "master", "trunk"].filter(
    Boolean,
  )) {
    const refs = yield* Effect.filter([`refs/heads/${name}`, `refs/remotes/${remote}/${name}`], (ref) =>
      Effect.map(commitNamed(git, ref), Boolean),
    )
    if (refs.length > 0) return refs
  }
  return []
})

const holds = (git: Git, ref: string, commit: string) =>
  Effect.map(git(["merge-base", "--is-ancestor", commit, ref], { accept: "any" }), ({ code }) => code === 0)

/** Makes the vault, with the work and its base in it. */
export const takeGivenWork = Effect.fnUntraced(function* (plan: Plan, vault: Vault, given: GivenWork): TaskGen<Spec> {
  const { base } = given
  const taken = yield* takeBase(plan.root, vault, [base, given.commit ?? base])
  const commit = given.commit ?? taken.base
  const tree = yield* vault.treeOf(commit)
  const files = (yield* vault.changes(base, tree)).map(({ path }) => path)
  if (files.length === 0)
    return yield* refuse(
      "usage",
      `Nothing has changed since ${base.slice(0, 12)}, so there is nothing to prove. To compare with an earlier commit, pass --base.`,
    )
  yield* vault.git(["update-ref", "refs/theseus/given", commit])

  const spec = { ...plan, ...taken, base, uncommitted: [], kind: "repository", workspace: null } as const
  // As for a pull request, the branch that the work is meant for does not hold it yet.
  for (const name of given.defaults)
    if (yield* holds(vault.git, name, given.commit ?? taken.head ?? commit))
      yield* vault.git(["update-ref", name, base])

  return {
    ...spec,
    ...(yield* usersInstall(spec, vault, taken.base)),
    given: { commit, tree, files, isCommitted: commit === given.commit || commit === taken.head, notes: given.notes },
  }
})

/** The work is given, so it is proven before any model is called: the first answer is there already. */
export const withGivenWork = (mission: RepositoryMission): RepositoryMission => ({
  ...mission,
  dispatch: {
    ...mission.dispatch,
    run: Effect.fnUntraced(function* (engine: Engine) {
      const isProven = (yield* (yield* Journal).recall("mission.verdict")).length > 0
      return isProven ? yield* mission.dispatch.run(engine) : { text: (yield* CurrentSpec).follows?.summary ?? "" }
    }),
  },
})
