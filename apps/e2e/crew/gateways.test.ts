import { expect, test } from "bun:test"
import { serveModel } from "../../../packages/models/test/serve-model.js"
import { writeFiles } from "../../../test/scratch.js"
import { cli, makeRepo, scratchEnv, shell, write } from "../../../test/world.js"

const fix = write("a.txt", "fixed\n")
const userOf = (server, config = "", more = {}) => {
  const env = scratchEnv({ ...server.env, ...more })
  writeFiles(env.THESEUS_HOME, { "config.yaml": config || "parallel: 1\n" })
  const run = async (...args) => (await cli([...args, "--json"], env)).json
  return {
    run,
    dispatch: (...flags) =>
      run(
        "dispatch",
        "Fix it",
        "--repo",
        makeRepo({ "a.txt": "" }),
        "--check",
        "grep -q fixed a.txt",
        "--sandbox",
        "off",
        ...flags,
      ),
    doctor: async (...flags) => (await run("doctor", ...flags)).checks.find(({ name }) => name === "model"),
  }
}

test.each(["anthropic", "openai"])("--max-cost holds for the default model of %s", async (service) => {
  using server = serveModel(service, (turn) => ({ ...shell(`echo ${turn}`), usage: { input: 100_000 } }))
  const { reason, usage } = await userOf(server).dispatch("--max-cost", "0.5")
  expect(reason.kind).toBe("budget")
  expect(usage.costUsd).toBeWithin(0.5, 0.5 + usage.costUsd / usage.steps + 1e-9)
})

test("an account with no credit waits for a person, and then goes on", async () => {
  using server = serveModel("anthropic", (turn, _, earlier) =>
    earlier === 0 ? { error: { status: 402, message: "Pay up" } } : turn === 0 ? fix : { text: "Done." },
  )
  const user = userOf(server)
  const { id, status, reason, resumesAt } = await user.dispatch()
  expect([status, reason.message, resumesAt ?? null]).toEqual(["waiting", expect.stringContaining("Add credit"), null])
  expect((await user.run("resume", id)).status).toBe("done")
})

test("headers go to their own address alone, and a model on loopback gets no proxy", async () => {
  const proxied = []
  const fetch = (request) => new Response(`${proxied.push(request.url)}`, { status: 502 })
  using proxy = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch })
  using server = serveModel("anthropic", (turn) => (turn === 0 ? fix : { text: "Done." }))
  const config = `model-headers:\n  ${server.url}:\n    X-Team: 7\n    X-Pass: \${PASS}\n  ${server.url}/other:\n    X-Other: \${UNSET}\n`
  const env = { PASS: "sesame", HTTP_PROXY: proxy.url.href, http_proxy: proxy.url.href, NO_PROXY: "", no_proxy: "" }
  expect((await userOf(server, config, env).dispatch()).status).toBe("done")
  const sent = ["x-team", "x-pass", "x-other"].map((name) => server.requests[0].headers.get(name))
  expect([sent, proxied]).toEqual([["7", "sesame", null], []])
})

test.each([
  [{ calls: [{ name: "echo", input: { word: "ready" } }] }, "ok", "It answers."],
  [{ text: "ready" }, "warn", "may lack tools"],
  [
    { calls: [{ name: "echo", arguments: '{"word"' }], usage: { input: 0 } },
    "warn",
    "garbled. Its server counts no tokens",
  ],
  [{ error: { status: 503, message: "No upstream" } }, "fail", "No upstream"],
  [
    { response: new Response("<p>Log in", { headers: { "content-type": "text/html" } }) },
    "fail",
    "not an event stream",
  ],
])("doctor calls the model once, and says of %j: %s", async (step, status, words) => {
  using server = serveModel("anthropic", () => step)
  const user = userOf(server)
  expect(await user.doctor()).toMatchObject({ status, detail: expect.stringContaining(words) })
  expect([(await user.doctor("--offline")).status, server.requests.length]).toEqual(["ok", 1])
})

test("a header's variable reaches neither the shell nor the model, whatever it is called", async () => {
  const pass = "open-sesame-123"
  using server = serveModel(
    "anthropic",
    (turn) => [shell("echo [$ACME]; echo open-sesame-$((120 + 3))"), fix][turn] ?? { text: "Done." },
  )
  await userOf(server, `model-headers:\n  ${server.url}:\n    X-Acme: \${ACME}\n`, { ACME: pass }).dispatch()
  const { headers, body } = server.requests.at(-1)
  expect([headers.get("x-acme"), JSON.stringify(body)]).toEqual([pass, expect.stringContaining("[]\\n[secret]")])
})
