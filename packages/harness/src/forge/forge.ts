import { Context, Effect } from "effect"
import { clip, fenced } from "#wording"
import { line, userGit } from "#workspace"
import { refuse, type Task, type TaskGen } from "../errors.js"

/** A repository on a forge. */
export interface Project {
  readonly host: string
  readonly owner: string
  readonly name: string
}

export interface Comment {
  readonly author: string
  readonly text: string
  /** Whether its author is the repository's owner, a collaborator or a member of its organization. */
  readonly isInsider: boolean
}

export interface PullRequest {
  readonly body: string
  readonly number: number
  readonly url: string
  readonly isOpen: boolean
}

export interface PullText {
  readonly title: string
  readonly body: string
}

/** Where a team keeps its issues and pull requests. Whatever it returns is somebody else's text. */
export interface Forge {
  knows(host: string): Task<boolean>
  issue(project: Project, number: number): Task<PullText & { readonly comments: ReadonlyArray<Comment> }>
  /** Nothing, where the forge will not tell the user. */
  mayWrite(project: Project, user: string): Task<boolean | undefined>
  defaultBranch(project: Project): Task<string>
  /** The open one from `head`, which is `OWNER:BRANCH`, or else the latest. */
  findPull(project: Project, head: string): Task<PullRequest | undefined>
  openPull(
    project: Project,
    pull: PullText & { readonly head: string; readonly base: string; readonly draft: boolean },
  ): Task<PullRequest>
  updatePull(project: Project, number: number, body: string): Task<unknown>
  /** Marks a commit as having passed. */
  setStatus(project: Project, commit: string, description: string): Task<unknown>
  unresolvedThreads(
    project: Project,
    number: number,
  ): Task<ReadonlyArray<{ readonly place: string; readonly comments: ReadonlyArray<Comment> }>>
  /** The reviews of this commit that ask for changes. */
  requestedChanges(project: Project, number: number, commit: string): Task<ReadonlyArray<Comment>>
  failedChecks(project: Project, commit: string): Task<ReadonlyArray<{ readonly name: string; readonly text: string }>>
}

export const Forge: Context.Service<Forge, Forge> = Context.Service("theseus/Forge")

export interface Remote {
  readonly name: string
  /** Nothing where it is on no forge that is known. */
  readonly project: Project | undefined
}

/** The remote that the user pushes to, and the one that work is meant for, which for a fork is another. */
export const remotesOf = Effect.fnUntraced(function* (root: string): TaskGen<Record<"own" | "target", Remote>, Forge> {
  const ask = (...args: ReadonlyArray<string>) => line(userGit(root)(args, { accept: [0, 1] }))
  const names: ReadonlyArray<string> = (yield* ask("remote")).match(/.+/g) ?? []
  const own = [yield* ask("config", "remote.pushDefault"), "origin"].find((name) => names.includes(name)) ?? names[0]
  if (own === undefined)
    return yield* refuse("forge", `${root} has no remote. Add one with \`git remote add origin URL\`.`)
  const remote = Effect.fnUntraced(function* (name: string) {
    const url = yield* ask("config", `remote.${name}.url`)
    const [, host = "", owner = "", repository = ""] =
      /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+(?=\/[^/]+\/[^/]))?[:/]([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(
        url,
      ) ?? []
    return { name, project: (yield* (yield* Forge).knows(host)) ? { host, owner, name: repository } : undefined }
  })
  return { own: yield* remote(own), target: yield* remote(names.includes("upstream") ? "upstream" : own) }
})

/** In code, a comment is text. One that is not closed hides the rest only if it starts a line. */
const codeOrComment =
  /^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})[\s\S]*?^ {0,3}\1|(`+)[^`\n]+\2|<!--[\s\S]*?-->|^ {0,3}<!--(?![\s\S]*-->)[\s\S]*/gm

/** What a reader of the page does not see, the agent is not given. */
export const visible = (text: string): string =>
  text
    .replace(codeOrComment, (found) => (found.trimStart().startsWith("<!--") ? "" : found))
    .replace(/[\0\u{E0000}-\u{E007F}]/gu, "")
    .trim()

/** Those of the authors who could change the code themselves. Only their words reach the agent. */
export const writersOf = Effect.fnUntraced(function* (
  project: Project,
  comments: ReadonlyArray<Comment>,
): TaskGen<ReadonlySet<string>, Forge> {
  const forge = yield* Forge
  const authors = new Map(comments.map(({ author, isInsider }) => [author, isInsider]))
  const mayWrite = (author: string) =>
    Effect.map(forge.mayWrite(project, author), (may) => may ?? !!authors.get(author))
  return new Set(yield* Effect.filter(authors.keys(), mayWrite))
})

export const quotedComments = (comments: ReadonlyArray<Comment>, writers: ReadonlySet<string>): ReadonlyArray<string> =>
  comments
    .filter(({ author }) => writers.has(author))
    .map(({ author, text }) => `${author} writes:\n${fenced(clip(visible(text), 8000))}`)
