import { afterAll, expect, test } from "bun:test"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { call, counterTest, git, makeRepo, opinion, sandbox, shell, write } from "../../../test/world.js"
import { openGitHub } from "../forge/github.js"
import { control, expectPresentable, launch, visit } from "./browser.js"

const browser = await launch()
afterAll(() => browser.close())

const fix = write("a.txt", "fixed\n")
const brief = ({ messages }) => JSON.stringify(messages[0])
const region = (v, name) => v.page.getByRole("region", { name })

test("work is commented on, sent back, brought up to date, published and committed, by the keyboard alone", async () => {
  using hub = openGitHub()
  const script = (turn, body) =>
    [brief(body).includes("Be polite") ? write("a.txt", "fixed\nplease\n") : write("a.txt", "fixed\nnow\n")][turn] ?? {
      text: "Done.",
    }
  await using s = await control(script, undefined, hub.env)
  writeFiles(s.env.HOME, { ".gitconfig": "[user]\nname = Tester\nemail = tester@example.com\n" })
  await using v = await visit(browser, s)
  const { page } = v
  const { id } = await s.settled(await s.queue({ repo: hub.repo }))
  const movesOn = async (from) => {
    await until(() => !page.url().endsWith(from))
    await v.verdict("Proven")
    return page.url().split("/").at(-1)
  }

  await v.open(id)
  await v.reach("Comment on a.txt, on removed line 1")
  await v.reach("Remove")
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key)
  await page.locator(".comment textarea:focus").waitFor()
  await page.keyboard.insertText("Be polite")
  await page.reload()
  expect(await page.getByLabel("Your comment on a.txt:2").inputValue()).toBe("Be polite")
  await expectPresentable(page, "comment")
  await v.reach("Send back 1 comment")
  const second = await movesOn(id)
  expect(brief(s.server.requests.at(-1).body)).toContain("At a.txt:2\\n> now\\nBe polite")

  git(hub.repo, "commit", "--allow-empty", "-m", "Later")
  git(hub.repo, "push", "origin", "main")
  await v.reach("Bring up to date")
  await movesOn(second)
  await v.reach("Open a pull request")
  await v.reach("Push, and open it?")
  expect(await page.locator(".notice a").getAttribute("href")).toEndWith("/pull/100")
  await v.reach("Apply as a commit")
  await v.sees("Committed in")
  expect([git(hub.repo, "show", "HEAD:a.txt"), git(hub.repo, "log", "-1", "--format=%s", "HEAD^")]).toEqual([
    "fixed\nplease",
    "Later",
  ])

  writeFiles(hub.repo, { "a.txt": "mine\n" })
  await v.reach("Apply again")
  await v.sees("Nothing was applied.")
  expect(await page.locator(".notice").count()).toBe(1)
  expect(v.faults).toEqual([])
})

test("a counter-test is shown as code beside the change, and a review shows in another browser", async () => {
  const challenger = [
    write("probe.sh", "grep -q twice a.txt\n"),
    counterTest("sh probe.sh", "It says so twice."),
    opinion(false),
  ]
  await using s = await control(
    (turn, { tools }) =>
      (tools.some(({ name }) => name === "counter_test") ? challenger : [fix])[turn] ?? { text: "Done." },
    `sandbox: "${sandbox}"`,
    { THESEUS_CHALLENGE: "on" },
  )
  await using v = await visit(browser, s)
  await using other = await visit(browser, s)
  await v.open(await s.queue({ attempts: 2 }))
  await v.verdict("Unverified")
  await region(v, "The challenger's tests").locator(".line", { hasText: "grep -q twice a.txt" }).waitFor()
  await region(v, "Timeline").getByText("Attempt 2: Theseus briefs the agent").waitFor()
  await expectPresentable(v.page, "challenged")
  await region(other, "Needs you").waitFor()
  await v.reach("Accept")
  await region(other, "Needs you").waitFor({ state: "detached" })
})

test("a mistyped check is mended in the form, which keeps all else and puts each cause at its field", async () => {
  await using s = await control([fix])
  await using v = await visit(browser, s)
  const { page } = v
  const noteOn = (label) =>
    page.getByLabel(label).evaluate((node) => node === document.activeElement && node.nextSibling.textContent)
  const refused = async (label, wrong, cause, right) => {
    await page.getByLabel(label).fill(wrong)
    await page.getByText("More criteria").click()
    await page.keyboard.press("Control+Enter")
    await until(async () => cause.test(await noteOn(label)))
    if (label === "Most time") await expectPresentable(page, "form")
    await page.getByLabel(label).fill(right)
  }

  await v.open(await s.queue({ check: ["gerp -q fixed a.txt"], setup: "true", "max-steps": 9 }))
  await page.getByRole("link", { name: "Edit and dispatch again" }).click()
  await page.getByLabel("Checks").fill("grep -q fixed a.txt")
  await refused("Most steps", "-1", /^This must be a whole number/, "9")
  await refused("Most time", "30", /^“Most time” must be a time with its unit/, "")
  await refused("Model", "nobody/x", /names no known provider/, "")
  await page.locator("#field-repo").fill(scratch())
  await page.keyboard.press("Control+Enter")
  await page.locator("#field-repo[aria-invalid=true]").waitFor()
  await page.locator("#field-repo").fill(s.repo)
  const sent = page.waitForRequest((request) => request.method() === "POST")
  await v.reach("Dispatch")
  expect((await sent).postDataJSON()).toEqual({
    goal: "Fix it",
    repo: s.repo,
    check: ["grep -q fixed a.txt"],
    setup: "true",
    "max-steps": 9,
  })
  await v.verdict("Proven")
  await page.getByLabel("Ask for more").fill("  ")
  await v.reach("Continue")
  await v.sees("Write something first.")
})

test("a campaign is dispatched from the form, and shows what has landed, what runs, and what holds up the rest", async () => {
  await using s = await control((turn, body) => {
    const name = /Make (\w+)/.exec(brief(body))[1]
    if (name === "slow") return { text: "Thinking", midway: "stall" }
    return turn > 0
      ? { text: "Done." }
      : name === "asks"
        ? call("ask_user", { question: "Which format?" })
        : write(name, "")
  })
  await using v = await visit(browser, s)
  const { page } = v
  const type = async (...texts) => {
    for (const text of texts) await page.keyboard.type(`${text}`).then(() => page.keyboard.press("Tab"))
  }
  await page.keyboard.press("n")
  await page.locator("#field-goal:focus").waitFor()
  await type("Four things", s.repo)
  for (const [name, after] of [
    ["first", ""],
    ["slow", ""],
    ["asks", ""],
    ["last", "nobody"],
  ]) {
    await v.reach("Add a mission")
    await page.locator(".members .name input:focus").waitFor()
    await type(name, `Make ${name}`, `test -f ${name}`, after)
  }
  await v.reach("Dispatch")
  await page.locator(".members .notice", { hasText: "nobody" }).waitFor()
  await expectPresentable(page, "campaign-form")
  await page.getByLabel("After").last().fill("asks")
  await v.reach("Dispatch")

  await v.sees("1 of 4 landed · 1 running · held up by asks")
  const rows = await page.locator(".campaign li").allTextContents()
  expect(rows).toEqual(["asksWhich format?Waiting", "slowRunning", "lastTo come", "firstLanded"])
  await expectPresentable(page, "campaign")
  await page.locator(".campaign").getByRole("link", { name: "asks" }).click()
  await v.verdict("Question")
  expect(v.faults).toEqual([])
})

test("a campaign that one mission holds up goes on once that is accepted", async () => {
  await using s = await control([fix])
  await using v = await visit(browser, s)
  const { id, missions } = await s.settled(
    await s.queue({ check: ["true"], missions: [{ name: "a", goal: "Fix it" }] }),
  )
  await v.open(missions[0].id)
  await v.press("Accept")
  await v.page.locator(".facts").getByRole("link", { name: id }).click()
  await v.sees("It is accepted, and lands when")
  await v.press("Continue")
  await v.sees("1 of 1 landed")
})

test("the changes say what happened to each file, are indexed, and are current between two approvals", async () => {
  const repo = makeRepo({ "a.txt": "broken\n", dos: "1\n2\n", old: "same\n".repeat(9) })
  const work =
    "printf '1\\r\\n2\\r\\n' > dos; mv old new; printf '\\0\\1' > z.bin; for n in $(seq 60); do seq 20 > f$n; done"
  await using s = await control([shell(work), shell("echo fixed > a.txt")])
  await using v = await visit(browser, s)
  const { page } = v
  await v.open(await s.queue({ repo, check: ["cat a.txt; grep -q fixed a.txt"], "ask-before": ["shell.exec"] }))
  await v.sees("No file has changed.")
  await v.press("Approve")
  await v.sees("63 files")
  const index = await page.locator(".file-index button").allTextContents()
  expect(index.filter((text) => !/^f\d/.test(text))).toEqual([
    "dosonly line endings+2−2",
    "newrenamed from old",
    "z.binnewbinary",
  ])
  expect(await page.locator(".line.added .tag").allTextContents()).toEqual(["CRLF", "CRLF"])

  await page.locator(".verdict .output", { hasText: "echo fixed" }).waitFor()
  await v.press("Approve")
  await v.verdict("Proven")
  await page.locator(".criterion summary").click()
  await until(async () => /^Before.*broken.*After.*fixed$/s.test(await page.locator(".criterion .patch").textContent()))
  await expectPresentable(page, "changes")
  const isInView = (locator) => locator.evaluate((node) => node.getBoundingClientRect().top < innerHeight)
  await page.locator(".file-index button").last().click()
  expect(await isInView(page.locator(".file").last())).toBe(true)
  await v.press("Timeline")
  expect(await isInView(region(v, "Timeline"))).toBe(true)
})

test("the totals, the title and the repositories are of the whole store, and a quota that nobody sits out needs you", async () => {
  const limit = { error: { status: 429, message: "Limit reached", headers: { "retry-after": "3600" } } }
  await using s = await control((turn, body) =>
    brief(body).includes("Outrun") ? limit : ([fix][turn] ?? { text: "Done." }),
  )
  const old = makeRepo({ "a.txt": "" })
  await s.settled(await s.queue({ repo: old, check: ["true"] }))
  await s.run("dispatch", "Outrun it", "--repo", s.repo, "--check", "false")
  await s.settled(await s.queue({ goal: "Outrun it on the daemon" }))
  for (let n = 0; n < 30; n++) await s.settled(await s.queue({ check: ["no-such-program"] }))

  await using v = await visit(browser, s)
  const { page } = v
  await region(v, "Needs you").getByText("No process is waiting for that").waitFor()
  expect((await s.run("list", "--needs-you")).json.missions.map(({ goal }) => goal)).toEqual(["Outrun it", "Fix it"])
  await page.getByLabel("Repository").selectOption(old)
  await page.getByLabel("Status").selectOption("done")
  await v.sees("No mission matches")
  expect([await page.title(), ...(await page.locator(".totals dd").allTextContents()).slice(0, 4)]).toEqual([
    "(2) Theseus",
    "2",
    "1",
    "0",
    "30",
  ])
})

test("the notice of a pause does not come back with the resume", async () => {
  const step = Promise.withResolvers()
  await using s = await control((turn) => (turn === 0 ? step.promise.then(() => fix) : { text: "On", midway: "stall" }))
  await using v = await visit(browser, s)
  await v.open(await s.queue())
  await until(() => s.server.requests.length === 1)
  await v.verdict("Running")
  await v.press("Pause")
  await v.sees("It pauses before")
  step.resolve()
  await v.press("Resume")
  await v.verdict("Running")
  expect(await v.page.locator(".notice").count()).toBe(0)
})
