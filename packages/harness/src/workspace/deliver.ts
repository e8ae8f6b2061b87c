import { Effect } from "effect"
import type { CapsuleEvent } from "theseus-missions"
import { refuse, type Steps } from "../machine.js"
import { userGit } from "./git.js"
import { Workspace } from "./workspace.js"

export interface Delivery {
  readonly commit: string
  readonly branch: string
  readonly files: ReadonlyArray<string>
}

/** The trailer that ties a commit to the event holding its verdict. */
export const verdictTrailer = "Theseus-Verdict"

/** Commits the tree and puts it on a branch in the user's repository. The same verdict always gives the same commit. */
export const deliver = Effect.fnUntraced(function* (
  tree: string,
  { missionId, at, hash, data: verdict }: CapsuleEvent<"mission.verdict">,
): Steps<Delivery | undefined, Workspace> {
  const { spec, vault } = yield* Workspace
  const files = (yield* vault.changes(spec.base, tree)).map(({ path }) => path)
  if (files.length === 0) return undefined

  const goal = spec.goal.trim()
  const title = [...(goal.split("\n")[0] ?? "").replace(/^#+\s*/, "")]
  const subject = title.length > 72 ? `${title.slice(0, 71).join("")}…` : title.join("")
  const trailers = [
    `Theseus-Mission: ${missionId}`,
    `Theseus-Status: ${verdict.status} (${verdict.reason?.kind ?? verdict.evidence})`,
    `${verdictTrailer}: ${hash}`,
  ]
  const message = [subject, ...(subject === goal ? [] : [goal]), trailers.join("\n")].join("\n\n")
  const date = `${Math.floor(Date.parse(at) / 1000)} +0000`
  const commit = yield* vault.commit(tree, spec.base, `${message}\n`, { ...spec.author, date })

  const branch = `theseus/${missionId}`
  const ref = `refs/heads/${branch}`
  yield* vault.git(["update-ref", ref, commit])
  const plain = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"]
  yield* userGit(spec.root)([
    "-c",
    "protocol.file.allow=always",
    "fetch",
    ...plain,
    "--",
    vault.path,
    `+${ref}:${ref}`,
  ]).pipe(
    Effect.mapError(({ message }) =>
      refuse(
        "git",
        `The work could not be put in ${spec.root} (${message}). It is safe on the branch ${branch} of ${vault.path}.`,
      ),
    ),
  )
  return { commit, branch, files }
})
