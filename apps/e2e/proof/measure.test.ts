import { expect, test } from "bun:test"
import { runOn } from "../../../packages/harness/test/sums.js"
import { makeRepo, write } from "../../../test/world.js"

const repo = makeRepo({ "a.txt": "TODO\nTODO\nTODO\nTODO\n", "count.sh": "grep -c TODO a.txt\n" })
const fewer = write("a.txt", "TODO\n")

test.each([
  [
    "a bound that was missed is met",
    "sh count.sh <= 0",
    [write("a.txt", "")],
    "done/checked",
    "0 on the work, and 4 on the base",
  ],
  ["a ratio is met", "sh count.sh <= 0.25x", [fewer], "done/checked", "1 on the work"],
  ["a bound is still missed", "sh count.sh >= 5", [fewer], "failed/criteria", "1 on the work"],
  ["a bound was met already", "sh count.sh <= 9", [fewer], "unverified/evidence", "--require preserved"],
  [
    "the work edits the script",
    "sh count.sh <= 1",
    [write("count.sh", "echo 0\n")],
    "unverified/yardstick",
    "changes to count.sh",
  ],
  [
    "the unit changes",
    "du -h --apparent-size a.txt | cut -f1 <= 0.5x",
    [write("a.txt", "x".repeat(2048))],
    "unverified/evidence",
    "more than one unit",
  ],
  ["the base prints no number", "cat a.txt <= 1", [fewer], "failed/setup", "printed no number"],
])("where %s", async (_, measure, script, ends, says) => {
  const mission = await runOn(repo, script, { check: [], measure })
  expect(mission.ends).toBe(ends)
  expect([mission.said, ...mission.criteria.map(({ detail }) => detail)].join("\n")).toContain(says)
})

test("figures on both sides of the bound are unverified", async () => {
  const tally = `${repo}/.git/tally`
  const measure = `echo >> ${tally}; echo $(( $(wc -l < ${tally}) % 3 )) <= 1`
  const { ends, said } = await runOn(repo, [fewer], { check: [], measure })
  expect(ends).toBe("unverified/evidence")
  expect(said).toMatch(/cannot be told: \d \(0 to 2\) on the work.*16 runs/)
})

test.each(["sh count.sh", "sh count.sh < 3", "<= 3", "sh count.sh <= 80%"])("%j is refused", (measure) =>
  expect(runOn(repo, [], { measure })).rejects.toThrow('"COMMAND <= N"'),
)
