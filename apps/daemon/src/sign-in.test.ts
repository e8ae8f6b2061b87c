import { afterAll, expect, test } from "bun:test"
import { Effect } from "effect"
import { TestClock } from "effect/testing"
import { openDaemon } from "../test/daemon.js"
import { makeSignInCodes } from "./sign-in.js"
import { rotateToken } from "./token.js"

const daemon = await openDaemon()
afterAll(daemon.stop)

const stranger = { authorization: "" }
const invite = async () => (await daemon.request("/api/sign-in-codes", {})).json()
const redeem = (code) => daemon.request("/api/sign-in", code, stranger)
const statusWith = async (key) => (await daemon.api("", undefined, { authorization: `Bearer ${key}` })).http

test("a code takes the token to make, is no key itself, and gives a pass once", async () => {
  expect((await daemon.request("/api/sign-in-codes", {}, stranger)).status).toBe(401)
  const invitation = await invite()
  expect(await statusWith(invitation.code)).toBe(401)
  const { pass } = await (await redeem(invitation)).json()
  expect([await statusWith(pass), pass.includes(daemon.token())]).toEqual([200, false])
  for (const code of [invitation, { code: "" }]) expect((await redeem(code)).status).toBe(401)
})

test("a rotation voids the passes, and the codes that are out", async () => {
  const [first, second] = [await invite(), await invite()]
  const before = await (await redeem(first)).json()
  await Effect.runPromise(rotateToken(daemon.home))
  const after = await (await redeem(second)).json()
  expect([await statusWith(before.pass), await statusWith(after.pass)]).toEqual([401, 401])
})

test("a code lasts five minutes", async () => {
  const { invite, redeem } = makeSignInCodes(daemon.home)
  const worksAfter = (wait) =>
    Effect.flatMap(invite, ({ code }) => Effect.isSuccess(Effect.andThen(TestClock.adjust(wait), redeem(code))))
  const outcomes = Effect.forEach(["299 seconds", "5 minutes"], worksAfter)
  expect(await Effect.runPromise(Effect.provide(outcomes, TestClock.layer()))).toEqual([true, false])
})

test("the page and its files need no token, carry the policy, and bring no Effect", async () => {
  const html = await (await daemon.request("/", undefined, stranger)).text()
  const files = [...html.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path)
  expect(files.map((path) => /^\/assets\/.*\.(\w+)$/.exec(path)[1])).toContainValues(["css", "js", "svg"])
  for (const path of ["/", ...files]) {
    const response = await daemon.request(path, undefined, stranger)
    expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/)
    expect(await response.text()).not.toContain("~effect/")
    expect((await daemon.request(path, undefined, { host: "example.test" })).status).toBe(403)
  }
  expect((await daemon.request("/assets/main.tsx", undefined, stranger)).status).toBe(404)
})
