import { expect } from "bun:test"
import { readFileSync } from "node:fs"
import { chromium } from "playwright-core"
import { scratchEnv } from "../../../test/world.js"
import { served } from "../daemon/served.js"

const axe = readFileSync(Bun.resolveSync("axe-core/axe.min.js", import.meta.dir), "utf8")

/** The machine's Chromium, which can reach nothing but loopback. */
export const launch = () =>
  chromium.launch({
    executablePath: Bun.which("chromium") ?? "chromium",
    env: scratchEnv(),
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  })

/** A real daemon whose model plays `script`, with its HTTP API at hand. */
export const control = async (script, config?, env = {}) => {
  const s = served(script, config)
  Object.assign(s.env, env)
  await s.run("daemon", "start")
  const api = async (path, body?) => {
    const response = await fetch(`${s.url}/api/missions${path}`, {
      headers: { authorization: `Bearer ${s.token()}`, "content-type": "application/json" },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    })
    if (!response.ok) throw new Error(await response.text())
    return JSON.parse((await response.text()) || "null")
  }
  const queue = async (more = {}) =>
    (await api("", { goal: "Fix it", repo: s.repo, check: ["grep -q fixed a.txt"], ...more })).id
  const settled = (id) => api(`/${id}/wait?timeout_seconds=240`)
  return { ...s, api, queue, settled }
}

/** A fresh profile, signed in as a person would be. `faults` collects script errors, CSP reports and outside requests. */
export const visit = async (browser, s, options = {}) => {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    reducedMotion: "reduce",
    ...options,
  })
  context.setDefaultTimeout(90_000)
  const page = await context.newPage()
  const faults = []
  page.on("pageerror", ({ message }) => faults.push(message))
  page.on("console", (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && faults.push(line.text()))
  page.on("request", (request) => request.url().startsWith(s.url) || faults.push(request.url()))
  const link = (await s.run("dashboard")).json.url
  await page.goto(link)
  await page.getByRole("heading", { name: "Missions", exact: true }).waitFor()
  return {
    page,
    link,
    faults,
    open: (id) => page.goto(`${s.url}/#/missions/${id}`),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    /** Presses a button as somebody without a mouse does. */
    reach: async (name) => {
      const button = page.getByRole("button", { name, exact: true })
      await button.waitFor()
      for (let presses = 0; !(await button.evaluate((node) => node === document.activeElement)); presses++) {
        expect(presses).toBeLessThan(200)
        await page.keyboard.press("Tab")
      }
      await page.keyboard.press("Enter")
    },
    verdict: (name) => page.getByRole("region", { name: "Verdict" }).getByRole("heading", { name }).waitFor(),
    sees: (text) => page.locator("main").getByText(text).first().waitFor(),
    [Symbol.asyncDispose]: () => context.close(),
  }
}

/** Holds the page as it stands to every rule of axe, in both colour schemes. */
export const expectAccessible = async (page) => {
  await page.evaluate(axe)
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme })
    const { violations, passes } = await page.evaluate("axe.run({ preload: false })")
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html }) => `${colorScheme} ${id}: ${html.slice(0, 150)}`),
    )
    expect(found).toEqual([])
    expect(passes.map(({ id }) => id)).toContain("color-contrast")
  }
}

export const expectToFit = async (page) => {
  await page.setViewportSize({ width: 360, height: 740 })
  const overflow = (node) => node.scrollWidth - node.clientWidth
  expect([await page.locator("html").evaluate(overflow), await page.locator("main").evaluate(overflow)]).toEqual([0, 0])
  await page.setViewportSize({ width: 1440, height: 900 })
}

/** Both of those. With PICTURES set to a folder, it also leaves pictures there: light and dark, wide and narrow. */
export const expectPresentable = async (page, name) => {
  await page.locator(".loading").first().waitFor({ state: "detached" })
  await expectAccessible(page)
  await expectToFit(page)
  for (const [colorScheme, width] of process.env.PICTURES
    ? [
        ["dark", 400],
        ["light", 400],
        ["dark", 1440],
        ["light", 1440],
      ]
    : []) {
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width, height: 1300 })
    await page.screenshot({ path: `${process.env.PICTURES}/${name}-${colorScheme}-${width}.png` })
  }
}
