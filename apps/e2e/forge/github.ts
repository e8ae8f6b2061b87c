import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { git, makeRepo } from "../../../test/world.js"

export const forgeTools = join(import.meta.dir, "../../../build/forge/bin")

const host = "github.localhost"
const pageSize = 2

/** A stand-in for the parts of GitHub's published API that Theseus uses, with a bare remote and a clone of it. Its pages are short. */
export const openGitHub = (files = { "a.txt": "broken\n" }) => {
  const state = {
    issues: {},
    comments: [],
    pulls: [],
    threads: [],
    reviews: [],
    mayPush: true,
    checkRuns: [],
    statuses: [],
    requests: [],
    interrupt: [],
  }
  const permissions = { owner: "admin", maintainer: "write", reader: "read" }
  const fail = (status, message, headers = {}, more = {}) =>
    Response.json({ message, status: `${status}`, ...more }, { status, headers })
  const paged = (url, items, wrap = (page) => page) => {
    const page = Number(url.searchParams.get("page") ?? 1)
    const headers =
      page * pageSize < items.length ? { link: `<${url.origin}${url.pathname}?page=${page + 1}>; rel="next"` } : {}
    return Response.json(wrap(items.slice((page - 1) * pageSize, page * pageSize)), { headers })
  }

  const routes = {
    "GET ": () => Response.json({ default_branch: "main" }),
    "GET /issues/(\\d+)": (_, __, number) => state.issues[number] && Response.json(state.issues[number]),
    "GET /issues/\\d+/comments": (url) => paged(url, state.comments),
    "GET /collaborators/(.*)/permission": (_, __, user) =>
      state.mayPush
        ? permissions[user] && Response.json({ permission: permissions[user] })
        : fail(403, "Must have push access to view collaborator permission."),
    "GET /pulls/\\d+/reviews": (url) => paged(url, state.reviews),
    "GET /pulls": (url) => Response.json(state.pulls.filter(({ head }) => head === url.searchParams.get("head"))),
    "POST /pulls": (_, body) => {
      const problem =
        (body.body.length > 65_536 && "body is too long (maximum is 65536 characters)") ||
        (state.pulls.some(({ head, state }) => head === body.head && state === "open") &&
          "A pull request already exists.")
      if (problem)
        return fail(
          422,
          "Validation Failed",
          {},
          { errors: [{ resource: "PullRequest", code: "custom", message: problem }] },
        )
      const number = 100 + state.pulls.length
      state.pulls.push({ ...body, number, state: "open", html_url: `https://${host}/team/app/pull/${number}` })
      return Response.json(state.pulls.at(-1), { status: 201 })
    },
    "PATCH /pulls/(\\d+)": (_, body, number) => Response.json(Object.assign(state.pulls[number - 100], body)),
    "POST /statuses/(\\w+)": (_, body, sha) =>
      Response.json(state.statuses[state.statuses.push({ ...body, sha }) - 1], { status: 201 }),
    "GET /commits/\\w+/check-runs": (url) =>
      paged(url, state.checkRuns, (check_runs) => ({ total_count: state.checkRuns.length, check_runs })),
    "GET /commits/(\\w+)/status": (url, _, commit) =>
      paged(
        url,
        state.statuses.filter(({ sha }) => sha === commit),
        (statuses) => ({ statuses }),
      ),
  }

  const threads = ({ variables }) => {
    const [from, to] = [Number(variables.after ?? 0), Number(variables.after ?? 0) + pageSize]
    const reviewThreads = {
      nodes: state.threads.slice(from, to),
      pageInfo: { hasNextPage: to < state.threads.length, endCursor: `${to}` },
    }
    return Response.json({ data: { repository: { pullRequest: { reviewThreads } } } })
  }

  const unix = join(scratch(), "s")
  const server = Bun.serve({
    unix,
    fetch: async (request) => {
      const [url, body] = [new URL(request.url), request.method === "GET" ? undefined : await request.json()]
      state.requests.push(`${request.method} ${url.pathname}`)
      if (request.headers.get("authorization") !== "token made-up-token") return fail(401, "Bad credentials")
      if (state.interrupt.length > 0) return fail(...state.interrupt.shift())
      if (url.pathname === "/graphql") return threads(body)
      for (const [route, answer] of Object.entries(routes)) {
        const found = new RegExp(`^${route.replace(" ", " /repos/team/app")}$`).exec(state.requests.at(-1))
        if (found) return answer(url, body, found[1]) ?? fail(404, "Not Found")
      }
      return fail(404, "Not Found")
    },
  })

  const [repo, remote] = [makeRepo(files), scratch()]
  git(remote, "init", "--bare", "--initial-branch=main")
  git(repo, "remote", "add", "origin", `git@${host}:team/app.git`)
  git(repo, "config", `url.${remote}.insteadOf`, `git@${host}:team/app.git`)
  git(repo, "push", "origin", "main")
  const env = {
    PATH: `${forgeTools}:${process.env.PATH}`,
    GH_HOST: host,
    GH_TOKEN: "made-up-token",
    GH_CONFIG_DIR: scratch({ "config.yml": `version: "1"\nhttp_unix_socket: ${unix}\n` }),
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "false",
  }
  return { state, repo, remote, env, [Symbol.dispose]: () => void server.stop(true) }
}
