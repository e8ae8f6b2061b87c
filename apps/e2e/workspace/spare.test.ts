import { expect, test } from "bun:test"
import { readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../../test/scratch.js"
import { until } from "../../../test/until.js"
import { git, makeRepo, openMissions, shell } from "../../../test/world.js"

/** Large enough that its trials share one checkout. */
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

/**
 * Runs a mission whose check tells a local server the output of `report`, and then wrecks its checkout. The checks are
 * the base's, the work's, and the base's twice more.
 */
const seenBy = async (repo, report, work, options = {}) => {
  const checks = []
  const socket = { data: (_, bytes) => void checks.push(`${bytes}`.trim()) }
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket })
  await using missions = openMissions([shell(`echo "saw $(${report})"; ${work}`)])
  const tell = `echo "$(${report})" > /dev/tcp/127.0.0.1/${server.port}`
  const check = [`${tell}; ${vandal}; grep -q fixed z/a.txt`]
  const mission = await missions.dispatch({ repo, check, network: true, ...options })
  await until(() => readdirSync(join(missions.env.THESEUS_HOME, "missions", mission.id, "checks")).length === 0)
  return { mission, checks, agent: /saw (.*)/.exec(missions.heard("tool")[0])[1] }
}

const mend = "echo fixed > z/a.txt"

test("nothing that a check does to its checkout shows in a later one, or in the agent's", async () => {
  const { mission, checks, agent } = await seenBy(largeRepo(), survey, mend)
  expect(mission).toMatchObject({ status: "done", evidence: "checked", files: ["z/a.txt"] })
  expect(checks).toEqual(Array(4).fill(agent))
})

test("a file that the work leaves alone is written once for all the checks", async () => {
  const { checks, agent } = await seenBy(largeRepo(), "stat -c '%i %y' src/d15/f15", mend)
  expect(checks).toEqual(Array(4).fill(checks[0]))
  expect(agent).not.toBe(checks[0])
})

test("setup's files reach its own checks alone, beside what is carried and copied", async () => {
  const repo = largeRepo({ ".gitignore": "*.log\nnode_modules\n", "node_modules/m/i.js": "m", "z/keys.log": "k" })
  const report = "cat built.log node_modules/m/i.js z/keys.log; echo x | tee -a node_modules/m/i.js z/keys.log >&2"
  const { checks } = await seenBy(repo, report, mend, { setup: "printf b >> built.log", copy: ["z/keys.log"] })
  expect(checks).toEqual(Array(4).fill("bmk"))
})

test.each([
  [
    "files are added, removed and turned into folders",
    "rm -r src/d13 src/d14/f14; echo x > src/d13; mkdir src/d14/f14; echo x > src/d14/f14/in; chmod +x src/d16/f16",
  ],
  ["line endings are changed", "echo '* text eol=crlf' > .gitattributes"],
])("the base is whole again after work in which %s", async (_, work) => {
  const repo = largeRepo()
  const { mission, checks, agent } = await seenBy(repo, survey, `${mend}; ${work}`)
  expect(git(repo, "show", `${mission.branch}:z/a.txt`)).toBe("fixed")
  expect(checks[1]).not.toBe(agent)
  expect([checks[0], ...checks.slice(-2)]).toEqual([agent, agent, agent])
})
