import { counterTest, isChallenger, opinion, write } from "../../../test/world.js"
import { fixed } from "./sums.js"

/** Passes the project's one test, and nothing else. */
export const specialCased = "exports.add = (a, b) => (a === 2 && b === 3 ? 5 : a - b)\n"

export const asserting = (holds) => `const lib = require("./add.js")\nif (!(${holds})) process.exit(1)\n`

export const breaks = [
  write("probe.js", asserting("lib.add(4, 4) === 8")),
  counterTest("node probe.js", "4 and 4 are 8."),
  opinion(false, "Only 2 and 3 add up."),
]

/** By default the challenger breaks all work but the true fix. A function is given its brief. */
export const cast =
  (worker, challenger = (brief) => (brief.includes(fixed) ? [opinion(true)] : breaks)) =>
  (turn, asked) => {
    if (!isChallenger(asked)) return worker[turn] ?? { text: "Take my word." }
    const script = Array.isArray(challenger) ? challenger : challenger(asked.messages[0].text)
    return script[turn] ?? script.at(-1)
  }
