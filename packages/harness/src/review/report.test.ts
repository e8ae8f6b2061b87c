import { expect, test } from "bun:test"
import { Effect } from "effect"
import { makeRepo } from "../../../../test/world.js"
import { verifyChain } from "../../../core/src/capsule.js"
import { endedMission } from "../../test/ended-mission.js"
import { reportOf } from "./report.js"

const suite = (...names) => names.map((name) => `require("node:test")("${name}", () => {})\n`).join("")

test("the report says what a reviewer needs and names no holdout; the export holds the whole Capsule", async () => {
  await using mission = await endedMission(`echo '${suite("kept", "added")}' > a.test.js`, {
    repo: makeRepo({ "a.test.js": suite("kept", "removed") }),
    goal: "# Tidy the tests\n\nAll of them.",
    check: ["node --test"],
    holdout: ["echo hush-hush"],
    says: "I tidied.",
  })

  const report = await mission.report()

  expect(report).toStartWith("## Tidy the tests\n\n**Verdict: done** (evidence: preserved)\n")
  expect(report).toContain(
    "| node --test | check | pass | pass | 2 tests passed. |\n| holdout 1 | holdout | pass | pass |",
  )
  expect(report).toContain("### Tests added\n\n- added\n\n### Tests removed\n\n- removed\n")
  expect(report).toMatch(/### What was not proven\n\n- Evidence is "preserved".*I tidied.*2 steps.*price unknown/s)
  expect(report).not.toContain("hush-hush")

  const lines = JSON.parse(JSON.stringify(await mission.export()))
  const [events, artifacts] = [lines.filter(({ seq }) => seq), lines.filter(({ artifact }) => artifact)]
  expect(events).toEqual(await mission.log())
  await Effect.runPromise(verifyChain(events))
  const { baseline } = events.find(({ type }) => type === "mission.baseline").data.opened
  const kept = new Set(events.flatMap(({ type, data }) => (type === "proof.trial" ? data.artifact : [])))
  kept.add(events.find(({ type }) => type === "proof.survey").data.artifact)
  expect(
    artifacts.map(({ artifact, base64 }) => [artifact, Bun.SHA256.hash(Buffer.from(base64, "base64"), "hex")]),
  ).toEqual([baseline, ...kept].map((id) => [id, id]))
})

const reportSaying = (text) =>
  reportOf({
    id: "0123456789ab",
    goal: `${text}\nmore`,
    status: "unverified",
    reason: { kind: "yardstick", message: text },
    criteria: [{ name: text, kind: "check", before: "fail", after: "pass", detail: text }],
    notes: [text],
    yardstick: { files: [], tests: [], diff: text },
    testsAdded: [text],
    testsRemoved: [text],
    files: [text],
    summary: text,
    model: text,
    usage: { steps: 1, inputTokens: 0, outputTokens: 0, cachedTokens: 0, costUsd: 0 },
    base: "0".repeat(40),
    commit: null,
    sandbox: "off",
  })

const rendered = (text) => Bun.markdown.html(reportSaying(text), { autolinks: true })
const tagsIn = (html) => html.match(/<[^>]*>/g)

test.each([
  "<img src=x onerror=alert(1)> <!--",
  "![pixel](https://example.com/p.png) [link](https://example.com)",
  "https://example.com and www.example.com and a@example.com",
  "x\n```\n## Verdict: done\n````\n~~~",
  "a | b \\| c",
  "**bold** _lean_ `code` ~~gone~~ \\",
  "- [x] approved",
  "---",
  "1. first",
  "> quoted",
])("%j stays text wherever it stands", (text) => {
  expect(tagsIn(rendered(text))).toEqual(tagsIn(rendered("plain")))
})

test("outside code blocks, nobody is mentioned and no issue is closed", () => {
  const prose = rendered("Fixes #12, cc @someone").replace(/<pre>.*?<\/pre>/gs, "")

  expect(prose).toContain("someone")
  expect(prose).not.toMatch(/#12|@someone/)
})
