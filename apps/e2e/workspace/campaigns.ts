import { write } from "../../../test/world.js"

/** A mission of a campaign, whose goal is a file of its own name. */
export const adding = (name, more = {}) => ({ name, goal: name, check: `grep -q ${name} ${name}`, ...more })

/** A request may be in any service's dialect. */
export const goalIn = ({ messages }) => /# Goal\\n(.*?)\\n/.exec(JSON.stringify(messages))[1]

/**
 * Plays each goal's script, or its script for a retry. A goal that has none writes its file.
 * A kill can fall inside a write, so a step whose outcome is unknown is played again.
 */
export const playingGoals =
  (scripts, retried = {}) =>
  (turn, asked) => {
    const [goal, heard] = [goalIn(asked), JSON.stringify(asked.messages)]
    const script = (heard.includes("# An earlier mission") ? retried : scripts)[goal]
    const lost = heard.match(/Outcome unknown/g)?.length ?? 0
    return (script ?? [write(goal, goal)])[turn - lost] ?? { text: "Done." }
  }
