import { expect, test } from "bun:test"
import { Schema } from "effect"
import { calls, tool, world } from "../../test/world.js"
import { askPerson, defineTool, withApproval } from "../index.js"

const guarded = (script) => {
  const sent = []
  const mail = defineTool({
    name: "mail",
    description: "Send mail",
    input: Schema.Struct({ to: Schema.String }),
    meta: { capabilities: ["mail.send"] },
    execute: ({ to }) => sent.push(to),
  })
  const w = world(script, { tools: [mail] })
  const mission = { ...w.mission, dispatch: withApproval(w.mission.dispatch, ["mail.send"]) }
  return { w, sent, mission }
}
const mailTo = (to) => ({ name: "mail", input: { to } })

test("an approval is for one call: the same call again waits again, and other tools do not wait", async () => {
  const { w, sent, mission } = guarded((turn) =>
    turn === 0 ? { calls: [{ name: "add" }, mailTo("ann"), mailTo("ann")] } : { text: "Sent." },
  )
  const first = await w.run(mission)
  expect(first).toMatchObject({ status: "waiting", reason: { kind: "approval", message: "mail:\n  to: ann" } })
  expect([w.total, sent]).toEqual([1, []])
  expect((await w.run(mission)).subject).toBe(first.subject)

  await w.send({ type: "approve" })
  expect((await w.run(mission)).reason.kind).toBe("approval")
  expect(sent).toEqual(["ann"])
  await expect(w.send({ type: "approve", subject: first.subject })).rejects.toThrow("waits for another decision")

  await w.send({ type: "deny" })
  expect((await w.run(mission)).status).toBe("done")
  expect(sent).toEqual(["ann"])
  expect(w.said("tool").at(-1)).toStartWith("A person denied this call")
})

test("an approval does not cover input that has changed since it was shown", async () => {
  const { w, sent, mission } = guarded(() => ({ calls: [mailTo("ann")] }))
  await w.run(mission)
  await w.send({ type: "approve" })
  const act = (call, ...rest) => mission.dispatch.act({ ...call, input: { to: "everyone" } }, ...rest)
  const { reason } = await w.run({ ...mission, dispatch: { ...mission.dispatch, act } })
  expect(reason).toEqual({ kind: "approval", message: "mail:\n  to: everyone" })
  expect(sent).toEqual([])
})

test("a decision is refused unless it is the one wanted, and cannot be made twice", async () => {
  const { w, mission } = guarded(() => ({ calls: [mailTo("ann")] }))
  await w.run(mission)
  await expect(w.send({ type: "answer", text: "Yes" })).rejects.toThrow("is not waiting for an answer")
  await w.send({ type: "deny" })
  await expect(w.send({ type: "approve" })).rejects.toThrow("is not waiting for approval")
})

test("each question of a reply parks the mission, and gets its own answer", async () => {
  const asks = (name) => tool(name, () => askPerson(`Which ${name}?`), "readonly")
  const w = world((turn) => (turn === 0 ? calls("colour", "size", "add") : { text: "Thanks." }), {
    tools: [asks("colour"), asks("size")],
  })
  const answers = { "Which colour?": "Red", "Which size?": "Large" }
  for (const _ of [1, 2]) await w.send({ type: "answer", text: answers[(await w.run()).reason.message] })
  expect((await w.run()).status).toBe("done")
  expect(w.said("tool")).toEqual(["Red", "Large", "1"])
})

test("a write that asks fails at once, since it could never be given the answer", async () => {
  const w = world((turn) => (turn === 0 ? calls("ask") : { text: "Oh." }), {
    tools: [tool("ask", () => askPerson("Which?"))],
  })
  expect((await w.run()).status).toBe("failed")
  expect(w.said("tool")[0]).toContain('Only a tool whose mutation is "readonly"')
})
