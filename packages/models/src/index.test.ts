import { expect, test } from "bun:test"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { serveModel, services } from "../test/serve-model.js"

const run = async (program: string, env: Record<string, string>): Promise<string> => {
  const home = mkdtempSync(join(tmpdir(), "theseus-models-"))
  try {
    const child = Bun.spawn([process.execPath, "--no-env-file", "-e", program], {
      cwd: import.meta.dir,
      env: { HOME: home, THESEUS_HOME: home, ...env },
      stderr: "inherit",
    })
    const [output] = await Promise.all([child.stdout.text(), child.exited])
    return output.trim()
  } finally {
    rmSync(home, { recursive: true })
  }
}

test("importing the package loads no SDK and no price table", async () => {
  const program = `
    const heavy = () => Object.keys(require.cache).some((path) => /node_modules.(openai|@anthropic-ai|@pydantic)/.test(path))
    await import("./index.ts")
    const before = heavy()
    await import("@pydantic/genai-prices")
    console.log(before, heavy())`
  expect(await run(program, {})).toBe("false true")
})

test("the SDKs' own variables reach no server, and nothing keeps the process alive", async () => {
  const servers = services.map((service) =>
    serveModel(service, (_turn, _body, earlier) =>
      earlier ? { text: "Hi" } : { error: { status: 500, message: "Oops" } },
    ),
  )
  const program = `
    import { caller } from "../test/ask.ts"
    for (const server of ${JSON.stringify(servers)}) console.log((await caller(server).reply()).text)`
  const output = await run(program, {
    ANTHROPIC_AUTH_TOKEN: "stray",
    ANTHROPIC_CUSTOM_HEADERS: "x-api-key: stray",
    OPENAI_API_KEY: "stray",
    OPENAI_ADMIN_KEY: "stray",
    OPENAI_ORG_ID: "stray",
    OPENAI_CUSTOM_HEADERS: "authorization: stray\nx-gateway: stray",
  }).finally(() => {
    for (const server of servers) server.stop()
  })
  expect(output).toBe("Hi\nHi\nHi")
  expect(
    servers.flatMap(({ requests }) => requests.flatMap(({ headers }) => [...headers.values()])).join(),
  ).not.toContain("stray")
})
