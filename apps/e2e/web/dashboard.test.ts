import { afterAll, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { writeFiles } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { call, makeRepo, shell, write } from "../../../test/world.js"
import { control, expectAccessible, launch, visit } from "./browser.js"

const browser = await launch()
afterAll(() => browser.close())

const fix = write("a.txt", "fixed\n")
const heard = (s) => JSON.stringify(s.server.requests.at(-1).body.messages)
const timeline = (page) => page.getByRole("region", { name: "Timeline" })

test("a mission goes from the form, through a question, to the working tree, by the keyboard alone", async () => {
  await using s = await control([
    call("ask_user", { question: "Which word?" }),
    write("b.js", "const word = 'fixed'\n"),
    fix,
    { text: "It says fixed." },
  ])
  await using v = await visit(browser, s)
  const { page } = v
  const { keyboard } = page
  const tabTo = async (target) => {
    await target.waitFor()
    for (let presses = 0; !(await target.evaluate((node) => node === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(60)
      await keyboard.press("Tab")
    }
  }
  const typeIn = (name, text) =>
    tabTo(page.locator("main").getByLabel(name).first()).then(() => keyboard.insertText(text))

  await v.sees("No missions yet")
  await expectAccessible(page)
  await keyboard.press("n")
  await page.locator("#field-goal:focus").waitFor()
  await keyboard.insertText("Mend the word")
  await typeIn("Repository", "relative")
  await typeIn("Checks", "grep -q fixed a.txt")
  await keyboard.press("Control+Enter")
  await v.sees("Write the whole path")
  await expectAccessible(page)
  await keyboard.press("Control+A")
  await keyboard.insertText(s.repo)
  await keyboard.press("Enter")

  await v.verdict("Question")
  await until(async () => (await page.title()) === "(1) Theseus")
  await typeIn("Your answer", "The word is fixed")
  await keyboard.press("Control+Enter")
  await v.verdict("Proven")
  expect(heard(s)).toContain("The word is fixed")
  expect(await page.locator(".criterion .result").allTextContents()).toEqual(["before: fail", "after: pass"])

  await page.reload()
  await page.locator(".added .hljs-keyword", { hasText: "const" }).waitFor()
  expect(await page.locator(".line code").allTextContents()).toEqual(["broken", "fixed", "const word = 'fixed'"])
  await tabTo(page.getByRole("button", { name: "Apply", exact: true }))
  await keyboard.press("Enter")
  await v.sees("now have the change")
  expect(readFileSync(join(s.repo, "a.txt"), "utf8")).toBe("fixed\n")
  await page.reload()
  await v.sees("It has been applied.")
  await page.locator(".missions").getByText("Applied", { exact: true }).waitFor()
  expect(v.faults).toEqual([])
})

test("a running mission shows its text as it comes and its delegates nested, and can be cancelled", async () => {
  const watched = Promise.withResolvers()
  await using s = await control((turn, { tools }) => {
    if (!tools.some(({ name }) => name === "shell"))
      return [call("grep", { pattern: "needle" }), { text: "Found." }][turn]
    const speaking = watched.promise.then(() => ({ text: "Half a thought", midway: "stall" }))
    return [call("explorer", { task: "Look around" }), fix, speaking][turn]
  })
  await using v = await visit(browser, s)
  const streaming = v.page.waitForResponse(/\/events/)
  await v.open(await s.queue())
  await streaming
  await timeline(v.page).locator("li", { hasText: "Look around" }).locator(".thread").getByText("needle").waitFor()
  await v.page.locator(".line.added", { hasText: "fixed" }).waitFor()
  watched.resolve()
  await v.page.locator(".writing", { hasText: "Half a thought" }).waitFor()

  await v.page.getByRole("button", { name: "Cancel" }).dblclick()
  await v.page.keyboard.press("Tab")
  await v.page.getByRole("button", { name: "Cancel", exact: true }).focus()
  for (let repeats = 0; repeats < 4; repeats++) await v.page.keyboard.down("Enter")
  await v.page.keyboard.up("Enter")
  expect(await v.page.getByRole("button", { name: "Cancel" }).textContent()).toBe("Cancel for good?")
  await v.page.keyboard.press("Enter")
  await v.verdict("Cancelled")
  await v.press("Apply anyway")
  writeFiles(s.repo, { "a.txt": "mine\n" })
  await v.press("Apply unproven work?")
  await v.sees("Nothing was applied. The work conflicts")
  expect(v.faults).toEqual([])
})

test("deny, approve, pause, steer, resume and continue each reach the mission", async () => {
  const paused = Promise.withResolvers()
  const steps = [shell("echo first"), shell("echo second"), paused.promise.then(() => fix)]
  await using s = await control((turn) => steps[turn] ?? { text: `Answer ${turn}` })
  await using v = await visit(browser, s)
  const id = await s.queue({ "ask-before": ["shell.exec"] })
  await v.open(id)
  const asks = (text) => v.page.locator(".verdict .output", { hasText: text }).waitFor()

  await asks("echo first")
  await v.press("Deny")
  await asks("echo second")
  await v.press("Approve")
  await until(() => s.server.requests.length === 3)
  await v.verdict("Running")
  await v.press("Pause")
  await v.sees("You paused")
  paused.resolve()
  await v.verdict("Paused")
  await v.page.getByLabel("Steer the agent").fill("Mind the newline")
  await v.press("Steer")
  await v.sees("You steered")
  await v.press("Resume")
  await v.verdict("Proven")
  expect(heard(s)).toContain("Mind the newline")

  await v.page.getByLabel("Ask for more").fill("Once more")
  await v.press("Continue")
  await v.page.locator(".claim", { hasText: "Answer 4" }).waitFor()
  await timeline(v.page).getByText("Answer 4").waitFor()
  const ran = (await s.api(`/${id}/log`)).events.filter(
    ({ type, data }) => type === "tool.call" && data.name === "shell",
  )
  expect(ran.map(({ data }) => data.input.command)).toEqual(["echo second"])
  await timeline(v.page).locator("li", { hasText: "echo first" }).getByText("shell was not run").waitFor()
})

test("what is typed outlasts a refused poll, another page and a reload, until it is sent", async () => {
  await using s = await control([call("ask_user", { question: "Which word?" }), fix])
  await using v = await visit(browser, s)
  const { page } = v
  const field = (name) => page.locator("main").getByLabel(name).first()
  const { id } = await s.settled(await s.queue())
  const leaveAndReturn = async () => {
    await page.getByRole("link", { name: "Theseus", exact: true }).click()
    await page.getByRole("heading", { name: "Missions", exact: true }).waitFor()
    await page.goBack()
    await page.reload()
  }

  await v.open(id)
  await field("Your answer").fill("Half an answer")
  const busy = { status: 503, json: { error: { message: "The store is busy." } } }
  await page.route(`**/api/missions/${id}`, (route) => route.fulfill(busy))
  await v.sees("The store is busy.")
  expect(await page.locator("textarea:focus").evaluateAll((all) => all.map(({ value }) => value))).toEqual([
    "Half an answer",
  ])
  await page.unrouteAll()
  await leaveAndReturn()
  expect(await field("Your answer").inputValue()).toBe("Half an answer")
  expect(await field("Steer the agent").count()).toBe(0)
  await v.press("Answer")
  await v.verdict("Proven")

  await field("Ask for more").fill("Once more")
  await leaveAndReturn()
  await v.press("Continue")
  await v.sees("You asked for more")
  await until(async () => (await page.locator(".composer textarea").inputValue()) === "")
  await page.reload()
  expect(await page.locator(".composer textarea").inputValue()).toBe("")

  await page.getByRole("link", { name: "New mission" }).click()
  await field("Goal").fill("A long goal")
  await field("Repository").fill(s.repo)
  await field("Checks").fill("grep -q fixed a.txt")
  await page.getByText("More criteria").click()
  await field("Least evidence").selectOption("tested")
  await field("writes a file").check()
  await leaveAndReturn()
  const sent = page.waitForRequest((request) => request.method() === "POST")
  await v.press("Dispatch")
  expect((await sent).postDataJSON()).toEqual({
    goal: "A long goal",
    repo: s.repo,
    check: ["grep -q fixed a.txt"],
    require: "tested",
    "ask-before": ["fs.write"],
  })
  await v.verdict("Question")
  await page.getByRole("link", { name: "New mission" }).click()
  expect(await field("Goal").inputValue()).toBe("")
})

test("an unverified mission that is dismissed needs you no more, until it ends anew", async () => {
  await using s = await control([fix])
  await using v = await visit(browser, s)
  const isUnder = (name) => v.page.getByRole("region", { name }).getByText("Unverified").waitFor()
  await v.open(await s.queue({ check: ["true"] }))
  await v.press("Dismiss")
  await v.page.reload()
  await isUnder("Ended")
  await v.press("Bring back")
  await isUnder("Needs you")
  await v.press("Dismiss")
  await isUnder("Ended")
  await v.page.getByLabel("Ask for more").fill("Once more")
  await v.press("Continue")
  await isUnder("Needs you")
})

test("markup in every field stays text", async () => {
  const markup = (field) => `<img src=x onerror=alert(1) id=planted>${field}`
  const file = `${markup("file")}.html`
  await using s = await control([
    { text: markup("reply"), ...call("ask_user", { question: markup("question") }) },
    write(file, `<script id=planted>alert(1)</script>\n${markup("diff")}\n`),
    shell(`echo '${markup("out")}'put; printf '\\342\\200\\256'`),
    call("grep", { pattern: markup("input") }),
    { text: `\`${markup("summary")}\` [a](javascript:alert(1))` },
  ])
  const repo = makeRepo({}, writeFiles(join(s.repo, "..", markup("repo")), { "a.txt": "" }))
  await using v = await visit(browser, s)
  const { page } = v
  const expectText = async (...fields) => {
    await page.locator("details").evaluateAll((folds) => folds.map((fold) => fold.toggleAttribute("open", true)))
    for (const field of fields) await v.sees(markup(field))
    expect(await page.locator("#planted, img, body script, a[href^=javascript]").count()).toBe(0)
  }

  const id = await s.queue({ goal: markup("goal"), repo, check: [`echo '${markup("check")}'ed; false`], attempts: 1 })
  await s.settled(id)
  await page.locator(".repo", { hasText: markup("repo") }).waitFor()
  await expectText("goal", "question")
  await v.open(id)
  await page.getByLabel("Your answer").fill(markup("answer"))
  await v.press("Answer")
  await v.verdict("Failed")
  await page.locator(".hljs-tag").first().waitFor()
  await timeline(page).getByText("Failed", { exact: true }).waitFor()
  await expectText(..."goal repo reply question answer file diff output input summary check checked".split(" "))
  await v.sees("\\u202e")
  expect(v.faults).toEqual([])

  // Were the page ever to try, the browser would refuse.
  await expect(page.evaluate("document.body.innerHTML = '<b>'")).rejects.toThrow("TrustedHTML")
})

test("the page outlives its daemon and catches up, and only a rotation signs it out", async () => {
  const back = Promise.withResolvers()
  const steps = [{ text: "Before the crash", ...fix }, back.promise.then(() => ({ text: "After the crash" }))]
  await using s = await control((turn) => steps[turn])
  await using v = await visit(browser, s)
  const { page } = v
  expect([page.url(), v.link.includes(s.token())]).toEqual([`${s.url}/#/`, false])
  expect(await page.context().cookies()).toEqual([])

  await v.open(await s.queue())
  await v.sees("Before the crash")
  await until(() => s.server.requests.length === 2)
  await page.getByLabel("Steer the agent").fill("Unsent words")
  process.kill((await s.run("daemon", "status")).json.pid, "SIGKILL")
  await page.getByRole("alert").getByText("theseus daemon start").waitFor()
  await v.press("Steer")
  await v.sees("did not answer")
  await expectAccessible(page)

  back.resolve()
  await s.run("daemon", "start")
  await v.verdict("Proven")
  await timeline(page).getByText("Proven").waitFor()
  expect(await page.locator(".said").allTextContents()).toEqual(["Before the crash", "After the crash"])
  expect(await page.getByLabel("Ask for more").inputValue()).toBe("Unsent words")
  expect(await page.locator(".offline-banner, .notice.bad").count()).toBe(0)

  await s.run("token", "rotate")
  await v.sees("not signed in")
  await expectAccessible(page)
  await page.goto(v.link)
  await page.reload()
  await v.sees("not signed in")
  await page.goto((await s.run("dashboard")).json.url)
  await v.verdict("Proven")
})

test("a long mission opens at its end, and earlier steps come on request", async () => {
  await using s = await control((turn) => {
    const calls = Array.from({ length: 60 }, (_, n) => ({ name: "read_file", input: { path: `file-${turn}-${n}` } }))
    return [{ calls }, { calls }, fix][turn] ?? { text: "Done." }
  })
  await using v = await visit(browser, s)
  await v.open((await s.settled(await s.queue())).id)
  await timeline(v.page).getByText("Proven").waitFor()
  expect(await v.page.getByText("file-0-0", { exact: true }).count()).toBe(0)
  const earlier = v.page.getByRole("button", { name: "Show earlier steps" })
  const oldest = timeline(v.page)
    .getByText(/^file-/)
    .first()
  await earlier.scrollIntoViewIfNeeded()
  const mine = timeline(v.page).getByText(await oldest.textContent(), { exact: true })
  const { y } = await mine.boundingBox()
  await earlier.click()
  await timeline(v.page).getByText("Dispatched").waitFor()
  expect((await mine.boundingBox()).y).toBeCloseTo(y, -1)
  expect(
    await timeline(v.page)
      .getByText(/^file-/)
      .count(),
  ).toBe(120)
})
