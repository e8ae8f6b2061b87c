import { expect, test } from "bun:test"
import { makeRepo, openMissions, write } from "../../../../test/world.js"
import { fixed, runOn, sums, testFile } from "../../test/sums.js"

const green = sums({ "add.js": fixed })
const refactor = [write("add.js", "exports.add = (a, b) => b + a\n")]
const twice = "exports.twice = (n) => 2 * n\n"
const doubles = { doubles: "lib.twice(2) === 4" }

test("a refactoring is done when no more than `preserved` is required", async () => {
  const { ends, said } = await runOn(green, refactor, { require: "preserved" })
  expect(ends).toBe("done/preserved")
  expect(said).toContain("only that it broke nothing")
})

test("no change preserves nothing", async () => {
  const { ends, evidence, commit } = await runOn(green, [], { check: "true", require: "preserved" })
  expect([ends, evidence, commit]).toEqual(["unverified/evidence", "none", null])
})

test("a refactoring that changed nothing is not asked for a failing test", async () => {
  await using missions = openMissions()
  await missions.dispatch({ repo: makeRepo(green), check: "true", require: "preserved", sandbox: "off" })
  expect(missions.heard("user").at(-1)).toEndWith("Make the change.")
})

test("a new test that fails on the base's source is `tested`, which is less than `checked`", async () => {
  const work = [write("add.js", fixed + twice), write("test/twice.test.js", testFile(doubles))]
  const { ends, evidence, said, testsAdded } = await runOn(green, work, { check: "node --test", require: "checked" })
  expect([ends, evidence, testsAdded]).toEqual(["unverified/evidence", "tested", ["doubles"]])
  expect(said).toContain('requires "checked"')
  expect(said).not.toContain("merely")
})

test("a base with no tests gives `tested` at most, and it is said when they merely failed to load", async () => {
  const work = [write("twice.js", twice), write("twice.test.js", testFile(doubles, "./twice.js"))]
  const { ends, said } = await runOn(green, work, { check: "node --test twice.test.js" })
  expect(ends).toBe("done/tested")
  expect(said).toContain("merely failed to compile or load")
  expect(said).toContain("failed before any test had run")
})

test("a case added to the script that the check runs is the agent's test", async () => {
  const repo = sums({ "check.sh": "test -f add.js\n" })
  const work = [write("twice.js", twice), write("check.sh", "test -f add.js && test -f twice.js\n")]
  const { ends, said } = await runOn(repo, work, { check: "sh check.sh" })
  expect(ends).toBe("done/tested")
  expect(said).toContain("output names no tests")
})

test("a program that the check runs and the base lacks is the work itself", async () => {
  const { ends, said } = await runOn(green, [write("hello.sh", "echo hello")], { check: "sh hello.sh | grep hello" })
  expect(ends).toBe("done/checked")
  expect(said).toContain("hello.sh, which the work adds")
})
