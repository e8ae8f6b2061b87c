import { expect, test } from "bun:test"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Random } from "effect"
import { endedMission } from "../../../packages/harness/test/ended-mission.js"
import { applyUntilKilled } from "../../../packages/harness/test/killed-apply.js"
import { contentsOf } from "../../../packages/harness/test/user-repository.js"
import { scratch } from "../../../test/scratch.js"
import { makeRepo } from "../../../test/world.js"

/** APPLY_SEEDS=1-1000 runs those. */
const [first, last] = (process.env.APPLY_SEEDS ?? "1-5").split("-").map(Number)
// In 13, the user has a file in a folder that the work renames.
const seeds = new Set([13, ...Array.from({ length: last - first + 1 }, (_, n) => first + n)])

/** What the agent does to the file `f`, which is alone in the folder `d`. `survives` is whether the file's text does. */
const changes = {
  none: { command: ":", survives: true },
  edit: { command: "sed -i s/first/agent/ $f", survives: true },
  add: { command: "echo added $d > $d/new", survives: true },
  delete: { command: "rm $f" },
  rename: { command: "mkdir $d-moved; mv $f $d-moved/f; sed -i s/first/agent/ $d-moved/f", survives: true },
  mode: { command: "chmod $(stat -c %a $f | tr 46 57) $f", survives: true },
  link: { command: "ln -sf nowhere $f" },
  "file to folder": { command: "rm $f; mkdir $f; echo inner $d > $f/inner" },
  "folder to file": { command: "rm -r $d; echo flat $d > $d" },
  "folder to link": { command: "rm -r $d; ln -s nowhere $d" },
}

/** What the user has done meanwhile, and whether that is a reason to decline the change. */
const edits = (change) => !changes[change].survives
const states = {
  clean: { command: ":" },
  dirty: { command: "sed -i s/last/PRECIOUS-$d/ $f", blocks: edits },
  staged: { command: "sed -i s/last/staged/ $f; git add $f; sed -i s/staged/PRECIOUS-$d/ $f", blocks: edits },
  private: { command: "chmod 600 $f" },
  crlf: { command: "sed -i 's/$/\\r/' $f" },
  ignored: { command: "echo PRECIOUS-$d > $d/kept.log", blocks: (change) => change.startsWith("folder") },
  "ignored where it adds": {
    command: "echo PRECIOUS-$d > $d/new; echo /$d/new >> .git/info/exclude",
    blocks: (change) => change === "add" || change.startsWith("folder"),
  },
  unwritable: { command: "chmod a-w $d", blocks: (change) => change !== "none" && process.getuid() !== 0 },
}

const caseOf = (seed) =>
  Effect.gen(function* () {
    const pick = (table) => Random.choice(Object.keys(table))
    const files = []
    for (let n = yield* Random.nextIntBetween(2, 7); n > 0; n--) {
      const state = (yield* Random.nextBoolean) ? "clean" : yield* pick(states)
      files.push({ folder: `d${n}`, change: yield* pick(changes), state })
    }
    const inTree = (yield* Random.next) < 0.75
    const killAt = yield* Random.nextIntBetween(inTree ? 1 : 0, inTree ? files.length + 1 : 2 * files.length)
    return { files, killAt, inTree, unignores: yield* Random.nextBoolean }
  }).pipe(Random.withSeed(seed), Effect.runSync)

const bash = (cwd, script) =>
  execFileSync("bash", ["-ec", script], { cwd, env: { PATH: process.env.PATH }, stdio: "pipe" })
const filesOf = (folder) =>
  Object.fromEntries(Object.entries(contentsOf(folder)).filter(([path]) => !path.startsWith(".git/")))
const preciousIn = (files) =>
  new Set(
    Object.values(files)
      .join()
      .match(/PRECIOUS-\w+/g),
  )

test.each([...seeds])("apply, killed at a random point, loses nothing and can be finished: seed %i", async (seed) => {
  const { files, killAt, inTree, unignores } = caseOf(seed)
  const each = (commandOf) => files.map((file) => `d=${file.folder} f=${file.folder}/f; ${commandOf(file)}`).join("\n")
  const text = (name) => `first\n${Array.from({ length: 8 }, (_, n) => `${name} line ${n}\n`).join("")}last\n`
  const repo = makeRepo({
    ".gitignore": "*.log\n",
    ...Object.fromEntries(files.map(({ folder }) => [`${folder}/f`, text(folder)])),
  })
  const work = `${each(({ change }) => changes[change].command)}\necho ${unignores ? "" : "'*.log'"} '#' | tr ' ' '\\n' > .gitignore`
  await using mission = await endedMission(work, { repo, sandbox: "off" })
  bash(
    repo,
    `git config core.autocrlf input; echo PRECIOUS-top > top.log\n${each(({ state }) => states[state].command)}`,
  )

  const [before, index] = [filesOf(repo), readFileSync(join(repo, ".git/index"))]
  const byHand = scratch()
  bash(byHand, `cp -a ${repo}/. .; chmod u+w d*\n${work}`)
  const after = filesOf(byHand)
  const isBlocked = files.some(({ change, state }) => states[state].blocks?.(change))

  const child = applyUntilKilled(mission.id, repo, killAt, mission.env, inTree)
  await child.exited
  const midway = filesOf(repo)
  for (const path of Object.keys({ ...before, ...after, ...midway }))
    expect([before[path], after[path]], path).toContain(midway[path])
  expect(preciousIn(midway)).toEqual(preciousIn(before))

  const { applied, reason } = await mission.apply()
  expect(applied, reason?.message).toBe(!isBlocked)
  expect(filesOf(repo)).toEqual(applied ? after : before)
  expect(preciousIn(filesOf(repo))).toEqual(preciousIn(before))
  expect(readFileSync(join(repo, ".git/index"))).toEqual(index)
  const stage = [before, after].findIndex((whole) => Bun.deepEquals(whole, midway))
  if (process.env.APPLY_SEEDS)
    console.log("CASE", child.signalCode ?? "ran", ["midway", "old", "new"][stage + 1], reason?.kind ?? "applied")
  bash(repo, "chmod -R u+w .")
})
