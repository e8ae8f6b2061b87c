import { afterAll, expect, test } from "bun:test"
import { until } from "../reliability/station.js"
import { afternoon } from "./afternoon.js"
import { expectAccessible, launch, visit } from "./browser.js"

const browser = await launch()
const s = await afternoon()
const v = await visit(browser, s)
const { page } = v
afterAll(async () => {
  await browser.close()
  await s[Symbol.asyncDispose]()
}, 120_000)

const lists = (...labels) =>
  until(async () => Bun.deepEquals(await page.locator(".missions .badge").allTextContents(), labels))

const expectToFit = async () => {
  await page.setViewportSize({ width: 360, height: 740 })
  const overflow = (node) => node.scrollWidth - node.clientWidth
  expect([await page.locator("html").evaluate(overflow), await page.locator("main").evaluate(overflow)]).toEqual([0, 0])
  await page.setViewportSize({ width: 1440, height: 900 })
}

test("the list puts those that need a person first, and its filters survive a reload", async () => {
  await lists("Question", "Approval", "Unverified", "Running", "Proven", "Proven", "Failed", "Cancelled")
  const { missions } = await s.api("")
  const spent = missions.reduce((sum, { usage }) => sum + usage.costUsd, 0)
  expect(await page.locator(".totals dd").allTextContents()).toEqual(["3", "1", "2", "1", `$${spent.toFixed(2)}`])
  await expectAccessible(page)
  await expectToFit()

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
  await expectToFit()
  expect(v.faults).toEqual([])
})

test("a link to no mission says so", async () => {
  await v.open("zzz")
  await v.sees('There is no mission "zzz"')
  await expectAccessible(page)
})
