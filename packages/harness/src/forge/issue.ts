import { Effect } from "effect"
import { clip } from "#wording"
import { refuse, type TaskGen } from "../errors.js"
import { Forge, type Project, quotedComments, remotesOf, visible, writersOf } from "./forge.js"

export interface Issue {
  readonly project: Project
  readonly number: number
  readonly url: string
}

const issueAt = (project: Project, number: number): Issue => ({
  project,
  number,
  url: `https://${project.host}/${project.owner}/${project.name}/issues/${number}`,
})

/** What `--issue` names. A number is of the repository that work is meant for. */
export const findIssue = Effect.fnUntraced(function* (root: string, given: string): TaskGen<Issue, Forge> {
  const [, host = "", owner = "", name = "", inUrl] =
    /^https?:\/\/([\w.-]+)\/([\w-][\w.-]*)\/([\w.-]*\w[\w.-]*)\/issues\/(\d{1,9})\/?(?:[?#].*)?$/.exec(given) ?? []
  if (inUrl && (yield* (yield* Forge).knows(host))) return issueAt({ host, owner, name }, Number(inUrl))
  const [, number] = /^#?(\d{1,9})$/.exec(given) ?? []
  if (!number)
    return yield* refuse(
      "usage",
      `--issue must be a number, or the URL of an issue on GitHub, not "${clip(given, 200)}".`,
    )
  const { target } = yield* remotesOf(root)
  return target.project
    ? issueAt(target.project, Number(number))
    : yield* refuse(
        "forge",
        `The remote ${target.name} is not on GitHub. Give the issue's URL, or set GH_HOST for a server of your own.`,
      )
})

export const goalOf = Effect.fnUntraced(function* ({ project, number }: Issue): TaskGen<string, Forge> {
  const { title, body, comments } = yield* (yield* Forge).issue(project, number)
  const said = quotedComments(comments, yield* writersOf(project, comments))
  return clip([visible(title), visible(body), ...said].filter(Boolean).join("\n\n"), 90_000)
})
