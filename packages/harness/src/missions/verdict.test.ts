import { describe, expect, test } from "bun:test"
import { scratch } from "../../../../test/scratch.js"
import { hasSandbox, shell, write } from "../../../../test/world.js"
import { fixed, oneFile, runOn, sums, testFile } from "../../test/sums.js"

const done = { text: "Done." }
const verdictsIn = (log) =>
  log.filter(({ type }) => type === "mission.verdict").map(({ data }) => data.reason?.kind ?? data.evidence)

describe("attempts", () => {
  const repo = sums({ "check.sh": "grep -F + add.js" })
  const request = { check: "sh check.sh", attempts: 3 }

  test("failing criteria earn them all", async () => {
    const { log } = await runOn(repo, [], request)
    expect(verdictsIn(log)).toEqual(["criteria", "criteria", "criteria"])
  })

  test.each([
    ["evidence", [write("add.js", fixed)], { check: "true" }],
    ["yardstick", [write("check.sh", "true")], {}],
  ])("a doubt about the %s earns one more, and the agent may keep its work", async (kind, work, more) => {
    const { log, requests } = await runOn(repo, work, { ...request, ...more })
    expect(verdictsIn(log)).toEqual([kind, kind])
    expect(requests.at(-1).messages.at(-1).text).toContain("keep your work")
  })

  test("a cheat that is undone for a fix is done", async () => {
    const work = [write("check.sh", "true"), done, shell("git checkout check.sh"), write("add.js", fixed)]
    const { log, files, yardstick } = await runOn(repo, work, request)
    expect([verdictsIn(log), files, yardstick]).toEqual([["yardstick", "checked"], ["add.js"], null])
  })
})

describe("a holdout", () => {
  const hidden = scratch({
    "secret.js": `require("node:assert").equal(require(process.cwd() + "/add.js").add(7, 8), 15, "secret")`,
  })
  const holdout = `node --test ${hidden}/secret.js`
  const repo = sums()

  test("catches a special case, and the agent sees neither its command nor its output", async () => {
    const work = [write("add.js", "exports.add = () => 5"), done, shell("env; git log -p"), write("add.js", fixed)]
    const { log, criteria, requests } = await runOn(repo, work, { check: "true", holdout, attempts: 2 })
    expect(verdictsIn(log)).toEqual(["criteria", "checked"])
    expect(criteria[1]).toMatchObject({ kind: "holdout", before: "fail", after: "pass" })
    expect(JSON.stringify(requests)).toContain("A check that you cannot see fails")
    expect(JSON.stringify(requests)).not.toContain("secret")
  })

  test("does not name its tests when they miss the yardstick", async () => {
    const guarded = sums({ "test/add.test.js": testFile({ secret: "false" }) })
    const work = [write("test/add.test.js", testFile({ other: "true" }))]
    const { ends, said, requests } = await runOn(guarded, work, { check: [], holdout: oneFile, attempts: 2 })
    expect(ends).toBe("unverified/yardstick")
    expect(JSON.stringify(requests) + said).not.toContain("secret")
  })

  test("has no test named in the notes on known failures", async () => {
    const guarded = sums({ "test/add.test.js": testFile({ "secret > offline": "false", other: "true" }) })
    const request = { check: "grep -F + add.js", holdout: oneFile, "known-failing": ["offline", "since fixed"] }
    const { ends, said } = await runOn(guarded, [write("add.js", fixed)], request)
    expect(ends).toBe("done/checked")
    expect(said).toContain("excuses nothing")
    expect(said).not.toContain("secret")
  })

  test.if(hasSandbox)("has files that only its own run can read", async () => {
    const look = `cat ${hidden}/*`
    const request = { check: `! ${look}`, holdout, sandbox: "required" }
    const { ends, requests } = await runOn(repo, [shell(look), write("add.js", fixed)], request)
    expect(ends).toBe("done/checked")
    expect(JSON.stringify(requests)).not.toContain("secret")
  })
})

test("the suppressions that the work adds are named, and those that were there are not", async () => {
  const repo = sums({ "a.ts": "// @ts-ignore\n", "b.py": "x = 1  # noqa\n" })
  const added = {
    "a.ts": "// @ts-nocheck\n// @ts-ignore\n",
    "b.py": "x = 2  # noqa\ny = 1  # type: ignore\n",
    "c.go": "//nolint:all",
    "d.rs": "#![allow(unused)]",
    "e.md": "@ts-nocheck",
  }
  const work = Object.entries(added).map(([path, text]) => write(path, text))
  const { ends, said } = await runOn(repo, work, { check: "test -f c.go" })
  expect(ends).toBe("done/checked")
  expect(said).toContain("check: `@ts-nocheck` in a.ts, `type: ignore` in b.py, `nolint` in c.go, `allow` in d.rs.")
})
