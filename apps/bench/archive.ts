// The installed CLI's start, and what a large store adds to it.
import { join } from "node:path"
import { Effect } from "effect"
import { Capsule } from "theseus-missions"
import { sqlite } from "theseus-missions/store"
import { newMissionId } from "../../packages/core/src/run-mission.js"
import { call, makeRepo, openMissions, scratchEnv, write } from "../../test/world.js"
import { emptyNode, theseus } from "./installed.js"
import { goal, race } from "./report.js"

const rounds = 21

/** A home with a real mission of that many steps, and copies of it up to that many missions. */
const homeWith = async ({ missions, steps }) => {
  const repo = makeRepo({ "a.txt": "broken\n", "lines.txt": "line\n".repeat(steps) })
  await using opened = openMissions((turn) => {
    opened.requests.length = 0
    if (turn < steps - 2) return call("read_file", { path: "lines.txt", offset: turn + 1, limit: 1 })
    return turn < steps - 1 ? write("a.txt", "fixed\n") : { text: "Done." }
  }, scratchEnv())
  const { env } = opened
  const { id, status, usage } = await opened.dispatch({ repo, check: ["grep -q fixed a.txt"], "max-steps": steps })
  if (status !== "done" || usage.steps !== steps) throw new Error(`A mission is ${status} after ${usage.steps} steps.`)

  await Effect.gen(function* () {
    const capsule = yield* Capsule
    const events = yield* capsule.read(id)
    const copy = (id) => Effect.scoped(Effect.flatMap(capsule.claim(id), (owner) => capsule.append(owner, events)))
    yield* Effect.forEach(Array.from({ length: missions - 1 }, newMissionId), copy, { concurrency: 64, discard: true })
  }).pipe(Effect.provide(sqlite({ path: join(env.THESEUS_HOME, "theseus.db") })), Effect.runPromise)
  return { env, id }
}

const printing = (expected, args, env) => async () => {
  if (!(await theseus(args, env)).includes(expected)) throw new Error(`theseus ${args[0]} did not print "${expected}".`)
}
const list = ({ env }) => printing("Fix it", ["list"], env)
const show = ({ env, id }) => printing("done", ["show", id], env)

export const start = async () => {
  const small = await homeWith({ missions: 10, steps: 10 })
  const { node, ...times } = await race(rounds, {
    node: () => emptyNode(small.env),
    version: printing("theseus", ["version"], small.env),
    list: list(small),
  })
  return Object.entries(times).map(([command, ours]) =>
    goal({ work: `The installed \`theseus ${command}\``, ours, against: "`node -e 0`", theirs: node, limit: 3 }),
  )
}

export const store = async () => {
  const small = await homeWith({ missions: 10, steps: 10 })
  const many = await homeWith({ missions: 10_000, steps: 10 })
  const long = await homeWith({ missions: 1, steps: 10_000 })
  const t = await race(rounds, { few: list(small), many: list(many), short: show(small), long: show(long) })
  return [
    goal({ work: "`list`, 10,000 missions", ours: t.many, against: "10 missions", theirs: t.few, limit: 2 }),
    goal({ work: "`show`, 10,000 steps", ours: t.long, against: "10 steps", theirs: t.short, limit: 2 }),
  ]
}
