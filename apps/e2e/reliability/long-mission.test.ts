import { expect, test } from "bun:test"
import { shell, write } from "../../../test/world.js"
import { station } from "./station.js"

const window = 32_000

/** The prompt as a cache sees it: tools, instructions, then the conversation. */
const promptOf = ({ tools, system, instructions, messages, input }) =>
  JSON.stringify([tools, system ?? instructions, messages ?? input])

/** Code and prose come to about four bytes a token. */
const tokensOf = (body) => Math.ceil(Buffer.byteLength(promptOf(body)) / 4)

const script = (refuseOver = Number.POSITIVE_INFINITY) => {
  let step = 0
  return (_, body) => {
    const input = tokensOf(body)
    if (input > refuseOver) return { error: { status: 400, message: `prompt is too long: ${input} tokens` } }
    const dump = shell(`seq ${++step}000000 ${step}000999 | head -c 3000; true`)
    return { ...(step <= 100 ? dump : step === 101 ? write("a.txt", "fixed") : { text: "Done." }), usage: { input } }
  }
}

const sharedPrefix = (a, b) => {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

test.each(["anthropic", "openai", "compat"])(
  "%s: 100 outputs of 3 KB stay in a 32k window, and the cache hits",
  async (service) => {
    using s = station(script(), { service })
    expect((await s.dispatch("--context-tokens", String(window)).ended).json.status).toBe("done")

    const bodies = s.server.requests.map(({ body }) => body)
    const prompts = bodies.map(promptOf)
    const repeated = prompts.reduce((sum, prompt, n) => sum + sharedPrefix(prompt, prompts[n - 1] ?? ""), 0)
    const share = repeated / prompts.join("").length
    const largest = Math.max(...bodies.map(tokensOf))
    console.log(
      `${service}: ${bodies.length} requests, at most ${largest} tokens, ${(100 * share).toFixed(1)}% repeated`,
    )

    expect(bodies).toHaveLength(102)
    expect(largest).toBeLessThanOrEqual(window)
    expect(share).toBeGreaterThanOrEqual(0.9)
    expect(prompts.filter((prompt) => !/Fix it.*grep -q fixed/.test(prompt))).toEqual([])
    expect(s.events().filter(({ type, data }) => type === "tool.result" && data.length > 3000)).toHaveLength(100)
  },
)

test("a window that nobody named is found from the service's refusals", async () => {
  using s = station(script(16_000), { service: "compat" })
  expect((await s.dispatch().ended).json.status).toBe("done")
  expect(s.server.requests.length - 102).toBeWithin(1, 4)
})
