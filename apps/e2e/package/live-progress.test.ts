import { expect, test } from "bun:test"
import { join } from "node:path"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { scratch } from "../../../test/scratch.js"
import { bin, makeRepo, sandbox, scratchEnv, write } from "../../../test/world.js"
import { run } from "./machine.js"

const spinning = /^[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] .*/gm

test.each([
  [100, /^. step 1 · .*\ds · 110 tokens · \$0\.\d+ · thinking$/],
  [36, /^. step 1 · (.*\ds · )?thinking$/],
])("in a terminal of %d columns, one live line shows the work and is gone at the end", async (columns, live) => {
  const looked = Promise.withResolvers()
  const first = { text: "The answer is wrong by one, so I will write the right one.", ...write("answer.txt", "42\n") }
  using server = serveModel("anthropic", (turn) => (turn === 0 ? first : looked.promise))
  const env = scratchEnv({ ...server.env, THESEUS_MODEL: server.ref })
  const repo = makeRepo({ "answer.txt": "41\n" })
  const socket = join(scratch(), "tmux")
  const tmux = async (...args) =>
    (await run(["tmux", "-u", "-S", socket, "-f", "/dev/null", ...args], repo, env)).stdout
  const screenWith = async (pattern) => {
    const screen = await tmux("capture-pane", "-p", "-S", "-")
    return pattern.test(screen) ? screen : Bun.sleep(100).then(() => screenWith(pattern))
  }

  const command = `"$0" dispatch 42 --check "grep -q 42 answer.txt" --sandbox ${sandbox}; echo "exit $?"; read`
  await tmux("new-session", "-d", "-x", `${columns}`, "-y", "50", "bash", "-c", command, bin)
  await using _ = { [Symbol.asyncDispose]: () => tmux("kill-server") }

  const during = await screenWith(/step 1 .*thinking|^exit/m)
  expect(during.match(spinning)).toEqual([expect.stringMatching(live)])
  expect(during.replace(/\n {10}/g, " ")).toContain(`agent   "${first.text}"`)

  looked.resolve({ text: "Done." })
  const after = await screenWith(/^exit/m)
  expect(after).toMatch(/^done .*^exit 0$/ms)
  expect(after.match(spinning)).toBeNull()
})
