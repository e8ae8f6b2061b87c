import { expect, test } from "bun:test"
import { chmodSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { bin, call, cli, write } from "../../../test/world.js"
import { served } from "../daemon/served.js"
import { run } from "../package/machine.js"
import { station } from "../reliability/station.js"

const ask = call("ask_user", { question: "Which one?" })

/** `watch` in a terminal of 110 by 24, between two looks at the terminal's settings. */
const watching = async ({ env, repo }) => {
  const socket = join(scratch(), "tmux")
  const tmux = async (...args) =>
    (await run(["tmux", "-u", "-S", socket, "-f", "/dev/null", ...args], repo, env)).stdout
  const script = `echo before; was=$(stty -g); bash -c 'echo $$ > "$HOME/pid"; exec "$0" watch' "$0"; code=$?
    [ "$was" = "$(stty -g)" ] && echo "exit $code, as it was" || echo "exit $code, changed"; read`
  await tmux("new-session", "-d", "-x", "110", "-y", "24", "bash", "-c", script, bin)
  const shows = async (pattern, tries = 600) => {
    const screen = await tmux("capture-pane", "-p")
    if (!pattern.test(screen) && tries > 0) return Bun.sleep(100).then(() => shows(pattern, tries - 1))
    expect(screen).toMatch(pattern)
    return screen
  }
  const expectRestored = async (code) => {
    expect((await shows(/^exit/m)).trim()).toBe(`before\nexit ${code}, as it was`)
    expect(await tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}")).toBe("0 1 1\n")
  }
  const press = (...keys) => tmux("send-keys", ...keys)
  return { tmux, shows, press, expectRestored, [Symbol.asyncDispose]: () => tmux("kill-server") }
}

test("with no daemon, it lists missions live, follows one, takes a resize, and leaves no trace", async () => {
  const looked = Promise.withResolvers()
  const retitle = "\x1b]2;planted\x07\x1b[2J"
  using s = station((turn, { messages }) => {
    if (JSON.stringify(messages[0]).includes("Ask")) return call("ask_user", { question: `Which one?${retitle}` })
    return turn === 0 ? { text: `Mending${retitle}`, ...write("a.txt", "fixed\n") } : looked.promise
  })
  await using t = await watching(s)
  await t.shows(/No missions yet/)

  await s.run(...s.dispatchArgs().with(1, `Ask 日本語${retitle}`))
  const second = s.dispatch()
  const wide = await t.shows(
    /1 needs you.*NEEDS YOU\n❯ ! Question +Ask 日本語\\u001b.*IN PROGRESS\n {2}● Running +Fix it/s,
  )
  expect(wide).toContain(s.id())
  expect(wide).toContain("Which one?\\u001b]2;planted")

  await t.tmux("resize-window", "-x", "44", "-y", "12")
  const narrow = await t.shows(/^Theseus.*\n\nNEEDS YOU\n❯ ! Question +Ask 日本語.*…\n(.*\n){7}↑↓ choose.*q quit\n$/)
  expect(narrow).not.toContain(s.id())
  await t.tmux("resize-window", "-x", "110", "-y", "40")

  await t.press("Down", "Enter")
  await t.shows(/^● Running +Fix it.*"Mending\\u001b.*write_file a.txt.*now +thinking/s)
  looked.resolve({ text: "Done." })
  await second.ended
  await t.shows(/^✓ Proven.*fail → pass.*theseus apply/s)
  await t.press("Escape")
  await t.shows(/ENDED\n❯ ✓ Proven +Fix it/)

  await t.press("q")
  await t.expectRestored(0)
  expect(await t.tmux("display", "-p", "#{pane_title}")).not.toContain("planted")
  expect((await s.run("daemon", "status")).json.running).toBe(false)
  expect((await s.run("watch")).json.missions.map(({ status }) => status)).toEqual(["waiting", "done"])
})

test("the cursor keeps to its mission, what is scrolled to stays still, and a cut line says so", async () => {
  const scrolled = Promise.withResolvers()
  const reads = (name) => ({
    calls: Array.from({ length: 30 }, (_, n) => ({ name: "grep", input: { pattern: `${name}-${n}` } })),
  })
  const steps = [reads("early"), scrolled.promise.then(() => reads("late")), { text: "word ".repeat(40), ...ask }]
  using s = station((turn, { messages }) => (JSON.stringify(messages[0]).includes("Ask") ? ask : steps[turn]))
  const first = s.dispatch()
  await using t = await watching(s)
  await t.shows(/❯ ● Running +Fix it/)
  await s.run(...s.dispatchArgs().with(1, "Ask"))
  expect(await t.shows(/Question/)).toMatch(/❯ ● Running +Fix it/)

  await t.press("Enter")
  await t.shows(/early-29/)
  await t.press("PageUp")
  const rows = (screen) => screen.split("\n").slice(2, 21)
  const before = rows(await t.shows(/early-20\n.*10 lines below/))
  scrolled.resolve()
  await first.ended
  expect(rows(await t.shows(/^! Question.*[4-9]\d lines below/s))).toEqual(before)
  await t.press("End")
  await t.tmux("resize-window", "-x", "60", "-y", "40")
  await t.shows(/^ {2}agent {3}"word [a-z ]+…$/m)
})

test.each([
  ["Ctrl-C", 0, (t) => t.press("C-c")],
  ["SIGTERM", 143, (_, { HOME }) => process.kill(Number(readFileSync(join(HOME, "pid"), "utf8")), "SIGTERM")],
])("%s gives the terminal back too", async (_, code, end) => {
  using s = station([])
  await using t = await watching(s)
  await t.shows(/No missions yet/)
  await end(t, s.env)
  await t.expectRestored(code)
})

test("dashboard starts the daemon and opens its link, but opens nothing under --json", async () => {
  await using s = served([])
  const BROWSER = join(scratch({ browser: '#!/bin/sh\necho "$1" >> "$0.opened"\n' }), "browser")
  chmodSync(BROWSER, 0o755)
  const env = { ...s.env, BROWSER }
  expect((await cli(["dashboard", "--json"], env)).json).toEqual({ url: expect.stringContaining(`${s.url}/#code=`) })

  const { stdout } = await cli(["dashboard"], env)
  await until(() => existsSync(`${BROWSER}.opened`) && readFileSync(`${BROWSER}.opened`).length > 0)
  expect(readFileSync(`${BROWSER}.opened`, "utf8")).toBe(/^http.*\n/m.exec(stdout)[0])
  expect((await cli(["dashboard"], { ...env, BROWSER: "no-such-browser" })).code).toBe(0)
})
