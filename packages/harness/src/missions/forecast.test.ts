import { expect, test } from "bun:test"
import { Effect } from "effect"
import { scratch } from "../../../../test/scratch.js"
import { openMissions } from "../../../../test/world.js"
import { sums } from "../../test/sums.js"

const repo = sums({ "run.sh": "false" })
const mark = `${scratch()}/ran`

test.each([
  [{ check: "sh run.sh" }, ["fail"], "done", "checked", "The criteria run run.sh"],
  [{ check: "true" }, ["pass"], "done", "tested", "must add a test"],
  [{ check: "true", require: "checked" }, ["pass"], "unverified", "tested", "Add a --check that fails today"],
  [{ check: "node --test none.js" }, ["fail"], "done", "tested", "before any test had run"],
  [{ check: `[ -f ${mark} ] || ! touch ${mark}` }, ["flaky"], "unverified", "none", "Nothing here can show"],
  [{ holdout: "true" }, ["pass"], "unverified", "preserved", "broke nothing"],
  [{ judge: "It adds" }, [null], "done", "judged", "reviewer's opinion"],
  [{}, [], "unverified", "none", "Nothing here can show"],
  [{ holdout: `node --test ${scratch()}/typo.js` }, [], "failed", "none", "typo.js does not exist"],
  [{ check: "no-such-runner" }, [], "failed", "none", "not on PATH"],
])("a dry run of %j finds %j, and at best %s with %s", async (request, before, status, evidence, says) => {
  await using missions = openMissions()
  const [{ criteria, best, notes }, stored] = await missions.use((service) =>
    Effect.all([service.dryRun({ repo, sandbox: "off", ...request }), service.list()]),
  )
  expect([criteria.map(({ before }) => before), best.status, best.evidence]).toEqual([before, status, evidence])
  expect([best.reason?.message, ...notes].join("\n")).toContain(says)
  expect([missions.requests, stored]).toEqual([[], []])
})
