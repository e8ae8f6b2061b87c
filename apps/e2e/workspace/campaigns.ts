import { write } from "../../../test/world.js"

/** A mission of a campaign, whose goal is a file of its own name. */
export const adding = (name, more = {}) => ({ name, goal: name, check: `grep -q ${name} ${name}`, ...more })

export const goalIn = ({ messages }) => /# Goal\n(.*)/.exec(messages[0].text)[1]

/** Plays each goal's script, or its script for a retry. A goal that has none writes its file. */
export const playingGoals =
  (scripts, retried = {}) =>
  (turn, asked) => {
    const goal = goalIn(asked)
    const script = (asked.messages[0].text.includes("# An earlier mission") ? retried : scripts)[goal]
    return (script ?? [write(goal, goal)])[turn] ?? { text: "Done." }
  }
