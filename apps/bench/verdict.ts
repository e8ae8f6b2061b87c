// What a user waits for around the agent's work, in runs of their own suite. The suite computes, on one core.

import { makeRepo, openMissions, scratchEnv, write } from "../../test/world.js"
import { run } from "../e2e/package/machine.js"
import { goal, median, race } from "./report.js"

const busy = Array.from({ length: 100 }, (_, n) => `def test_${n}():\n    assert sum(range(5_000_000))\n`).join("")
const tests = (more = "") => `import sums\n${busy}def test_adds():\n    assert sums.add(2, 3) == 5\n${more}`
const add = (sign) => `def add(a, b):\n    return a ${sign} b\n`
const check = "python3 -m pytest"

export const verdict = async () => {
  const env = scratchEnv()
  const [red, green] = ["-", "+"].map((sign) =>
    makeRepo({ "sums.py": add(sign), "test_sums.py": tests(), ".gitignore": "__pycache__\n" }),
  )
  const { suite } = await race(3, { suite: () => run(check.split(" "), green, env) })

  /** The agent takes as long as the suite does. */
  const mission = async (repo, ...edits) => {
    const at = {}
    await using missions = openMissions(async (turn) => {
      at.asked ??= performance.now()
      if (turn === 0) return { calls: edits.flatMap(({ calls }) => calls) }
      await Bun.sleep(suite)
      at.answered = performance.now()
      return { text: "Done." }
    }, env)
    const started = performance.now()
    const { status, reason } = await missions.dispatch({ repo, check, sandbox: "required" })
    if (status !== "done") throw new Error(`The mission ended ${status}: ${reason.message}`)
    return { before: at.asked - started, after: performance.now() - at.answered }
  }
  const [fixes, features] = [[], []]
  for (let round = 0; round < 3; round++) {
    fixes.push(await mission(red, write("sums.py", add("+"))))
    const [source, test] = [
      `${add("+")}def twice(a):\n    return 2 * a\n`,
      "def test_twice():\n    assert sums.twice(2) == 4\n",
    ]
    features.push(await mission(green, write("sums.py", source), write("test_sums.py", tests(test))))
  }

  const row = (work, times, limit) =>
    goal({ work, ours: median(times), against: "One run of the suite", theirs: suite, limit })
  return [
    row(
      "Last word to verdict, a fix",
      fixes.map(({ after }) => after),
      1.25,
    ),
    row(
      "The same, a feature with tests in an old file",
      features.map(({ after }) => after),
      2.3,
    ),
    row(
      "A second mission on one base, to its first model call",
      [...fixes.slice(1), ...features.slice(1)].map(({ before }) => before),
      0.5,
    ),
  ]
}
