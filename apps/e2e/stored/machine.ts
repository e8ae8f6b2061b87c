import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch } from "../../../test/scratch.js"
import { bin, call, shell, write } from "../../../test/world.js"

const fix = write("a.txt", "fixed\n")

/** What the agent does in each stored mission, by its goal. The stored logs stop partway through the last two. */
export const scripts = {
  done: [call("explorer", { task: "Look" }), fix],
  failed: [write("a.txt", "still broken\n")],
  waiting: [call("ask_user", { question: "Which word?" }), fix],
  interrupted: [shell("echo 1 >> ledger"), shell("touch /mnt/sleeping; sleep 600"), fix],
}

/** A folder seen as /mnt, since logs and clones hold absolute paths, with a model that plays `scripts`. */
export const machine = (more = {}) => {
  const folder = scratch()
  const server = serveModel("anthropic", (turn, { messages }) => {
    const goal = /# Goal\\n(\w+)/.exec(JSON.stringify(messages[0]))?.[1]
    return scripts[goal]?.[turn] ?? { text: "Done." }
  })
  const env = {
    PATH: process.env.PATH,
    HOME: scratch(),
    THESEUS_HOME: "/mnt/home",
    THESEUS_MODEL: server.ref,
    THESEUS_CHALLENGE: "off",
    ...server.env,
    ...more,
  }
  const children = []
  const start = (args, own = {}) => {
    const mounted = ["bwrap", "--dev-bind", "/", "/", "--bind", folder, "/mnt", "--die-with-parent"]
    children.push(
      Bun.spawn([...mounted, bin, ...args, "--json"], { env: { ...env, ...own }, cwd: "/", stderr: "ignore" }),
    )
    return children.at(-1)
  }
  return {
    folder,
    repo: join(folder, "repo"),
    start,
    text: (...args) => start(args).stdout.text(),
    run: (...args) => start(args).stdout.json(),
    [Symbol.asyncDispose]: async () => {
      for (const child of children) child.kill("SIGKILL")
      await Promise.all(children.map(({ exited }) => exited))
      server.stop()
    },
  }
}
