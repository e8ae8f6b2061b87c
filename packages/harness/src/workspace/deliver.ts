import { Effect } from "effect"
import { type CapsuleEvent, DispatchParked } from "theseus-missions"
import type { System, SystemError } from "../machine.js"
import { branchesOf, branchOf } from "./branch.js"
import { line, userGit } from "./git.js"
import { Workspace } from "./workspace.js"

export interface Delivery {
  readonly commit: string
  readonly branch: string
  readonly files: ReadonlyArray<string>
  /** Why the branch is not the usual one. */
  readonly note?: string
}

/** The trailer that ties a commit to the event holding its verdict. */
export const verdictTrailer = "Theseus-Verdict"

/** Commits the tree and puts it on a branch in the user's repository. The same verdict always gives the same commit. */
export const deliver = Effect.fnUntraced(function* (
  tree: string,
  verdict: CapsuleEvent<"mission.verdict">,
): Effect.fn.Return<Delivery | undefined, SystemError | DispatchParked, System | Workspace> {
  const { spec, vault } = yield* Workspace
  const files = (yield* vault.changes(spec.base, tree)).map(({ path }) => path)
  if (files.length === 0) return undefined

  const date = `${Math.floor(Date.parse(verdict.at) / 1000)} +0000`
  const commit = yield* vault.commit(tree, spec.base, messageOf(spec.goal, verdict), { ...spec.author, date })
  // Recorded first, so that after any crash the vault knows every tip that it may have put on the branch.
  yield* vault.git(["update-ref", deliveryRef(commit), commit])
  const placed = yield* Effect.mapError(
    place(verdict.missionId, commit),
    ({ message }) =>
      // The repository may be on a drive that is not mounted just now.
      new DispatchParked({
        kind: "repository",
        message: `The work could not be put in ${spec.root} (${message}). It is safe: \`git fetch ${vault.path} ${commit}\` gets it.`,
      }),
  )
  return { commit, files, ...placed }
})

const deliveryRef = (commit: string) => `refs/theseus/delivered/${commit}`

/** A goal's first line, in at most `length` characters. */
export const titleOf = (goal: string, length: number): string => {
  const title = [...(goal.trim().split(/[\r\n]/)[0] ?? "").replace(/^#+\s+/, "")]
  return title.length > length ? `${title.slice(0, length - 1).join("")}…` : title.join("")
}

const messageOf = (text: string, { missionId, hash, data }: CapsuleEvent<"mission.verdict">): string => {
  const goal = text.trim()
  const subject = titleOf(goal, 72)
  const trailers = [
    `Theseus-Mission: ${missionId}`,
    `Theseus-Status: ${data.status} (${data.reason?.kind ?? data.evidence})`,
    `${verdictTrailer}: ${hash}`,
  ]
  return `${[subject, ...(subject === goal ? [] : [goal]), trailers.join("\n")].join("\n\n")}\n`
}

const fetchOnly = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"]

/** Moves the mission's branch to `commit`, unless the user has made that branch their own. */
const place = Effect.fnUntraced(function* (missionId: string, commit: string) {
  const { spec, vault } = yield* Workspace
  const git = userGit(spec.root)
  const usual = branchOf(missionId)
  const branches = yield* branchesOf(spec.root, missionId)
  const found = branches.find(({ name }) => name === usual)
  if (found?.tip === commit) return { branch: usual }

  const isOurs = found && (yield* line(vault.git(["for-each-ref", deliveryRef(found.tip)]))) !== ""
  const obstacle = found && (isOurs ? found.worktree && "is checked out" : "has commits that are not the mission's")
  const branch = obstacle ? `${usual}-${commit.slice(0, 7)}` : usual
  const tip = branches.find(({ name }) => name === branch)?.tip ?? ""
  if (!obstacle || tip === "") {
    yield* git(["-c", "protocol.file.allow=always", "fetch", ...fetchOnly, "--", vault.path, deliveryRef(commit)])
    // Naming the old tip makes git refuse if the branch has moved since it was read.
    yield* git(["update-ref", "-m", "theseus: deliver", `refs/heads/${branch}`, commit, tip])
  }
  return obstacle
    ? { branch, note: `${usual} ${obstacle}, so it was left alone. The work is on ${branch}.` }
    : { branch }
})
