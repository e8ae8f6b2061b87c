import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { bin, call, shell, write } from "../../../test/world.js"
import { sleeper, station } from "./station.js"

/** Dispatches in a terminal of its own. */
const inTmux = (s, ...flags) => {
  const socket = join(scratch(), "tmux")
  const tmux = (...args) => execFileSync("tmux", ["-S", socket, ...args], { env: s.env, encoding: "utf8" })
  const run = ["bash", "-c", 'trap : INT; "$@"; echo "exit $?"; sleep 600', "bash", bin, ...s.dispatchArgs(...flags)]
  tmux("new-session", "-d", "-x", "100", "-y", "100", ...run)
  const screen = () => tmux("capture-pane", "-p", "-J").trimEnd()
  return {
    screen,
    type: (...keys) => tmux("send-keys", ...keys),
    shows: async (pattern) => {
      while (!pattern.test(screen())) await Bun.sleep(100)
    },
    [Symbol.dispose]: () => tmux("kill-server"),
  }
}

const fix = write("a.txt", "fixed\n")

test("a question and approvals are put in place, and what was typed ahead approves nothing", async () => {
  const question = call("ask_user", { question: "Which word?\x1b]0;owned\x07" })
  using s = station([question, shell("rm a.txt\necho gone"), shell("echo fixed > a.txt")])
  using terminal = inTmux(s, "--ask-before", "shell.exec")
  terminal.type("git status", "Enter", "half a li")

  await terminal.shows(/Which word\?\\u001b.*\nYour answer.*$/)
  terminal.type("fixed", "Enter", "y", "Enter")
  await terminal.shows(/rm a\.txt.*echo gone.*Allow it\? \[.*\] *$/s)
  terminal.type("maybe", "Enter")
  await terminal.shows(/maybe\nAllow it.*$/)
  terminal.type("n", "Enter")
  await terminal.shows(/echo fixed > a\.txt\nAllow it.*$/)
  terminal.type("y", "Enter")
  await terminal.shows(/exit \d+/)

  expect(terminal.screen()).toMatch(/done \(evidence: checked\).*exit 0/s)
  const commands = s.events().flatMap(({ data }) => JSON.parse(data).command ?? [])
  expect(commands.flatMap(({ type, text }) => text ?? type ?? [])).toEqual(["fixed", "deny", "approve"])
})

test.each([
  ["Enter", 4],
  ["C-d", 4],
  ["C-c", 130],
])("%s at a prompt leaves the mission waiting, and exits %d", async (key, code) => {
  using s = station([fix])
  using terminal = inTmux(s, "--ask-before", "fs.write")
  terminal.type("y")
  await terminal.shows(/Allow it/)
  terminal.type(key)
  await terminal.shows(/exit \d+/)
  expect(terminal.screen()).toMatch(new RegExp(`waiting \\(approval\\).*theseus approve ${s.id()}.*exit ${code}`, "s"))
})

test("a prompt gives way to a decision from another terminal, and a quota is sat out", async () => {
  const limit = { error: { status: 429, message: "Limit reached", headers: { "retry-after": "121" } } }
  using s = station((_, __, earlier) => [fix, limit][earlier] ?? { text: "Done." })
  using terminal = inTmux(s, "--ask-before", "fs.write")
  await terminal.shows(/Allow it/)
  await s.run("approve", s.id())
  await terminal.shows(/exit \d+/)
  expect(terminal.screen()).toMatch(/from elsewhere.*quota resets at.*done \(evidence: checked\).*exit 0/s)
})

test("Ctrl-C in a command interrupts the mission, and fails nothing", async () => {
  const { command, isAlive } = sleeper()
  using s = station([shell(command)])
  using terminal = inTmux(s)
  await until(isAlive)
  terminal.type("C-c")
  await terminal.shows(/exit \d+/)
  expect(terminal.screen()).toMatch(/interrupted.*theseus resume.*exit 130/s)
  expect(s.events().at(-1).type).toBe("tool.call")
})
