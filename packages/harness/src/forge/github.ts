import { Effect, Schema } from "effect"
import { Machine } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"
import type { Comment, Forge, Project, PullRequest } from "./forge.js"
import { type GhRequest, gh } from "./gh.js"

const text = Schema.String
const Words = Schema.optional(Schema.NullOr(text))
/** An account that has been deleted is `null`. */
const User = Schema.NullOr(Schema.Struct({ login: text }))
const Pull = Schema.Struct({ number: Schema.Int, html_url: text, state: text, body: Words })
const Remark = Schema.Struct({ body: Words, user: User, author_association: Words })

const commentOf = ({ body, user, author_association }: typeof Remark.Type): Comment => ({
  author: user?.login ?? "",
  text: body ?? "",
  isInsider: ["OWNER", "MEMBER", "COLLABORATOR"].includes(author_association ?? ""),
})

const at = ({ owner, name }: Project, path = "") => `repos/${owner}/${name}${path}`

const one = Effect.fnUntraced(function* <A>(
  project: Project,
  request: GhRequest,
  schema: Schema.Codec<A, unknown>,
): TaskGen<A> {
  const found = yield* gh(project.host, { ...request, absent: [404, 410] }, schema)
  return found
    ? found.value
    : yield* refuse(
        "forge",
        `${project.host} has no ${request.path.replace(/^repos\/|\?.*/g, "")}, or your login may not see it.`,
      )
})

const mostPages = 50

const pages = Effect.fnUntraced(function* <A>(
  project: Project,
  path: string,
  schema: Schema.Codec<A, unknown>,
): TaskGen<ReadonlyArray<A>> {
  const all: Array<A> = []
  for (let page = 1; page <= mostPages; page++) {
    const found = yield* gh(project.host, { path: at(project, `${path}?per_page=100&page=${page}`) }, schema)
    if (found) all.push(found.value)
    if (!found?.hasMore) break
  }
  return all
})

const pullOf = ({ number, html_url, state, body }: typeof Pull.Type): PullRequest => ({
  body: body ?? "",
  number,
  url: html_url,
  isOpen: state === "open",
})

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path line originalLine comments(first: 100) { nodes { body user: author { login } author_association: authorAssociation } } }
  } } }
}`

const Thread = Schema.Struct({
  isResolved: Schema.Boolean,
  path: text,
  line: Schema.NullOr(Schema.Int),
  originalLine: Schema.NullOr(Schema.Int),
  comments: Schema.Struct({ nodes: Schema.Array(Remark) }),
})

const reviewThreads = Schema.Struct({
  pageInfo: Schema.Struct({ hasNextPage: Schema.Boolean, endCursor: Schema.NullOr(text) }),
  nodes: Schema.Array(Thread),
})
const Threads = Schema.Struct({
  data: Schema.Struct({ repository: Schema.Struct({ pullRequest: Schema.Struct({ reviewThreads }) }) }),
})

const CheckRuns = Schema.Struct({
  check_runs: Schema.Array(
    Schema.Struct({
      name: text,
      conclusion: Schema.NullOr(text),
      output: Schema.Struct({ title: Words, summary: Words, text: Words }),
    }),
  ),
})
const Statuses = Schema.Struct({
  statuses: Schema.Array(Schema.Struct({ context: text, state: text, description: Words })),
})

export const github: Forge = {
  knows: (host) =>
    Machine.useSync(
      ({ env }) => host === "github.com" || host.endsWith(".ghe.com") || (host !== "" && host === env.GH_HOST),
    ),

  issue: Effect.fnUntraced(function* (project, number) {
    const Issue = Schema.Struct({ title: text, body: Words, pull_request: Schema.optional(Schema.Unknown) })
    const { title, body, pull_request } = yield* one(project, { path: at(project, `/issues/${number}`) }, Issue)
    if (pull_request) return yield* refuse("usage", `#${number} is a pull request, and --issue takes an issue.`)
    const comments = yield* pages(project, `/issues/${number}/comments`, Schema.Array(Remark))
    return {
      title,
      body: body ?? "",
      comments: comments.flat().map(commentOf),
    }
  }),

  mayWrite: Effect.fnUntraced(function* (project, user) {
    if (user === "") return false
    const request = { path: at(project, `/collaborators/${encodeURIComponent(user)}/permission`), absent: [403, 404] }
    const found = yield* gh(project.host, request, Schema.Struct({ permission: text }))
    // It tells only those who may write there themselves.
    return found && ["admin", "write"].includes(found.value.permission)
  }),

  defaultBranch: (project) =>
    Effect.map(
      one(project, { path: at(project) }, Schema.Struct({ default_branch: text })),
      ({ default_branch }) => default_branch,
    ),

  findPull: Effect.fnUntraced(function* (project, head) {
    const path = at(project, `/pulls?${new URLSearchParams({ head, state: "all", per_page: "100" })}`)
    const pulls = (yield* one(project, { path }, Schema.Array(Pull))).map(pullOf)
    return pulls.find(({ isOpen }) => isOpen) ?? pulls[0]
  }),

  openPull: (project, body) =>
    Effect.map(one(project, { method: "POST", path: at(project, "/pulls"), body }, Pull), pullOf),

  updatePull: (project, number, body) =>
    one(project, { method: "PATCH", path: at(project, `/pulls/${number}`), body: { body } }, Pull),

  setStatus: (project, commit, description) =>
    one(
      project,
      {
        method: "POST",
        path: at(project, `/statuses/${commit}`),
        body: { state: "success", context: "theseus", description },
      },
      Schema.Unknown,
    ),

  unresolvedThreads: Effect.fnUntraced(function* (project, number) {
    const threads: Array<typeof Thread.Type> = []
    let after: string | null = null
    for (let page = 0; page < mostPages && (page === 0 || after); page++) {
      const variables = { owner: project.owner, name: project.name, number, after }
      const reply: typeof Threads.Type = yield* one(
        project,
        { method: "POST", path: "graphql", body: { query: threadsQuery, variables } },
        Threads,
      )
      const { nodes, pageInfo } = reply.data.repository.pullRequest.reviewThreads
      threads.push(...nodes)
      after = pageInfo.hasNextPage ? pageInfo.endCursor : null
    }
    return threads
      .filter(({ isResolved }) => !isResolved)
      .map(({ path, line, originalLine, comments }) => ({
        place: [path, line ?? originalLine].filter(Boolean).join(":"),
        comments: comments.nodes.map(commentOf),
      }))
  }),

  requestedChanges: Effect.fnUntraced(function* (project, number, commit) {
    const Review = Schema.Struct({ ...Remark.fields, state: text, commit_id: Words })
    const reviews = (yield* pages(project, `/pulls/${number}/reviews`, Schema.Array(Review))).flat()
    const latest = new Map(reviews.filter(({ state }) => state !== "COMMENTED").map((one) => [one.user?.login, one]))
    return [...latest.values()]
      .filter(({ state, commit_id, body }) => state === "CHANGES_REQUESTED" && commit_id === commit && body)
      .map(commentOf)
  }),

  failedChecks: Effect.fnUntraced(function* (project, commit) {
    const runs = (yield* pages(project, `/commits/${commit}/check-runs`, CheckRuns)).flatMap(
      ({ check_runs }) => check_runs,
    )
    const statuses = (yield* pages(project, `/commits/${commit}/status`, Statuses)).flatMap(({ statuses }) => statuses)
    return [
      ...runs
        .filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out")
        .map(({ name, output }) => ({
          name,
          text: [output.title, output.summary, output.text].filter(Boolean).join("\n"),
        })),
      ...statuses
        .filter(({ state }) => state === "failure" || state === "error")
        .map(({ context, description }) => ({ name: context, text: description ?? "" })),
    ]
  }),
}
