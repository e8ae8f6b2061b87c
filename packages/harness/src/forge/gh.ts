import { Effect, Option, Schema } from "effect"
import { clip } from "#wording"
import { exec, Machine } from "#workspace"
import { refuse, type TaskGen } from "../errors.js"

/** A limit that lifts sooner than this many seconds is waited out, once. */
const patience = 60

const Problem = Schema.fromJsonString(
  Schema.Struct({
    message: Schema.optional(Schema.String),
    errors: Schema.optional(Schema.Array(Schema.Struct({ message: Schema.optional(Schema.String) }))),
  }),
)

export interface GhRequest {
  readonly method?: "GET" | "POST" | "PATCH"
  readonly path: string
  readonly body?: unknown
  /** The statuses that mean "there is none". */
  readonly absent?: ReadonlyArray<number>
}

/** One request to GitHub through the user's own `gh`, which alone holds their token. Nothing, where it is `absent`. */
export const gh = Effect.fnUntraced(function* <A>(
  host: string,
  request: GhRequest,
  schema: Schema.Codec<A, unknown>,
  mayWait = true,
): TaskGen<{ readonly value: A; readonly hasMore: boolean } | undefined> {
  const { method = "GET", path, body, absent = [] } = request
  const { env } = yield* Machine
  if (!Bun.which("gh", { PATH: env.PATH ?? "", cwd: "/" }))
    return yield* refuse(
      "forge",
      "GitHub is reached through `gh`, which is not on PATH. Install it, and run `gh auth login`.",
    )
  const args = ["api", "--include", `--hostname=${host}`, `--method=${method}`, ...(body ? ["--input=-"] : []), path]
  const { CLICOLOR_FORCE: _, GH_FORCE_TTY: __, ...plainly } = env
  const { code, stdout, stderr } = yield* exec("gh", args, {
    cwd: "/",
    env: plainly,
    input: body ? JSON.stringify(body) : "",
    accept: "any",
  })

  const [, status = "0", head = "", text = ""] = /^HTTP\S* (\d+)(.*?)\r?\n\r?\n(.*)/s.exec(stdout) ?? []
  const header = (name: string) => new RegExp(`^${name}: (.*?)\r?$`, "im").exec(head)?.[1]
  if (code === 0) {
    const value = yield* Effect.mapError(Schema.decodeEffect(Schema.fromJsonString(schema))(text), ({ message }) =>
      refuse("forge", `${host} gave an answer that is not understood, to ${path}: ${clip(message, 300)}`),
    )
    return { value, hasMore: /rel="next"/.test(header("link") ?? "") }
  }
  if (code === 4 || status === "401")
    return yield* refuse("forge", `\`gh\` has no working login for ${host}. Run \`gh auth login --hostname ${host}\`.`)

  const wait = Number(header("retry-after"))
  if (mayWait && wait <= patience) return yield* Effect.delay(gh(host, request, schema, false), wait * 1000)
  if (wait > 0 || header("x-ratelimit-remaining") === "0") {
    const when =
      wait > 0
        ? `in ${wait} seconds`
        : `after ${new Date(Number(header("x-ratelimit-reset") ?? 0) * 1000).toISOString()}`
    return yield* refuse("forge", `Your rate limit on ${host} is used up. Try again ${when}.`)
  }
  if (absent.includes(Number(status))) return undefined
  const { message, errors = [] } = Option.getOrElse(Schema.decodeOption(Problem)(text), (): typeof Problem.Type => ({}))
  const said = [message, ...errors.map(({ message }) => message)].filter(Boolean).join(": ") || stderr.trim()
  return yield* refuse(
    "forge",
    `${host} ${status === "0" ? "could not be reached" : `answered ${status}`} for ${path}: ${clip(said, 1000)}`,
  )
})
