import { expect, test } from "bun:test"
import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { git, makeRepo, openMissions, shell } from "../../../test/world.js"
import { until } from "../reliability/station.js"

/** Large enough that one checkout's files move on to the next. */
const largeRepo = (more = {}) => {
  const filler = Array.from({ length: 1000 }, (_, n) => [`src/d${n % 20}/f${n}`, `${n}\n`])
  const folder = scratch({ ...Object.fromEntries(filler), ".gitignore": "*.log\n", "z/a.txt": "broken\n", ...more })
  symlinkSync("d0", join(folder, "src/link"))
  return makeRepo({}, folder)
}

/** Everything about the checkout that a check could go by, but for the file that the mission mends. */
const survey = `{
  find . -path ./.git -prune -o ! -path ./z/a.txt -printf '%p %y %m %l\\n' -type f -printf '%p %n\\n' -exec cksum {} + | sort
  git diff-index HEAD; git config --list --local; ls .git/hooks
} 2>&1 | cksum`

const vandal = `
  cp -p src/d0/f0 /tmp/f0.$$; echo 9 > src/d0/f0; touch -r /tmp/f0.$$ src/d0/f0; rm /tmp/f0.$$
  chmod 400 src/d1/f1; chmod 500 src/d2; rm src/d3/f3; echo x > src/d4/ignored.log; mkfifo src/d5/pipe
  mv src/d6 src/swap; mv src/d7 src/d6; mv src/swap src/d7
  mv src/d8 src/moved; ln -s moved src/d8; ln src/d9/f9 second-name; ln -sfn d1 src/link
  git init -q src/d10; mkdir src/d11/empty .git/hooks; touch .git/hooks/pre-commit; git config a.b c
  touch "src/d12/$(printf '\\377')"`

/** Runs a mission whose check prints `report` and then wrecks its checkout. Gives each checkout's line. */
const seenBy = async (repo, report, work, sandbox?) => {
  await using missions = openMissions([shell(`echo "saw $(${report})"; ${work}`)])
  const record = join(scratch(), "seen")
  const check = `echo "saw $(${report})" | tee -a ${record}; ${vandal}; grep -q fixed z/a.txt`
  const mission = await missions.dispatch({ repo, check: [check], require: "preserved", ...(sandbox && { sandbox }) })
  await until(() => readdirSync(join(missions.env.THESEUS_HOME, "missions", mission.id, "checks")).length === 0)
  const checks = sandbox === "off" ? readFileSync(record, "utf8").trim().split("\n") : []
  return { mission, checks, agent: /saw .*/.exec(missions.heard("tool")[0])[0] }
}

const mend = "echo fixed > z/a.txt"

test("nothing that a check does to its checkout shows in a later one, or in the agent's", async () => {
  const { mission, checks, agent } = await seenBy(largeRepo(), survey, mend, "off")
  expect(mission).toMatchObject({ status: "done", evidence: "checked", files: ["z/a.txt"] })
  expect([...checks, agent]).toEqual(Array(5).fill(checks[0]))
})

test("the same holds in the sandbox", async () => {
  const repo = largeRepo()
  const { mission, agent } = await seenBy(repo, "git status --porcelain --ignored; cat src/d0/f0", mend)
  expect([mission.evidence, mission.files, agent]).toEqual(["checked", ["z/a.txt"], "saw 0"])
})

test("an untouched file is written once for the agent and once for the checks of its work", async () => {
  const { checks, agent } = await seenBy(largeRepo(), "stat -c '%i %y' src/d15/f15", mend, "off")
  expect([agent, checks[2], checks[3]]).toEqual([checks[0], checks[1], checks[1]])
  expect(checks[1]).not.toBe(agent)
})

test.each([
  [
    "files are added, removed and turned into folders",
    "rm -r src/d13 src/d14/f14; echo x > src/d13; mkdir src/d14/f14; echo x > src/d14/f14/in; chmod +x src/d16/f16",
  ],
  ["line endings are changed", "echo '* text eol=crlf' > .gitattributes"],
])("the base is whole again after work in which %s", async (_, work) => {
  const repo = largeRepo()
  const { mission, checks } = await seenBy(repo, survey, `${mend}; ${work}`, "off")
  expect(git(repo, "show", `${mission.branch}:z/a.txt`)).toBe("fixed")
  expect(checks[1]).not.toBe(checks[0])
  expect(checks.slice(-2)).toEqual([checks[0], checks[0]])
})
