import { join } from "node:path"
import { scratch, writeFiles } from "../../../test/scratch.js"
import { call, makeRepo, opinion, shell, write } from "../../../test/world.js"
import { sampleFiles, sampleGoal } from "../../cli/src/demo/sample.js"
import { control } from "./browser.js"

// A mission in each state, really run on real repositories. Only the model is scripted, its token counts included.

const say = (text, step = {}) => ({ text, ...step })
const read = (path) => call("read_file", { path })
const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text })

const testing = (name, body) =>
  `import assert from "node:assert/strict"\nimport { test } from "node:test"\nimport { ${name} } from "./${name}.js"\n\n${body}\n`

const project = (name, files) =>
  makeRepo({}, writeFiles(join(scratch(), name), { "package.json": sampleFiles["package.json"], ...files }))

const slugs = {
  "slug.js": 'export const slug = (title) => title.toLowerCase().replaceAll(" ", "_")\n',
  "slug.test.js": testing("slug", 'test("joins words", () => assert.equal(slug("Hello World"), "hello_world"))'),
}
const totals = {
  "total.js": "export const total = (prices) => prices.reduce((sum, price) => sum + price, 0)\n",
  "total.test.js": testing("total", 'test("adds cents exactly", () => assert.equal(total([0.1, 0.2]), 0.3))'),
}

const cents = edit("total.js", "sum + price, 0)", "sum + Math.round(price * 100), 0) / 100")
const stalls = (text) => say(text, { midway: "stall" })

const plays = {
  cancelled: {
    goal: "Rewrite the totals with a decimal library",
    in: "billing",
    steps: [read("total.js"), stalls("First")],
  },
  failed: {
    goal: "Fetch today's exchange rates when totalling an invoice",
    in: "billing",
    steps: [
      read("total.js"),
      call("give_up", { reason: "There is no network here, and the repository has no rates." }),
    ],
  },
  small: {
    goal: "Stop totals drifting by a fraction of a cent",
    in: "billing",
    steps: [read("total.js"), cents, say("Totals are now added in whole cents.")],
  },
  unverified: {
    goal: "Join the words of a slug with dashes",
    in: "storefront",
    steps: [
      read("slug.js"),
      edit("slug.js", '"_"', '"-"'),
      edit("slug.test.js", "hello_world", "hello-world"),
      shell("npm test"),
      say("Slugs use dashes now. The old test expected an underscore, so I updated it."),
    ],
  },
  done: {
    goal: sampleGoal,
    in: "scheduler",
    more: {
      holdout: [`node -e 'import("./duration.js").then((m) => process.exit(m.toMinutes("2d5m") - 2885))'`],
      judge: ["An unknown unit is refused with a clear error"],
      "max-cost": 0.5,
      "max-steps": 40,
    },
    steps: [
      say("I'll start with the parser and its tests.", read("duration.js")),
      read("duration.test.js"),
      edit(
        "duration.js",
        "  const [, amount, unit] = text.match(/(\\d+)([a-z])/)\n  return amount * minutesIn[unit]",
        '  let minutes = 0\n  for (const [, amount, unit] of text.matchAll(/(\\d+)([a-z])/g)) {\n    if (!(unit in minutesIn)) throw new RangeError("Unknown unit: " + unit)\n    minutes += amount * minutesIn[unit]\n  }\n  return minutes',
      ),
      say("Every duration works now."),
      say("I had not run the tests, and days are missing.", edit("duration.js", "{ h: 60", "{ d: 24 * 60, h: 60")),
      shell("npm test"),
      say("`toMinutes` now adds up every part of a duration, knows days, and refuses an unknown unit."),
    ],
  },
  approval: {
    goal: "Remove the generated files from the repository",
    in: "storefront",
    more: { "ask-before": ["shell.exec"] },
    steps: [call("glob", { pattern: "**/*" }), shell("git rm -r --cached dist")],
  },
  question: {
    goal: "Round invoice totals to the currency's smallest unit",
    in: "billing",
    steps: [
      read("total.js"),
      call("ask_user", { question: "Should half a cent round up, or to the nearest even cent?" }),
    ],
  },
  running: {
    goal: "Keep accented letters readable in slugs",
    in: "storefront",
    steps: [
      read("slug.js"),
      write(
        "slug.js",
        'const plain = (text) => text.normalize("NFD").replace(/\\p{M}/gu, "")\n\nexport const slug = (title) => plain(title).toLowerCase().replaceAll(" ", "_")\n',
      ),
      shell("npm test"),
      stalls("The old test still passes. Next I'll add one for “Crème brûlée”, which"),
    ],
  },
}

const judging = [read("duration.js"), opinion(true, "duration.js throws a RangeError that names the unit.")]

const script = async (turn, body) => {
  await Bun.sleep(300)
  const brief = JSON.stringify(body.messages[0])
  const isJudge = !body.tools.some(({ name }) => name === "edit_file")
  const steps = isJudge
    ? judging
    : Object.values(plays).find(({ goal }) => brief.includes(JSON.stringify(goal).slice(1, -1))).steps
  const step = steps[Math.min(turn, steps.length - 1)]
  const input = 9000 + 2600 * turn
  return {
    ...step,
    usage: { input, cacheRead: turn === 0 ? 0 : input - 2600, output: 2 * JSON.stringify(step).length },
  }
}

/** The daemon, with `ids` by the names in `plays`. */
export const afternoon = async () => {
  const s = await control(script)
  const repos = {
    scheduler: project("scheduler", sampleFiles),
    storefront: project("storefront", slugs),
    billing: project("billing", totals),
  }
  const ids = {}
  for (const [name, play] of Object.entries(plays))
    ids[name] = await s.queue({ goal: play.goal, repo: repos[play.in], check: ["npm test"], ...play.more })
  while ((await s.api(`/${ids.cancelled}`)).usage.steps === 0) await Bun.sleep(100)
  await s.api(`/${ids.cancelled}/commands`, { type: "cancel" })
  await Promise.all(
    Object.values(ids)
      .filter((id) => id !== ids.running)
      .map(s.settled),
  )
  return { ...s, ids, repos }
}
