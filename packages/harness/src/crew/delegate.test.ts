import { expect, test } from "bun:test"
import { call, git, makeRepo, openMissions, write } from "../../../../test/world.js"

const role = (front, prompt) => `---\n${front}\n---\n${prompt}\n`
const repoWith = (roles) =>
  makeRepo({
    "a.txt": "broken\n",
    ...Object.fromEntries(Object.entries(roles).map(([name, text]) => [`.theseus/crew/${name}.md`, text])),
  })
const names = (request) => request.tools.map(({ name }) => name)
const check = "grep -q fixed a.txt"

/** Plays a list of replies for each dispatch, found by the start of its task. The worker's is under "#". */
const crew = (scripts) => async (turn, request) => {
  const [, script] = Object.entries(scripts).find(([task]) => request.messages[0].text.startsWith(task))
  const step = script[turn] ?? { text: "Done." }
  return typeof step === "function" ? step(request) : step
}

test("readonly delegates run at once, each with a fresh context, on the mission's own log and budget", async () => {
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()]
  const meet = (own, other, text) => () => {
    own.resolve()
    return other.promise.then(() => ({ text }))
  }
  const ask = (task) => ({ name: "explorer", input: { task } })
  await using missions = openMissions(
    crew({
      "#": [{ calls: [ask("Where?"), ask("Why?")] }, write("a.txt", "fixed\n")],
      "Where?": [meet(first, second, "In a.txt.")],
      "Why?": [meet(second, first, "A typo.")],
    }),
  )
  const mission = await missions.dispatch({ repo: repoWith({}), check })
  expect(mission).toMatchObject({ status: "done", usage: { steps: 5 } })
  expect(missions.heard("tool").slice(0, 2)).toEqual(["In a.txt.", "A typo."])
  expect(missions.requests[1].messages).toHaveLength(1)
  expect(names(missions.requests[1])).toEqual(["read_file", "glob", "grep"])
})

test("a delegate has no tool that its parent lacks, and none to delegate to at the third level", async () => {
  const repo = repoWith({
    lead: `\uFEFF${role("tools: read_file, helper, lead", "Lead.").replaceAll("\n", "\r\n")}`,
    helper: role("description: Helps.\ntools: [read_file, shell, lead]", "Help."),
  })
  await using missions = openMissions(
    crew({ "#": [call("lead", { task: "Lead it" })], "Lead it": [call("helper", { task: "Help" })], Help: [] }),
  )
  await missions.dispatch({ repo, check, attempts: 1 })
  expect(missions.requests.slice(1, 3).map(names)).toEqual([["read_file", "helper", "lead"], ["read_file"]])
})

test("a delegate's write waits for approval like any other, and one that gives up fails only its call", async () => {
  const repo = repoWith({ fixer: role("tools: [write_file, give_up]", "Fix.") })
  await using missions = openMissions(
    crew({
      "#": [call("fixer", { task: "Fix a.txt" })],
      "Fix a.txt": [write("a.txt", "fixed\n"), call("give_up", { reason: "No more." })],
    }),
  )
  const { id, reason } = await missions.dispatch({ repo, check, "ask-before": ["fs.write"] })
  expect(reason).toMatchObject({ kind: "approval", message: expect.stringContaining("write_file") })
  await missions.use((service) => service.send(id, { type: "approve" }))
  const mission = await missions.use((service) => service.run(id))
  expect(mission.status).toBe("done")
  expect(git(repo, "show", `${mission.branch}:a.txt`)).toBe("fixed")
  expect(missions.heard("tool")).toEqual(["fixer did not finish: No more."])
})

test("a delegate that uses up the budget ends the mission", async () => {
  const looks = ["a", "b", "c"].map((pattern) => call("glob", { pattern }))
  await using missions = openMissions(crew({ "#": [call("explorer", { task: "Look" })], Look: looks }))
  const mission = await missions.dispatch({ repo: repoWith({}), check, "max-steps": 3 })
  expect(mission).toMatchObject({ status: "failed", reason: { kind: "budget" }, usage: { steps: 3 } })
})

test("a role that would be lost, to a twin or in a subfolder, is refused", async () => {
  await using missions = openMissions()
  const twins = repoWith({ a: role("name: same", "P"), b: role("name: same", "P") })
  await expect(missions.dispatch({ repo: twins, check })).rejects.toThrow('b.md: the name "same" is also')
  const nested = repoWith({ "more/a": role("tools: []", "P") })
  await expect(missions.dispatch({ repo: nested, check })).rejects.toThrow("more/a.md would not be read")
})

test.each([
  ["r", role("tools: [Bash]", "P"), 'tools has "Bash"'],
  ["r", role("tool: shell", "P"), '"tool" is not a key'],
  ["r", role("tools: {a: 1}", "P"), "tools must be a list"],
  ["r", role("tools: [shell]", ""), "the prompt is missing"],
  ["r", role("tools: [mcp__files__read]", "P"), 'tools has "mcp__files__read"'],
  ["r", "Only a prompt.", "it must start with front matter"],
  ["shell", role("tools: []", "P"), 'the name "shell" is a built-in'],
  ["my role", role("tools: []", "P"), 'the name "my role" must be'],
])("the role %s, %j, is refused before there is a mission", async (name, text, problem) => {
  await using missions = openMissions()
  const refused = missions.dispatch({ repo: repoWith({ [name]: text }), check })
  await expect(refused).rejects.toThrow(`.theseus/crew/${name}.md: ${problem}`)
  expect(await missions.use((service) => service.list())).toEqual([])
})

test("a role may leave out every key", async () => {
  await using missions = openMissions(crew({ "#": [call("plain", { task: "Look." })], "Look.": [{ text: "Seen." }] }))
  await missions.dispatch({ repo: repoWith({ plain: "---\n---\nYou look around.\n" }), check, attempts: 1 })
  expect(missions.heard("tool")).toEqual(["Seen."])
})
