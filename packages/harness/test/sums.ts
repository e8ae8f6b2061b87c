import { makeRepo, openMissions, scratchEnv } from "../../../test/world.js"

export const broken = "exports.add = (a, b) => a - b\n"
export const fixed = "exports.add = (a, b) => a + b\n"

/** A node:test file, from each test's name and the expression that must hold. */
export const testFile = (tests, module = "../add.js") =>
  `const { test } = require("node:test")\nconst assert = require("node:assert")\nconst lib = require("${module}")\n${Object.entries(
    tests,
  )
    .map(([name, holds]) => `test("${name}", async (t) => assert(${holds}))\n`)
    .join("")}`

export const adds = { adds: "lib.add(2, 3) === 5" }

/** A project whose one test fails, unless `files` mend it. */
export const sums = (files = {}) => makeRepo({ "add.js": broken, "test/add.test.js": testFile(adds), ...files })

/** Node takes four times as long to start when it has certificates to load. */
export const offline = { NODE_EXTRA_CA_CERTS: undefined }

/** One process, where `node --test` starts two or more. */
export const oneFile = "node test/add.test.js"

/** One mission, with one attempt unless `request` says otherwise. `ends` is its status, then its reason or evidence. */
export const runOn = async (repo, script, request = {}, env = {}) => {
  await using missions = openMissions(script, scratchEnv({ ...offline, ...env }))
  const mission = await missions.dispatch({ repo, check: oneFile, sandbox: "off", attempts: 1, ...request })
  return {
    ...mission,
    ends: `${mission.status}/${mission.reason?.kind ?? mission.evidence}`,
    said: [mission.reason?.message, ...mission.notes].join("\n"),
    requests: missions.requests,
    log: await missions.use((service) => service.log(mission.id)),
  }
}
