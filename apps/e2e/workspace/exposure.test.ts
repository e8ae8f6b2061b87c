import { expect, test } from "bun:test"
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { endedMission } from "../../../packages/harness/test/ended-mission.js"
import { filesIn, preserved, runOn } from "../../../packages/harness/test/user-repository.js"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { git, makeRepo, openMissions, scratchEnv, shell } from "../../../test/world.js"

const everyObject = "git cat-file --batch-all-objects --batch | grep -ao 'LEAK-[a-z]*' | sort -u"

test("an untracked secret is treated as ignored and named, and the other uncommitted files are listed", async () => {
  const repo = writeFiles(makeRepo({ a: "0", "tracked.pem": "LEAK-tracked" }), {
    ".env": "LEAK-env",
    "deploy/notes.txt": `LEAK-token ghp_${"a1".repeat(18)}`,
    ".env.example": "",
    a: "edited",
  })

  const mission = await runOn(repo, `cat .env; ${everyObject}; echo mine > .env; touch new`)

  expect(mission.output.match(/LEAK-\w+/g)).toEqual(["LEAK-tracked"])
  expect(filesIn(repo, mission.commit)).toEqual([".env.example", "a", "new", "tracked.pem"])
  expect(mission.uncommitted).toEqual([".env.example", "a"])
  expect(mission.notes.join("\n")).toMatch(
    /looks like a secret: .env, deploy\/notes.txt\..*publish: .env.example, a\./s,
  )
  const given = await runOn(repo, "touch new", { copy: [".env"], check: ["test -s .env"] })
  expect([given.status, filesIn(repo, given.commit).includes(".env")]).toEqual(["done", false])
})

test("the agent sees what the base, branches and tags reach, and no stash or amended commit", async () => {
  const repo = makeRepo({ ".gitignore": ".env\n" })
  const commit = (text, ...flags) => {
    git(writeFiles(repo, { a: text }), "add", "a")
    git(repo, "commit", "--message=Next", ...flags)
  }
  commit("LEAK-old")
  // Enough for the older history to be kept for the next mission.
  for (let n = 0; n < 21; n++) git(repo, "commit", "--allow-empty", "--message=Idle")
  commit("LEAK-amended")
  commit("", "--amend")
  git(writeFiles(repo, { ".env": "LEAK-stash" }), "stash", "--all")
  const env = scratchEnv()
  const seen = async () => (await runOn(repo, `${everyObject}; git fsck`, { env })).output

  expect([await seen(), await seen()]).toEqual(Array(2).fill("LEAK-old\n[Exit code 0]"))
  expect(readdirSync(join(env.THESEUS_HOME, "history"))).toHaveLength(1)

  git(repo, "checkout", "--orphan", "rewritten")
  git(repo, "commit", "--message=Without the old")
  git(repo, "branch", "--delete", "--force", "main")
  expect(await seen()).not.toContain("LEAK")
  await using missions = openMissions([], env)
  await missions.use((m) => m.gc)
  expect(existsSync(join(env.THESEUS_HOME, "history"))).toBe(false)
})

test("no request holds a secret of this machine, and what the repository holds is left as it is", async () => {
  const env = scratchEnv({ SERVICE_TOKEN: "sk-0f-the-user", DB_PASSWORD: "in-the-repo-1" })
  const repo = writeFiles(makeRepo({ ".gitignore": ".env\n", "compose.yml": "in-the-repo-1\n" }), {
    ".env": "PORT=5432\nAPI_KEY='copied-key-77'\nURL=postgres://me:url-pass-9@db/x\n",
  })
  const looks = (turn, { system }) =>
    turn === 0
      ? shell("cat .env compose.yml; touch a")
      : { text: system.includes("review") ? '{"reason":"","met":true}' : "Done." }
  await using missions = openMissions(looks, env)
  const goal = "Use sk-0f-the-user"

  const { id } = await missions.dispatch({
    repo,
    goal,
    copy: [".env"],
    check: ["cat .env; test -e a"],
    judge: ["Fine"],
  })

  const sent = JSON.stringify([missions.requests, await missions.use((m) => m.report(id))])
  expect(sent).not.toMatch(/sk-0f-the-user|copied-key-77|url-pass-9/)
  expect(missions.requests[1].messages.at(-1).text).toStartWith(
    "PORT=5432\nAPI_KEY='[secret]'\nURL=postgres://me:[secret]@db/x\nin-the-repo-1\n",
  )
})

test("secrets are masked in a copied folder, and withheld in a submodule, while an address is no secret", async () => {
  const repo = makeRepo({ ".gitignore": "config\n" })
  git(
    repo,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "add",
    makeRepo({ ".gitignore": ".env.local\n", lib: "" }),
    "vendor",
  )
  writeFiles(repo, {
    "config/.env": `A_PASSWORD="LEAK a space"\nB_KEY=ab,LEAK-comma\nC_PASSWORD=$LEAK-dollar\nAUTH_URL=http://localhost:3000\n`,
    "vendor/.env": "LEAK",
    "vendor/.env.local": "LEAK",
    ".env~": "LEAK",
  })

  const { output, notes } = await runOn(repo, "cat config/.env vendor/.env* .env*; ls vendor", { copy: ["config"] })

  expect(output).not.toContain("LEAK")
  expect(output).toMatch(/AUTH_URL=http:\/\/localhost:3000\n.*^lib$/ms)
  expect(notes.join()).toContain(".env~, vendor/.env, vendor/.env.local")
})

test("a goal stays text in the commit and the report, and the trailers still parse", async () => {
  await using mission = await endedMission("touch b", { goal: "Fix \x1b]0;it\x07\n\n---\nand this\u202e" })

  const message = git(mission.repo, "log", "-1", "--format=%B", mission.commit)
  const trailers = git(mission.repo, "interpret-trailers", "--parse", join(scratch({ message }), "message"))

  expect(trailers).toContain(`Theseus-Mission: ${mission.id}`)
  expect(message + (await mission.report())).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
})

test("a holdout that breaks once merged is named to the user, with its output kept apart for the gate", async () => {
  await using mission = await endedMission("touch b", { ...preserved, holdout: ["echo EXPECTED; test ! -e rival"] })
  writeFiles(mission.repo, { rival: "" })

  const declined = await mission.apply()

  expect(declined.criteria).toMatchObject([{ kind: "holdout", detail: "Exit code 1.\nEXPECTED" }])
  expect(JSON.stringify((await mission.use((m) => m.gate(mission.id)))(declined))).not.toMatch(/EXPECTED|rival/)
})
