import { afterAll, expect, test } from "bun:test"
import { until } from "../../../test/until.js"
import { afternoon } from "./afternoon.js"
import { expectAccessible, expectToFit, launch, visit } from "./browser.js"
import { holdups } from "./holdups.js"

const browser = await launch()
const [s, held] = await Promise.all([afternoon(), holdups()])
const v = await visit(browser, s)
const h = await visit(browser, held)
const { page } = v
afterAll(async () => {
  await browser.close()
  await Promise.all([s, held].map((daemon) => daemon[Symbol.asyncDispose]()))
}, 120_000)

const lists = (...labels) =>
  until(async () => Bun.deepEquals(await page.locator(".missions .badge").allTextContents(), labels))

test("the list puts those that need a person first, and its filters survive a reload", async () => {
  await lists("Question", "Approval", "Unverified", "Running", "Proven", "Proven", "Failed", "Cancelled")
  const { missions } = await s.api("")
  const spent = missions.reduce((sum, { usage }) => sum + usage.costUsd, 0)
  expect(await page.locator(".totals dd").allTextContents()).toEqual(["3", "1", "2", "1", `$${spent.toFixed(2)}`])
  await expectAccessible(page)
  await expectToFit(page)

  await page.getByLabel("Repository").selectOption({ label: "billing" })
  await lists("Question", "Proven", "Failed", "Cancelled")
  await page.getByLabel("Status").selectOption("done")
  await page.reload()
  await lists("Proven")
  await page.keyboard.press("/")
  await page.keyboard.type("slug")
  await v.sees("No mission matches")
  await v.press("Clear the filters")
  await page.getByLabel("Search").fill("SLUG")
  await lists("Unverified", "Running")

  await page.getByRole("heading", { name: "Missions" }).click()
  for (const key of ["j", "j", "k", "Enter"]) await page.keyboard.press(key)
  await v.verdict("Unverified")
})

test.each([
  ["done", "Proven", "A check failed before the work, and passes now."],
  ["unverified", "Unverified", "The work changed what measures it"],
  ["failed", "Failed", "There is no network here"],
  ["cancelled", "Cancelled", "No file has changed."],
  ["question", "Question", "Should half a cent round up"],
  ["approval", "Approval", "git rm -r --cached dist"],
  ["running", "Running", "Cache hits"],
])("the page of a mission that is %s explains it, passes axe, and fits a phone", async (name, label, words) => {
  await v.open(s.ids[name])
  await v.verdict(label)
  await v.sees(words)
  await until(async () => (await page.locator(".loading").count()) === 0)
  await expectAccessible(page)
  await expectToFit(page)
  expect(v.faults).toEqual([])
})

test.each([
  ["queued", "Queued", "In progress", "It starts when a slot is free.", ["Pause", "Cancel"]],
  ["quota", "On quota", "In progress", /usage limit lifts at \d\d:\d\d/, ["Try now", "Cancel"]],
  ["hosted", "With host", "In progress", /It works in \/.*\/tree$/, ["Cancel"]],
  ["paused", "Paused", "Needs you", "until you resume it", ["Resume", "Cancel"]],
  ["interrupted", "Interrupted", "Needs you", "Nothing is lost", ["Resume", "Cancel"]],
  ["misconfigured", "Bad config", "Needs you", "The MCP server files is not in", ["Resume", "Cancel"]],
  [
    "handedIn",
    "Proven",
    "Ended",
    "The host submitted its work",
    ["Apply", "Apply as a commit", "Open a pull request", "Bring up to date"],
  ],
])(
  "a mission that is %s is shown as %s, under %s, with what can be done",
  async (name, label, group, words, buttons) => {
    const region = (name) => h.page.getByRole("region", { name })
    await h.open(held.ids[name])
    await h.verdict(label)
    await h.sees(words)
    await until(async () => (await h.page.locator(".loading").count()) === 0)
    expect(await region(group).locator("[aria-current] .badge").textContent()).toBe(label)
    expect(await region("Verdict").getByRole("button").allTextContents()).toEqual(buttons)
    expect(await region("Verdict").textContent()).not.toContain("429")
    expect((await region("Budget").textContent()).includes("CostUnknown")).toBe(["hosted", "handedIn"].includes(name))
    await expectAccessible(h.page)
    await expectToFit(h.page)
    expect(h.faults).toEqual([])
  },
)

test("the list scrolls to the mission that is open, and a timeline of another day says which", async () => {
  await using later = await visit(browser, s, { viewport: { width: 1440, height: 400 } })
  await later.page.clock.setFixedTime(Date.now() + 48 * 3600e3)
  await later.open(s.ids.cancelled)
  await later.page
    .locator(".day", { hasText: /^\w{3} \w{3} \d\d \d{4}$/ })
    .first()
    .waitFor()
  const row = later.page.locator(".missions [aria-current]")
  await until(() => row.evaluate((node) => node.getBoundingClientRect().bottom <= innerHeight))
  expect(await later.page.locator(".rail").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0)
})

test("a link to no mission says so", async () => {
  await v.open("zzz")
  await v.sees('There is no mission "zzz"')
  await expectAccessible(page)
})
