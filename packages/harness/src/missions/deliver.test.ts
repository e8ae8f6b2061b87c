import { expect, test } from "bun:test"
import { renameSync } from "node:fs"
import { writeFiles } from "../../../../test/scratch.js"
import { git, makeRepo, openMissions, write } from "../../../../test/world.js"
import { contentsOf, filesIn } from "../../test/user-repository.js"

/** A mission that has delivered `first`, and that writes `second` when it is continued. */
const delivered = async () => {
  const repo = makeRepo({ a: "0" })
  const missions = openMissions([write("first", "1"), { text: "Done." }, write("second", "2")])
  const mission = await missions.dispatch({ repo })
  return {
    ...missions,
    ...mission,
    reopen: () => missions.use((m) => m.send(mission.id, { type: "continue", text: "More." })),
    run: () => missions.use((m) => m.run(mission.id)),
  }
}

const commitOn = (repo, branch) => {
  git(repo, "switch", branch)
  git(writeFiles(repo, { mine: "3" }), "add", "mine")
  git(repo, "commit", "--message=Mine")
  git(repo, "switch", "main")
  return git(repo, "rev-parse", branch)
}

test("a continued mission moves its branch to one new commit on the same base", async () => {
  await using first = await delivered()
  await first.reopen()

  const { branch, commit, repo } = await first.run()

  expect(branch).toBe(first.branch)
  expect(git(repo, "rev-parse", branch, `${branch}~1`)).toBe(`${commit}\n${first.base}`)
  expect(filesIn(repo, branch)).toEqual(["a", "first", "second"])
})

test("commits that the user adds to the branch meanwhile are kept, and the work goes beside them", async () => {
  await using first = await delivered()
  await first.reopen()
  const mine = commitOn(first.repo, first.branch)

  const { id, branch, commit, repo, notes } = await first.run()

  expect(git(repo, "rev-parse", first.branch, branch)).toBe(`${mine}\n${commit}`)
  expect(notes).toContain(
    `${first.branch} has commits that are not the mission's, so it was left alone. The work is on ${branch}.`,
  )
  expect(await first.use((m) => m.discard(id))).toContain(`${first.branch} is kept`)
  expect(git(repo, "branch", "--format=%(refname:short)")).toBe(`main\n${first.branch}`)
})

test("a branch that the user has checked out meanwhile is not moved under them", async () => {
  await using first = await delivered()
  await first.reopen()
  git(first.repo, "switch", first.branch)
  const before = contentsOf(first.repo)

  const { branch, repo } = await first.run()

  expect([git(repo, "rev-parse", "HEAD"), contentsOf(repo)]).toEqual([first.commit, before])
  expect(filesIn(repo, branch)).toContain("second")
})

test("a mission is not reopened while its branch is checked out or has moved, or once its clone is gone", async () => {
  await using first = await delivered()
  const { repo, branch } = first

  git(repo, "switch", branch)
  await expect(first.reopen()).rejects.toThrow(`${branch} is checked out in ${repo}`)
  commitOn(repo, branch)
  await expect(first.reopen()).rejects.toThrow(`${branch} has moved`)
  await first.use((m) => m.gc)
  await expect(first.reopen()).rejects.toThrow("removed its clone")
})

test("work that cannot be delivered stays where the message says, and gc keeps it", async () => {
  const repo = makeRepo({ a: "0" })
  const moved = `${repo}-moved`
  await using missions = openMissions((turn) => {
    if (turn === 0) return write("work", "1")
    renameSync(repo, moved)
    return { text: "Done." }
  })

  const { id, status, reason } = await missions.dispatch({ repo })

  expect([status, reason.message]).toEqual(["waiting", expect.stringContaining(`${repo} no longer exists`)])
  expect((await missions.use((m) => m.send(id, { type: "cancel" }))).status).toBe("cancelled")
  expect(await missions.use((m) => m.gc)).toEqual({
    removed: [],
    kept: [{ id, why: expect.stringContaining("never reached a branch") }],
  })
  git(moved, .../`git (.*)`/.exec(reason.message)[1].split(" "))
  expect(filesIn(moved, "FETCH_HEAD")).toEqual(["a", "work"])
})
