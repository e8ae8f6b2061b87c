import { Effect } from "effect"
import type { Publication } from "#schemas"
import { clip, isCleared, listed, plain, titleOf } from "#wording"
import { commitNamed, gitAsUser, line, userGit } from "#workspace"
import { findEnded, logOf } from "../archive.js"
import { descriptionIn } from "../commit-message.js"
import { refuse } from "../errors.js"
import { gateFor } from "../gate.js"
import { workOf } from "../mission-view.js"
import { bringHome } from "../pool/home.js"
import { reportMission } from "../review/report.js"
import { chainClaim } from "../review/reverify.js"
import { workGone } from "../review/scratch-workspace.js"
import type { Spec } from "../spec.js"
import { declined, destinationOf, obstacleAt, type Publishing, withReport } from "./destination.js"
import { Forge } from "./forge.js"

export interface PublishOptions {
  /** By default, the branch of the mission's pull request, or else `theseus/ID`. */
  readonly branch?: string | undefined
  readonly draft?: boolean | undefined
}

/** Pushes proven or accepted work, and opens or updates its pull request. */
export const publishMission = Effect.fnUntraced(function* (
  prefix: string,
  options: PublishOptions,
): Publishing<Publication> {
  const mission = yield* findEnded(prefix)
  const { id, spec, status, reason, evidence } = mission
  const [events, commit] = [yield* logOf(id), workOf(mission)]
  const chain = yield* chainClaim(events)
  if (!chain.holds) return declined(id, "altered", chain.detail)
  if (!isCleared(mission)) {
    const next =
      status === "unverified"
        ? `If you agree with the work, run \`theseus accept ${id}\`.`
        : `\`theseus retry ${id}\` goes on with it.`
    return declined(
      id,
      "unproven",
      `The mission is ${status}, not done. ${(yield* gateFor(spec))(reason?.message)}\n${next}`,
    )
  }
  if (!commit) return declined(id, "empty", "The mission changed no file.")
  if (spec.given?.isCommitted === false)
    return declined(id, "uncommitted", "The work is not committed. Commit it, and run `theseus prove` again.")
  if (spec.uncommitted ? spec.uncommitted.length > 0 : spec.base !== spec.head) {
    const which = spec.uncommitted ? ` (${listed(spec.uncommitted)})` : ""
    const next = spec.campaign
      ? "Push its branch yourself, if you mean to."
      : `\`theseus retry ${id} --base HEAD\` proves the work without them.`
    return declined(
      id,
      "uncommitted",
      `Its base holds your uncommitted files${which}, which a push would publish. ${next}`,
    )
  }

  yield* bringHome(mission)
  if (!(yield* commitNamed(userGit(spec.root), commit))) return yield* workGone(mission)
  const destination = yield* destinationOf(mission, options.branch)
  const { own, target, branch, tip, head, pull } = destination
  const obstacle = obstacleAt(id, destination)
  if (obstacle) return obstacle

  const [forge, gate] = [yield* Forge, yield* gateFor(spec)]
  const title = gate(plain(descriptionIn(spec, events)?.subject ?? titleOf(spec.goal, 100)))
  const body = `${yield* reportMission(mission)}${spec.issue ? `\nCloses ${spec.issue}\n` : ""}`
  const lease = `--force-with-lease=refs/heads/${branch}:${tip}`
  const push = yield* gitAsUser(spec.root)(
    ["push", "--quiet", "--no-follow-tags", lease, "--", own.name, `${commit}:refs/heads/${branch}`],
    { accept: "any" },
  )
  if (push.code !== 0)
    return declined(
      id,
      "rejected",
      `The push to ${own.name} was rejected:\n${clip(`${push.stdout}${push.stderr}`.trim(), 4000)}`,
    )
  const pushed = { id, pushed: true, branch, url: null, title, body, notes: [], reason: null }
  if (!own.project || !target.project) {
    const note = `${(own.project ? target : own).name} is not known to be on GitHub: its URL must name github.com or GH_HOST.`
    return { ...pushed, notes: [note] }
  }

  const { base, notes } = yield* baseFor(spec, target.name, branch, yield* forge.defaultBranch(target.project))
  const text = withReport(destination, body)
  const writing = pull
    ? Effect.as(forge.updatePull(target.project, pull.number, text), pull)
    : forge.openPull(target.project, { title, body: text, head, base, draft: options.draft ?? false })
  const { url } = yield* Effect.mapError(writing, ({ message }) =>
    refuse("forge", `${branch} is pushed, but its pull request could not be written. ${message}`),
  )
  const verdict =
    status === "done" ? `Done, with evidence "${evidence}"` : `Unverified (${reason?.kind}), and accepted by a person`
  const unmarked = yield* Effect.match(forge.setStatus(target.project, commit, verdict), {
    onSuccess: () => [],
    onFailure: ({ message }) => [`The commit's status could not be set. ${message}`],
  })
  return { ...pushed, url, notes: [...(pull ? [] : notes), ...unmarked] }
})

/** The remote's branch that the mission started from, or else its default. */
const baseFor = Effect.fnUntraced(function* ({ root, base, asked }: Spec, remote: string, own: string, trunk: string) {
  const prefix = `refs/remotes/${remote}/`
  const branches = (relation: string) =>
    Effect.map(line(userGit(root)(["for-each-ref", "--format=%(refname)", relation, base, prefix])), (refs) =>
      (refs.match(/.+/g) ?? [])
        .map((ref) => ref.slice(prefix.length))
        .filter((name) => name !== own && !/^(HEAD$|theseus\/)/.test(name)),
    )
  const holding = yield* branches("--contains")
  const likely = [
    `${asked?.base ?? trunk}`.replace(`${remote}/`, ""),
    trunk,
    ...(yield* branches("--points-at")),
    ...holding,
  ]
  const found = likely.find((name) => name !== undefined && holding.includes(name))
  return {
    base: found ?? trunk,
    notes: found ? [] : [`Its base is not on ${remote}/${trunk}, so the pull request also holds commits of yours.`],
  }
})
