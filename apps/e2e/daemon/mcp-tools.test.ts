import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, makeRepo, scratchEnv, write } from "../../../test/world.js"
import { fix, openDaemon, task } from "../../daemon/test/daemon.js"

test("a host answers, continues and applies, and can neither approve nor take unproven work", async () => {
  const script = [call("ask_user", { question: "Which?" }), write("b.txt", "b"), { text: "Done!" }, fix]
  await using daemon = await openDaemon(script)
  const request = task({ attempts: 1, ask_before: ["fs.write"] })
  const { id, next } = await daemon.tool("dispatch", request)
  const approveAndWait = async () => {
    expect((await daemon.tool("wait", { id })).next).toContain(`theseus approve ${id}`)
    await daemon.api(`/${id}/commands`, { type: "approve" })
    return daemon.tool("wait", { id })
  }
  expect(next).toContain("Call `wait`")
  expect((await daemon.tool("wait", { id })).next).toContain("action answer")
  expect((await daemon.tool("control", { id, action: "answer" })).refused).toContain("answer needs `text`")
  expect((await daemon.tool("control", { id, action: "approve" })).refused).toContain('["action"]')
  await daemon.tool("control", { id, action: "answer", text: "That." })

  expect(await approveAndWait()).toMatchObject({ status: "failed", next: expect.stringContaining("NOT done") })
  expect((await daemon.tool("apply", { id })).refused).toContain("Only the user can")
  expect((await daemon.tool("apply", { id, force: true })).refused).toContain('has no "force"')

  await daemon.tool("control", { id, action: "continue", text: "Edit a.txt." })
  expect((await approveAndWait()).status).toBe("done")
  expect((await daemon.tool("apply", { id })).applied).toBe(true)
  expect(readFileSync(join(request.repo, "a.txt"), "utf8")).toBe("fixed\n")

  const [{ uri }] = (await daemon.rpc("resources/list", {})).resources
  expect((await daemon.rpc("resources/read", { uri })).contents[0].text).toContain("Fix it")
})

test("a host can add to what the user and the repository set, and cannot widen it", async () => {
  const config = "max-steps: 10\nrequire: tested\nask-before: shell.exec"
  await using daemon = await openDaemon([call("shell", { command: "true" })], { config })
  const repo = makeRepo({ ".theseus/config.yaml": "check: test -f a\nprotect: a" })
  const dispatch = (more) => daemon.tool("dispatch", { goal: "Go", repo, ...more })
  const secret = join(scratch({ secret: "" }), "secret")

  for (const [more, cause] of [
    [{ setup: "true" }, 'no "setup"'],
    [{ copy: [".env"] }, 'no "copy"'],
    [{ network: true }, 'no "network"'],
    [{ sandbox: "off" }, 'no "sandbox"'],
    [{ file: secret }, 'no "file"'],
    [{ max_steps: 11 }, "at most 10"],
    [{ timeout: "2h" }, "at most 3600s"],
    [{ attempts: 4 }, "at most 3"],
    [{ require: "none" }, "at least tested"],
    [{ allow_edit: ["**"] }, "would weaken"],
    [{ known_failing: ["b"] }, "would weaken"],
    [{ holdout: [`cat ${secret}`] }, "outside the repository"],
    [{ repo: "." }, "absolute path"],
  ])
    expect((await dispatch(more)).refused).toContain(cause)
  expect((await daemon.tool("list")).missions).toEqual([])

  const { id, criteria } = await dispatch({ check: ["true"], max_steps: 5, ask_before: [] })
  expect(criteria.map(({ name }) => name)).toEqual(["test -f a", "true"])
  expect((await daemon.tool("wait", { id })).reason.kind).toBe("approval")
})

test("however large a mission is, each result fits a host, and the pages add up to the whole", async () => {
  const content = `${'"quoted" \\ 😀\n'.repeat(4000)}${"😀".repeat(20_000)}\n`
  const files = Array.from({ length: 40 }, (_, n) => write(`${"long/".repeat(40)}${n}`, "x".repeat(900)).calls).flat()
  await using daemon = await openDaemon([
    { calls: [...write("big", content).calls, ...files] },
    { text: "y".repeat(90_000) },
  ])
  const request = task({ goal: "g".repeat(90_000), attempts: 1 })
  const { id } = await daemon.tool("dispatch", request)
  expect(await daemon.tool("wait", { id })).toMatchObject({ id, status: "failed" })

  const pages = async (name, cursor, input) => {
    const page = await daemon.tool(name, input)
    const next = page[`next_${cursor}`]
    return next === null ? [page] : [page, ...(await pages(name, cursor, { ...input, [cursor]: next }))]
  }
  const patch = await pages("diff", "offset", { id })
  expect(patch.every(({ diff }) => diff.isWellFormed())).toBe(true)
  expect(patch.map(({ diff }) => diff).join("")).toBe((await daemon.api(`/${id}/diff`)).diff)
  const seqs = ({ events }) => events.map(({ seq }) => seq)
  expect((await pages("log", "after", { id })).flatMap(seqs)).toEqual(seqs(await daemon.api(`/${id}/log`)))

  const [elsewhere, again] = [await daemon.api("", task()), await daemon.api("", request)]
  const listed = async (input) =>
    (await pages("list", "before", input)).flatMap(({ missions }) => missions.map(({ id }) => id))
  expect(await listed({ limit: 1 })).toEqual([again.id, elsewhere.id, id])
  expect(await listed({ limit: 1, repo: request.repo })).toEqual([again.id, id])
})

test("a host learns only whether a holdout passed, and cannot ask for no evidence", async () => {
  await using daemon = await openDaemon([fix], { config: 'holdout: "echo SECRET; false"' })
  expect((await daemon.tool("dispatch", task({ require: "none" }))).refused).toContain("at least preserved")
  const { id } = await daemon.tool("dispatch", task({ attempts: 1 }))
  const mission = await daemon.tool("wait", { id })
  expect(mission.criteria[1]).toMatchObject({ name: "holdout 1", after: "fail" })
  const report = await daemon.rpc("resources/read", { uri: `theseus://missions/${id}/report` })
  const rest = [await daemon.tool("list"), await daemon.tool("log", { id }), report]
  expect(JSON.stringify([mission, ...rest])).not.toContain("SECRET")
  expect(JSON.stringify(await daemon.api(`/${id}`))).toContain("SECRET")
})

test("no reply holds a holdout or a secret, not even apply's refusal", async () => {
  const env = scratchEnv({ SERVICE_TOKEN: "tok-0f-the-user" })
  const config = 'holdout: "echo EXPECTED; test ! -e rival"'
  await using daemon = await openDaemon([fix, write("b.txt", "tok-0f-the-user")], { config, env })
  const request = task()
  const { id } = await daemon.tool("dispatch", request)
  expect((await daemon.tool("wait", { id })).status).toBe("done")
  writeFiles(request.repo, { rival: "" })

  const replies = await Promise.all(["apply", "diff", "log"].map((name) => daemon.tool(name, { id })))

  expect(replies[0].refused).toContain("`holdout 1` fails")
  expect(JSON.stringify(replies)).not.toMatch(/EXPECTED|rival|tok-0f-the-user/)
})

test("a request with 300,000 bad items gets a short error, over HTTP and MCP", async () => {
  await using daemon = await openDaemon()
  for (const item of [1, ""]) {
    const request = task({ check: Array(300_000).fill(item) })
    for (const said of [
      (await daemon.api("", request)).error.message,
      (await daemon.tool("dispatch", request)).refused,
    ])
      expect(said).toMatch(/^(?=.*check).{20,2000}$/s)
  }
})

test("work that exists is proven over MCP and over HTTP, with no model, and a host can widen nothing", async () => {
  await using daemon = await openDaemon(null)
  const { repo, check } = task()
  writeFiles(repo, { "a.txt": "fixed\n" })

  expect(await daemon.tool("prove", { repo, check })).toMatchObject({
    status: "done",
    next: expect.stringContaining("proven"),
  })
  expect((await daemon.tool("prove", { repo, setup: "true" })).refused).toContain('no "setup"')
  const { id, http } = await daemon.api("/prove", { repo, check, base: "main" })
  expect([http, (await daemon.api(`/${id}/wait`)).status]).toEqual([202, "done"])
})
