import { Effect, type Scope } from "effect"
import { type Capsule, readMission } from "#core"
import type { Publication } from "#schemas"
import { clip } from "#wording"
import { gitAsUser, userGit } from "#workspace"
import { logOf } from "../archive.js"
import { refuse, type TaskGen } from "../errors.js"
import { branchOf } from "../folders.js"
import { asStored, type StoredMission, workOf } from "../mission-view.js"
import { deliveries } from "../spec.js"
import { Forge, type PullRequest, type Remote, remotesOf } from "./forge.js"

export type Publishing<A> = TaskGen<A, Capsule | Forge | Scope.Scope>

export const declined = (id: string, kind: string, message: string): Publication => ({
  id,
  pushed: false,
  branch: null,
  url: null,
  title: "",
  body: "",
  notes: [],
  reason: { kind, message },
})

interface Destination extends Record<"own" | "target", Remote> {
  readonly branch: string
  /** What the remote has there, or "". */
  readonly tip: string
  /** Whether a push loses nothing there but a commit that this mission made, or one that it follows. */
  readonly isOurs: boolean
  /** The first of those missions. */
  readonly first: string
  /** As a forge names the branch, and the pull request from it. */
  readonly head: string
  readonly pull: PullRequest | undefined
}

/** Where a mission's work goes. The remote is asked, and a pull request's body says which mission it is for. */
export const destinationOf = Effect.fnUntraced(function* (
  mission: StoredMission,
  asked: string | undefined,
): Publishing<Destination> {
  const { root } = mission.spec
  const { own, target } = yield* remotesOf(root)
  const isName =
    asked === undefined ||
    (!asked.startsWith("-") && (yield* Effect.isSuccess(userGit(root)(["check-ref-format", `refs/heads/${asked}`]))))
  if (!isName)
    return yield* refuse("usage", `--branch ${JSON.stringify(asked)} is not a name that git takes for a branch.`)

  const chain = [mission]
  for (const { spec } of chain) {
    const earlier = spec.follows && asStored(yield* readMission(spec.follows.id))
    if (earlier) chain.push(earlier)
  }
  const [first, work] = [chain.at(-1)?.id ?? mission.id, workOf(mission)]
  const made = (yield* Effect.forEach(chain, ({ id }) => logOf(id)))
    .flatMap(deliveries)
    .map(({ commit }) => `${commit}`)
  const known = [...made, ...chain.flatMap(({ spec }) => spec.given?.commit ?? [])]

  const listing = yield* gitAsUser(root)(["ls-remote", "--heads", "--", own.name], { accept: "any" })
  if (listing.code !== 0)
    return yield* refuse("forge", `The remote ${own.name} cannot be read: ${clip(listing.stderr.trim(), 1000)}`)
  const heads = new Map(
    [...listing.stdout.matchAll(/^(\w+)\trefs\/heads\/(.*)$/gm)].map(([, tip = "", name = ""]) => [name, tip]),
  )
  const forge = yield* Forge
  const trunks = ["main", "master", target.project && (yield* forge.defaultBranch(target.project))]
  const headOf = (name: string) => `${own.project?.owner}:${name}`
  const pullFrom = (name: string) =>
    own.project && target.project ? forge.findPull(target.project, headOf(name)) : Effect.undefined

  // Anybody may have pointed a branch at the work, so that alone does not make it the work's.
  const candidates = yield* Effect.forEach(
    [...heads].filter(([name, tip]) => known.includes(tip) && !trunks.includes(name)),
    ([name, tip]) => Effect.map(pullFrom(name), (pull) => ({ name, tip, pull })),
  )
  const given = candidates.filter(({ tip }) => tip === mission.spec.given?.commit)
  const earlier =
    candidates.find(({ pull }) => pull?.body.includes(opening(first))) ??
    given.find(({ pull }) => pull?.isOpen) ??
    given[0]
  const branch = asked ?? earlier?.name ?? branchOf(first)
  if (trunks.includes(branch))
    return yield* refuse("usage", `${branch} is what a pull request is made against. Name another with --branch.`)
  const tip = heads.get(branch) ?? ""
  const isOurs =
    tip === "" ||
    made.includes(tip) ||
    (yield* Effect.isSuccess(userGit(root)(["merge-base", "--is-ancestor", tip, `${work}`])))
  return { own, target, branch, tip, isOurs, first, head: headOf(branch), pull: yield* pullFrom(branch) }
})

const opening = (first: string) => `<!-- theseus ${first} -->`
const closing = "<!-- /theseus -->"

/** GitHub's limit is 65,536 characters. */
const longestBody = 65_400

/** A pull request's body, with this report in place of the last. Whatever a person has written there stays. */
export const withReport = ({ pull, first }: Destination, report: string): string => {
  const [before = "", after = ""] = (pull?.body ?? "").split(new RegExp(`${opening("[\\w-]+")}.*${closing}`, "s"))
  const room = longestBody - before.length - after.length
  const fitted = report.length > room ? clip(report, Math.max(0, room - 200)) : report
  return `${before.trim() === "" ? "" : `${before.trimEnd()}\n\n`}${opening(first)}\n${fitted}\n${closing}${after}`
}

/** Why a branch may not be pushed to, if it may not. */
export const obstacleAt = (id: string, { own, branch, isOurs, pull }: Destination): Publication | undefined => {
  const another = `\`theseus pr ${id} --branch NAME\` opens another.`
  if (pull && !pull.isOpen)
    return declined(id, "closed", `The pull request ${pull.url} is closed. Reopen it, or else ${another}`)
  return isOurs
    ? undefined
    : declined(id, "foreign", `${branch} on ${own.name} has commits that this mission did not make. ${another}`)
}
