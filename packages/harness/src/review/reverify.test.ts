import { expect, test } from "bun:test"
import { writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo } from "../../../../test/world.js"
import { alterLog, endedMission, loseBranch } from "../../test/ended-mission.js"

const broken = async (mission) => {
  const { holds, claims } = await mission.verify()
  const failed = claims.filter(({ holds }) => !holds).map(({ name, detail }) => `${name}: ${detail}`)
  expect(holds).toBe(failed.length === 0)
  return failed.join("\n")
}

test("runs the checks again on the commit, whatever the user's tree now holds, and sees the branch tampered with", async () => {
  const repo = writeFiles(makeRepo({ a: "0", ".gitignore": "setting\n" }), { setting: "on" })
  await using mission = await endedMission("touch b", {
    repo,
    copy: ["setting"],
    check: ["grep 0 a", "grep on setting"],
  })
  const { branch, commit } = mission

  writeFiles(repo, { a: "spoilt", setting: "off" })
  expect(await broken(mission)).toStartWith("grep on setting: ")
  writeFiles(repo, { setting: "on" })
  expect(await broken(mission)).toBe("")

  const forged = git(repo, "commit-tree", "main^{tree}", "-m", git(repo, "log", "-1", "--format=%B", commit))
  git(repo, "branch", "--force", branch, forged)
  expect(await broken(mission)).toStartWith(`commit: ${branch} has moved`)
  alterLog(mission, "mission.close", commit, forged, { rehash: true })
  expect(await broken(mission)).toBe(`commit: The tree of ${forged} was never checked.`)
  loseBranch(mission)
  expect(await broken(mission)).toBe(`commit: ${forged} is no longer in ${repo}.`)
})

test("sees an altered log, even one whose hashes were made anew", async () => {
  await using mission = await endedMission("touch b", { require: "checked" })

  alterLog(mission, "mission.close", '"unverified"', '"done"')
  expect(await broken(mission)).toContain("its hash chain breaks at event")
  alterLog(mission, "mission.close", "", "", { rehash: true })
  expect(await broken(mission)).toContain("its ending is not the one that its verdict gave")
  alterLog(mission, "mission.verdict", '"unverified"', '"done"', { rehash: true })
  expect(await broken(mission)).toContain("does not hold the verdict's hash")
})

test("with no commit it checks the base that the mission had, or says that this is gone", async () => {
  const repo = writeFiles(makeRepo({ a: "0" }), { a: "uncommitted" })
  await using mission = await endedMission("true", { repo, check: ["grep uncommitted a"] })
  writeFiles(repo, { a: "changed since" })

  expect(await broken(mission)).toBe("")
  expect(await mission.apply()).toMatchObject({ applied: false, reason: { kind: "empty" } })
  await mission.gc()
  await expect(mission.verify()).rejects.toThrow("is gone")
})
